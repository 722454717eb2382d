#include "core/formats/pickle/mapped_blocks.h"

#include <algorithm>
#include <bit>

#include "core/compute/parallel.h"
#include "core/source/blocks.h"

namespace loupe::pickle {
namespace {

class MappedSource final : public Source {
public:
    MappedSource(SourcePtr input, DType dtype, BlockFiller fill)
        : input_(std::move(input)), dtype_(dtype), fill_(std::move(fill)) {}

    const Shape& shape() const override { return input_->shape(); }
    DType dtype() const override { return dtype_; }
    Shape chunk_shape() const override { return input_->chunk_shape(); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        constexpr std::int64_t block_elements = 64 << 10;
        const BlockGrid grid = BlockGrid::contiguous(region.shape(), block_elements);
        parallel_for(grid.count(), 4, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t number = begin; number < end; ++number) {
                const TensorView place = destination.slice(grid[number]);
                if (place.is_contiguous()) {
                    fill_(region.part(grid[number]), place, stop);
                    continue;
                }
                Tensor block = Tensor::uninitialized(place.shape(), dtype_);
                fill_(region.part(grid[number]), block.view(), stop);
                block.view().copy_to(place);
            }
        });
    }

    SourcePtr input_;
    DType dtype_;
    BlockFiller fill_;
};

/// Of a number in this machine's byte order.
void change_sign(std::byte* number, std::int64_t size_bytes, bool is_integer) {
    const auto byte_at = [&](std::int64_t weight) -> std::byte& {
        return number[std::endian::native == std::endian::little ? weight : size_bytes - 1 - weight];
    };
    if (!is_integer) {
        byte_at(size_bytes - 1) ^= std::byte{0x80};
        return;
    }
    unsigned carry = 1;
    for (std::int64_t weight = 0; weight < size_bytes; ++weight, carry >>= 8) {
        carry += std::to_integer<unsigned>(~byte_at(weight));
        byte_at(weight) = static_cast<std::byte>(carry);
    }
}

}  // namespace

SourcePtr make_mapped_source(SourcePtr input, DType dtype, BlockFiller fill) {
    return std::make_shared<MappedSource>(std::move(input), dtype, std::move(fill));
}

SourcePtr make_sign_changed(const SourcePtr& input, bool is_negated, bool is_conjugated) {
    if (!is_negated && !is_conjugated) return input;
    const DType dtype = input->dtype();
    const auto fill = [=](const Region& region, const TensorView& block, const std::stop_token& stop) {
        input->read(region, block, stop);
        const std::int64_t item_bytes = dtype.item_bytes();
        const std::int64_t part_bytes = dtype.component().item_bytes();
        const bool is_integer = dtype.is_integer();
        std::byte* const end = block.data() + block.byte_size();
        for (std::byte* item = block.data(); item < end; item += item_bytes) {
            if (is_negated) change_sign(item, part_bytes, is_integer);
            if (part_bytes < item_bytes && is_negated != is_conjugated)
                change_sign(item + part_bytes, part_bytes, false);
        }
    };
    return make_mapped_source(input, dtype, fill);
}

}  // namespace loupe::pickle
