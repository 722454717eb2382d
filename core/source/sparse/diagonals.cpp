#include <algorithm>

#include "core/source/sparse/dense_source.h"
#include "core/source/sparse_source.h"

namespace loupe::sparse {
namespace {

class DiaSource final : public DenseSource {
public:
    DiaSource(std::string subject, const Shape& shape, SourcePtr offsets, SourcePtr values)
        : DenseSource(std::move(subject), shape, std::move(values), 0), offsets_(std::move(offsets)) {
        require(shape.ndim() == 2 && this->values().ndim() == 2 && offsets_->dtype().is_integer() &&
                    offsets_->shape() == Shape{this->values().shape()[0]},
                "its diagonals do not fit their offsets");
    }

private:
    void add_entries(const Region& region, const TensorView& sums, const std::stop_token& stop) const override {
        const std::int64_t count = offsets_->shape()[0];
        for (std::int64_t first = 0; first < count; first += piece_length) {
            std::int64_t diagonal = first;
            for (const std::int64_t offset :
                 read_indices(*offsets_, {Range{first, std::min(piece_length, count - first)}}, stop)) {
                add_diagonal(diagonal++, offset, region, sums, stop);
            }
        }
    }

    void add_diagonal(std::int64_t diagonal, std::int64_t offset, const Region& region, const TensorView& sums,
                      const std::stop_token& stop) const {
        const Range rows = region[0];
        const Range columns = region[1];
        const std::int64_t last_column = std::min(columns.last(), values().shape()[1] - 1);
        if (last_column < columns.start || offset > last_column - rows.start || offset < columns.start - rows.last()) {
            return;
        }
        // The places, among the columns, of those in which the diagonal passes through the rows.
        const std::int64_t begin =
            divide_up(std::max<std::int64_t>(0, rows.start + offset - columns.start), columns.step);
        const std::int64_t highest = offset > last_column - rows.last() ? last_column : rows.last() + offset;
        const std::int64_t end = (highest - columns.start) / columns.step + 1;
        for (std::int64_t first = begin; first < end; first += piece_length) {
            const Range piece{columns.at(first), std::min(piece_length, end - first), columns.step};
            std::vector<Hit> hits;
            for (std::int64_t i = 0; i < piece.count; ++i) {
                if (const auto row = place_in(rows, piece.at(i) - offset)) {
                    hits.push_back({i, *row * columns.count + first + i});
                }
            }
            add_hits(hits, {Range{diagonal}, piece}, 1, region, sums, stop);
        }
    }

    SourcePtr offsets_;
};

}  // namespace
}  // namespace loupe::sparse

namespace loupe {

SourcePtr dia_source(std::string subject, const Shape& shape, SourcePtr offsets, SourcePtr values) {
    return std::make_shared<sparse::DiaSource>(std::move(subject), shape, std::move(offsets), std::move(values));
}

}  // namespace loupe
