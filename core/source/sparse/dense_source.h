#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/source.h"

namespace loupe::sparse {

/// How many indices are read at once.
constexpr std::int64_t piece_length = 1 << 16;

/// Where an index lies in an ascending range, if it does.
inline std::optional<std::int64_t> place_in(const Range& range, std::int64_t index) {
    if (index < range.start || index > range.last()) return std::nullopt;
    const std::int64_t distance = index - range.start;
    if (range.step == 1) return distance;
    return distance % range.step == 0 ? std::optional(distance / range.step) : std::nullopt;
}

std::vector<std::int64_t> read_indices(const Source& indices, const Region& region, const std::stop_token& stop);

/// What the sparse layouts share: zeros, to which each adds its entries.
class DenseSource : public Source {
public:
    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return values_->dtype(); }

protected:
    /// The last `inner_rank` axes are stored densely, and are the last ones of `values` too.
    DenseSource(std::string subject, Shape shape, SourcePtr values, int inner_rank);

    /// A run of inner elements that goes from a place in a piece of the values to one in the result.
    /// Both places count whole runs, in row-major order.
    struct Hit {
        std::int64_t from = 0;
        std::int64_t to = 0;
    };

    /// `sums` is contiguous, and starts as zeros.
    virtual void add_entries(const Region& region, const TensorView& sums, const std::stop_token& stop) const = 0;

    /// Adds the hits, whose `from` ascends, to the sums of `region`. `piece` has a range for each axis of the values
    /// but the inner ones; only the one at `entry_axis` may be long, and those before it have one item.
    void add_hits(const std::vector<Hit>& hits, std::vector<Range> piece, int entry_axis, const Region& region,
                  const TensorView& sums, const std::stop_token& stop) const;

    const Source& values() const { return *values_; }
    int outer_rank() const { return ndim() - inner_rank_; }

    /// Throws BadFile with `complaint` unless it `holds`.
    void require(bool holds, std::string_view complaint) const;
    void check_index(std::int64_t index, std::int64_t size) const {
        if (index < 0 || index >= size) refuse_index(index, size);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;
    void refuse_index(std::int64_t index, std::int64_t size) const;

    std::string subject_;
    Shape shape_;
    SourcePtr values_;
    int inner_rank_;
};

}  // namespace loupe::sparse
