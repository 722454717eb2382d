#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/edit/cell_update.h"
#include "core/edit/edit_log.h"

namespace loupe {

/// The positions of an ascending region in a storage, each with its place in a layout of the region's shape.
struct CellGrid {
    struct Axis {
        std::int64_t count = 1;
        std::int64_t stride = 1;
        std::int64_t place_stride = 0;
        /// From the first to the last position of the later axes.
        std::int64_t inner_span = 0;
    };

    CellGrid(const Shape& storage, const Region& region, const Layout& places);

    std::int64_t first_position = 0;
    std::int64_t first_place = 0;
    /// At least one.
    std::vector<Axis> axes;
};

/// Edits that follow each other in an EditLog, with their indexes. They are numbered from 0. It never changes.
class EditRun {
public:
    explicit EditRun(Edit edit);
    /// The first edits of one run, followed by all of another.
    EditRun(const EditRun& older, std::int64_t older_count, const EditRun& newer);

    const Edit& operator[](std::int64_t number) const { return *edits_[number]; }
    std::int64_t size() const { return std::ssize(edits_); }
    bool has_cells() const { return !positions_.empty(); }
    /// The numbers of the edits that needed a check when they were made, in ascending order.
    std::span<const std::int32_t> doubtful() const { return doubtful_; }

    /// Calls `found(number)` for the wide edits whose bounds meet those of a region, until it returns true.
    bool find_wide(const Region& region, const EditLog::Found& found) const;

    /// Calls `visit(number, place, value, update)` for the cells on a grid until it returns true. Those of one position
    /// come oldest first. The cost follows the cells between the grid's rows or the rows, whichever are fewer.
    template <class Visit>
    bool for_each_cell(const CellGrid& grid, const Visit& visit) const {
        std::size_t at = 0;
        return walk(grid.axes, grid.first_position, grid.first_place, at, visit);
    }

private:
    struct Interval {
        std::int64_t first;
        std::int64_t last;
    };

    void merge_cells(const EditRun& older, std::int64_t older_count, const EditRun& newer);
    void build_tree();
    void build_node(std::size_t node, std::span<std::int32_t> members, std::span<const Interval> bounds);
    bool search_node(std::size_t node, std::span<const std::int32_t> members, const Region& region,
                     const EditLog::Found& found) const;

    /// The first cell from `at` on that is not below `position`. It is usually near.
    std::size_t seek(std::size_t at, std::int64_t position) const {
        const std::int64_t* const all = positions_.data();
        const std::size_t count = positions_.size();
        if (at == count || all[at] >= position) return at;
        std::size_t leap = 64;
        for (; at + leap < count && all[at + leap] < position; leap *= 2) at += leap;
        // Without a branch on the positions, which no processor could predict.
        for (leap /= 2; leap > 0; leap /= 2) {
            const std::size_t probe = std::min(at + leap, count - 1);
            at = all[probe] < position ? probe : at;
        }
        return at + 1;
    }

    /// Rows skip through the arrays, which the processor's own prefetcher does not follow.
    void prefetch([[maybe_unused]] std::size_t cell) const {
#ifdef __GNUC__
        constexpr std::size_t cells_ahead = 64;
        if (cell + cells_ahead > positions_.size()) return;
        for (std::size_t i = 0; i < cells_ahead; i += 8) {
            __builtin_prefetch(&positions_[cell + i]);
            __builtin_prefetch(&values_[(cell + i) * item_bytes_]);
        }
#endif
    }

    template <class Visit>
    bool walk(std::span<const CellGrid::Axis> axes, std::int64_t start, std::int64_t place, std::size_t& at,
              const Visit& visit) const {
        const CellGrid::Axis axis = axes.front();
        if (axes.size() == 1) return walk_row(axis, start, place, at, visit);
        std::size_t row_cell = positions_.size();
        for (std::int64_t i = 0; i < axis.count;) {
            const std::int64_t row = start + i * axis.stride;
            if ((at = seek(at, row)) == positions_.size()) break;
            // The row after the next is likely to start twice as far on as this one did.
            if (at > row_cell) prefetch(at + 2 * (at - row_cell));
            row_cell = at;
            if (const std::int64_t beyond = positions_[at] - row - axis.inner_span; beyond > 0) {
                i += beyond <= axis.stride ? 1 : divide_up(beyond, axis.stride);
            } else if (walk(axes.subspan(1), row, place + i++ * axis.place_stride, at, visit)) {
                return true;
            }
        }
        return false;
    }

    template <class Visit>
    bool walk_row(CellGrid::Axis axis, std::int64_t start, std::int64_t place, std::size_t& at, Visit visit) const {
        // Copies, which the visitor's writes cannot alias.
        const std::int64_t* const positions = positions_.data();
        const std::int32_t* const numbers = numbers_.data();
        const std::byte* const values = values_.data();
        const CellUpdate* const updates = updates_.empty() ? nullptr : updates_.data();
        const std::size_t item_bytes = item_bytes_;
        const std::size_t count = positions_.size();
        const std::int64_t last = start + (axis.count - 1) * axis.stride;
        std::size_t cell = seek(at, start);
        for (; cell < count && positions[cell] <= last; ++cell) {
            std::int64_t i = positions[cell] - start;
            if (axis.stride > 1) {
                if (i % axis.stride != 0) continue;
                i /= axis.stride;
            }
            const CellUpdate* const update = updates != nullptr ? updates + cell : nullptr;
            if (visit(numbers[cell], place + i * axis.place_stride, values + cell * item_bytes, update)) return true;
        }
        at = cell;
        return false;
    }

    std::vector<std::shared_ptr<const Edit>> edits_;
    std::vector<std::int32_t> doubtful_;

    /// The cells, by position and then by number.
    std::vector<std::int64_t> positions_;
    std::vector<std::int32_t> numbers_;
    std::vector<std::byte> values_;
    /// Empty if all of them assign their value.
    std::vector<CellUpdate> updates_;
    std::size_t item_bytes_ = 0;

    /// The wide edits under a tree of bounding boxes: node n splits its own between the nodes 2n and 2n + 1.
    std::vector<std::int32_t> wide_;
    /// An interval for each axis of each node.
    std::vector<Interval> boxes_;
};

}  // namespace loupe
