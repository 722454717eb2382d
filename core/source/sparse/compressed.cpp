#include <algorithm>

#include "core/source/sparse/dense_source.h"
#include "core/source/sparse_source.h"

namespace loupe::sparse {
namespace {

constexpr std::int64_t most_block_elements = 1 << 20;

/// Lines are the rows or columns of blocks that `starts` counts, and run along the other axis of the matrix.
class CompressedSource final : public DenseSource {
public:
    CompressedSource(std::string subject, const Shape& shape, CompressedParts parts)
        : DenseSource(std::move(subject), shape, parts.values,
                      parts.values->ndim() - parts.starts->ndim() - (parts.has_blocks ? 2 : 0)),
          parts_(std::move(parts)),
          batch_rank_(parts_.starts->ndim() - 1),
          is_vector_(outer_rank() == 1 && batch_rank_ == 0 && !parts_.is_by_column && !parts_.has_blocks) {
        require(batch_rank_ >= 0 && (is_vector_ || outer_rank() == batch_rank_ + 2) &&
                    parts_.indices->ndim() == batch_rank_ + 1,
                "its parts have the wrong number of axes");
        require(parts_.starts->dtype().is_integer() && parts_.indices->dtype().is_integer(),
                "its indices are not integers");
        for (const SourcePtr& part : {parts_.starts, parts_.indices, parts_.values}) {
            require(std::equal(shape.begin(), shape.begin() + batch_rank_, part->shape().begin()),
                    "its parts do not fit its shape");
        }
        if (parts_.has_blocks) {
            block_across_ = values().shape()[across_axis() + 1];
            block_along_ = values().shape()[along_axis() + 1];
        }
        const std::int64_t size_across = is_vector_ ? 1 : shape[across_axis()];
        require(block_across_ > 0 && block_along_ > 0 && size_across % block_across_ == 0 &&
                    shape[along_axis()] % block_along_ == 0,
                "its blocks do not fit its shape");
        require(block_across_ * block_along_ <= most_block_elements, "a block has more than 2^20 elements");
        require(parts_.starts->shape()[batch_rank_] - 1 == size_across / block_across_,
                "its index pointers do not fit its shape");
    }

    /// Bulk work then takes whole lines, and so reads each entry once.
    Shape chunk_shape() const override {
        Dims chunk(shape().dims().size(), 1);
        chunk[static_cast<std::size_t>(along_axis())] = std::clamp<std::int64_t>(shape()[along_axis()], 1, 1 << 16);
        if (!is_vector_) chunk[static_cast<std::size_t>(across_axis())] = block_across_;
        return chunk;
    }

private:
    /// One matrix of a read.
    struct Matrix {
        const Region& region;
        const TensorView& sums;
        const std::stop_token& stop;
        Range across;
        Range along;
        /// Its place in the batch, and one more range.
        std::vector<Range> place;
        /// Where it starts in the sums.
        std::int64_t offset = 0;

        Region at(const Range& last) {
            place.back() = last;
            return Region(place);
        }
    };

    int across_axis() const { return batch_rank_ + (parts_.is_by_column ? 1 : 0); }
    int along_axis() const { return batch_rank_ + (parts_.is_by_column || is_vector_ ? 0 : 1); }

    void add_entries(const Region& region, const TensorView& sums, const std::stop_token& stop) const override {
        const Region batch(std::vector(region.begin(), region.begin() + batch_rank_));
        const Shape batch_shape = batch.shape();
        Matrix matrix{region, sums, stop, is_vector_ ? Range{} : region[across_axis()], region[along_axis()]};
        for (std::int64_t number = 0; number < batch_shape.num_elements(); ++number) {
            const Region element = batch.part(Region::element(batch_shape.unravel(number)));
            matrix.place.assign(element.begin(), element.end());
            matrix.place.emplace_back();
            matrix.offset = number * matrix.across.count * matrix.along.count;
            add_matrix(matrix);
        }
    }

    void add_matrix(Matrix& matrix) const {
        // Lines with few others between them are taken together.
        constexpr std::int64_t longest_bridged_step = 4;
        const Range across = matrix.across;
        if (across.step / block_across_ > longest_bridged_step) {
            for (std::int64_t i = 0; i < across.count; ++i) add_lines(matrix, {across.at(i) / block_across_});
            return;
        }
        const std::int64_t end = across.last() / block_across_ + 1;
        for (std::int64_t line = across.start / block_across_; line < end; line += piece_length) {
            add_lines(matrix, {line, std::min(piece_length, end - line)});
        }
    }

    void add_lines(Matrix& matrix, const Range& lines) const {
        const auto starts = read_indices(*parts_.starts, matrix.at({lines.start, lines.count + 1}), matrix.stop);
        require(starts.front() >= 0 && std::ranges::is_sorted(starts) &&
                    starts.back() <= std::min(parts_.indices->shape()[batch_rank_], values().shape()[batch_rank_]),
                "its index pointers are out of order or range");
        const std::int64_t entries_at_once = std::max<std::int64_t>(1, piece_length / (block_across_ * block_along_));
        const std::int64_t line_length = shape()[along_axis()] / block_along_;
        const std::int64_t first_wanted = matrix.along.start / block_along_;
        const std::int64_t last_wanted = matrix.along.last() / block_along_;
        std::size_t line = 0;
        std::vector<Hit> hits;
        for (std::int64_t first = starts.front(); first < starts.back(); first += entries_at_once) {
            const Range entries{first, std::min(entries_at_once, starts.back() - first)};
            const auto indices = read_indices(*parts_.indices, matrix.at(entries), matrix.stop);
            hits.clear();
            for (std::int64_t entry = 0; entry < entries.count; ++entry) {
                const std::int64_t index = indices[static_cast<std::size_t>(entry)];
                check_index(index, line_length);
                if (index < first_wanted || index > last_wanted) continue;
                while (starts[line + 1] <= first + entry) ++line;
                find_hits(matrix, entry, lines.start + static_cast<std::int64_t>(line), index, hits);
            }
            std::vector<Range> piece = matrix.place;
            for (int axis = batch_rank_ + 1; parts_.has_blocks && axis <= batch_rank_ + 2; ++axis) {
                piece.push_back({0, values().shape()[axis]});
            }
            add_hits(hits, std::move(piece), batch_rank_, matrix.region, matrix.sums, matrix.stop);
        }
    }

    /// The elements of one block that the read wants.
    void find_hits(const Matrix& matrix, std::int64_t entry, std::int64_t line, std::int64_t index,
                   std::vector<Hit>& hits) const {
        struct Side {
            const Range& wanted;
            std::int64_t first;
            std::int64_t size;
        };
        const Side across{matrix.across, line * block_across_, block_across_};
        const Side along{matrix.along, index * block_along_, block_along_};
        const Side& rows = parts_.is_by_column ? along : across;
        const Side& columns = parts_.is_by_column ? across : along;
        for (std::int64_t i = 0; i < rows.size; ++i) {
            const auto row = place_in(rows.wanted, rows.first + i);
            for (std::int64_t j = 0; row && j < columns.size; ++j) {
                if (const auto column = place_in(columns.wanted, columns.first + j)) {
                    hits.push_back({(entry * rows.size + i) * columns.size + j,
                                    matrix.offset + *row * columns.wanted.count + *column});
                }
            }
        }
    }

    CompressedParts parts_;
    int batch_rank_;
    bool is_vector_;
    std::int64_t block_across_ = 1;
    std::int64_t block_along_ = 1;
};

}  // namespace
}  // namespace loupe::sparse

namespace loupe {

SourcePtr compressed_source(std::string subject, const Shape& shape, CompressedParts parts) {
    return std::make_shared<sparse::CompressedSource>(std::move(subject), shape, std::move(parts));
}

}  // namespace loupe
