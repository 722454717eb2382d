#include "core/formats/conventions/derived_source.h"

#include <algorithm>

#include "core/source/blocks.h"
#include "core/view/view_source.h"

namespace loupe::conventions {
namespace {

constexpr std::int64_t derived_block_elements = 256 << 10;
constexpr std::int64_t longest_row = 16 << 20;
/// Each is looked up for one element, whether it was written or not.
constexpr std::int64_t most_chunks_in_row = 16 << 10;

class DerivedSource final : public Source {
public:
    DerivedSource(SourcePtr input, Shape shape, DType dtype, Derive derive)
        : input_(std::move(input)), shape_(std::move(shape)), dtype_(dtype), derive_(std::move(derive)) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return dtype_; }
    Shape chunk_shape() const override {
        return uses_rows() ? without_last_axis(input_->chunk_shape()) : input_->chunk_shape();
    }

private:
    bool uses_rows() const { return input_->ndim() > ndim(); }

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const std::int64_t row_length = uses_rows() ? input_->shape().dims().back() : 1;
        const BlockGrid grid =
            BlockGrid::contiguous(region.shape(), derived_block_elements / std::max<std::int64_t>(row_length, 1));
        for (std::int64_t number = 0; number < grid.count(); ++number) {
            const Region block = region.part(grid[number]);
            std::vector<Range> ranges(block.begin(), block.end());
            if (uses_rows()) ranges.push_back({0, row_length});
            derive_(input_->read(Region(ranges), stop).view()).view().copy_to(destination.slice(grid[number]));
        }
    }

    SourcePtr input_;
    Shape shape_;
    DType dtype_;
    Derive derive_;
};

}  // namespace

SourcePtr derive_from_elements(SourcePtr input, DType dtype, Derive derive) {
    Shape shape = input->shape();
    return std::make_shared<DerivedSource>(std::move(input), std::move(shape), dtype, std::move(derive));
}

SourcePtr derive_from_rows(SourcePtr input, DType dtype, Derive derive) {
    if (input->shape().dims().back() > longest_row) {
        throw Error(ErrorKind::NotImplemented, "its rows are over the limit of " + std::to_string(longest_row));
    }
    const std::int64_t chunk_length = std::max<std::int64_t>(input->chunk_shape().dims().back(), 1);
    if (input->shape().dims().back() / chunk_length > most_chunks_in_row) {
        throw Error(ErrorKind::NotImplemented,
                    "each of its rows lies in more than " + std::to_string(most_chunks_in_row) + " chunks");
    }
    Shape shape = without_last_axis(input->shape());
    return std::make_shared<DerivedSource>(std::move(input), std::move(shape), dtype, std::move(derive));
}

Shape without_last_axis(const Shape& shape) {
    return Dims(shape.begin(), shape.end() - 1);
}

SourcePtr rearranged(const SourcePtr& input, const Layout& positions) {
    return make_view(input, ViewMap(input->shape(), positions, input->dtype()));
}

}  // namespace loupe::conventions
