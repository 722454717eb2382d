#include "core/edit/edit_run.h"

#include <bit>
#include <cstring>

#include "core/edit/operation.h"

namespace loupe {
namespace {

constexpr std::size_t leaf_edits = 8;
/// Each merge copies the values of cells.
constexpr std::int64_t most_cell_bytes = 256;

bool can_be_cells(const Edit& edit) {
    if (edit.operation) return edit.operation->cell_update().has_value();
    const DType dtype = edit.value.dtype();
    return !dtype.has_handles() && dtype.item_bytes() <= most_cell_bytes && dtype.item_bytes() > 0;
}

/// In ascending order; none for a wide edit.
Dims cell_positions(const Edit& edit) {
    if (!can_be_cells(edit)) return {};
    Dims positions;
    for (const Region& region : edit.selection.regions()) {
        if (region.num_elements() > EditLog::most_cells - std::ssize(positions)) return {};
        const Layout own = Layout::row_major(edit.selection.storage_shape()).slice(region);
        for (std::int64_t i = 0; i < own.num_elements(); ++i)
            positions.push_back(own.position_of(own.shape().unravel(i)));
    }
    std::ranges::sort(positions);
    return positions;
}

/// Numbers from the first edits of one run and from all of the next, as those of the two together.
std::vector<std::int32_t> joined_numbers(std::span<const std::int32_t> older, std::int64_t older_count,
                                         std::span<const std::int32_t> newer) {
    std::vector<std::int32_t> numbers;
    numbers.reserve(older.size() + newer.size());
    for (const std::int32_t number : older) {
        if (number < older_count) numbers.push_back(number);
    }
    for (const std::int32_t number : newer) numbers.push_back(static_cast<std::int32_t>(older_count + number));
    return numbers;
}

}  // namespace

CellGrid::CellGrid(const Shape& storage, const Region& region, const Layout& places) : first_place(places.offset()) {
    std::int64_t unit = 1;
    std::int64_t span = 0;
    for (int axis = region.ndim(); axis-- > 0; unit *= storage[axis]) {
        const Range& range = region[axis];
        first_position += range.start * unit;
        if (range.count == 1) continue;
        axes.push_back({range.count, range.step * unit, places.strides()[axis], span});
        span += (range.count - 1) * range.step * unit;
    }
    if (axes.empty()) axes.emplace_back();
    std::ranges::reverse(axes);
}

EditRun::EditRun(Edit edit) : positions_(cell_positions(edit)), numbers_(positions_.size()) {
    if (!has_cells()) {
        wide_.push_back(0);
    } else if (edit.operation) {
        item_bytes_ = static_cast<std::size_t>(edit.operation->cell_dtype().item_bytes());
        values_.resize(positions_.size() * item_bytes_);
        updates_.assign(positions_.size(), edit.operation->cell_update().value_or(CellUpdate()));
    } else {
        const std::span<const std::byte> value = edit.value.bytes();
        item_bytes_ = value.size();
        for (std::size_t i = 0; i < positions_.size(); ++i) values_.insert(values_.end(), value.begin(), value.end());
    }
    if (edit.operation && edit.operation->needs_check()) doubtful_.push_back(0);
    edits_.push_back(std::make_shared<Edit>(std::move(edit)));
}

EditRun::EditRun(const EditRun& older, std::int64_t older_count, const EditRun& newer)
    : item_bytes_(std::max(older.item_bytes_, newer.item_bytes_)) {
    edits_.reserve(static_cast<std::size_t>(older_count) + newer.edits_.size());
    edits_.insert(edits_.end(), older.edits_.begin(), older.edits_.begin() + older_count);
    edits_.insert(edits_.end(), newer.edits_.begin(), newer.edits_.end());
    merge_cells(older, older_count, newer);
    doubtful_ = joined_numbers(older.doubtful_, older_count, newer.doubtful_);
    wide_ = joined_numbers(older.wide_, older_count, newer.wide_);
    if (wide_.size() > leaf_edits) build_tree();
}

void EditRun::merge_cells(const EditRun& older, std::int64_t older_count, const EditRun& newer) {
    const std::size_t most = older.positions_.size() + newer.positions_.size();
    positions_.reserve(most);
    numbers_.reserve(most);
    values_.resize(most * item_bytes_);
    const bool has_updates = !older.updates_.empty() || !newer.updates_.empty();
    if (has_updates) updates_.reserve(most);
    const auto take = [&](const EditRun& from, std::size_t cell, std::int64_t first_number) {
        if (has_updates) updates_.push_back(from.updates_.empty() ? CellUpdate() : from.updates_[cell]);
        std::memcpy(&values_[positions_.size() * item_bytes_], &from.values_[cell * item_bytes_], item_bytes_);
        positions_.push_back(from.positions_[cell]);
        numbers_.push_back(static_cast<std::int32_t>(first_number + from.numbers_[cell]));
    };
    std::size_t next = 0;
    for (std::size_t cell = 0; cell < older.positions_.size(); ++cell) {
        while (next < newer.positions_.size() && newer.positions_[next] < older.positions_[cell])
            take(newer, next++, older_count);
        if (older.numbers_[cell] < older_count) take(older, cell, 0);
    }
    while (next < newer.positions_.size()) take(newer, next++, older_count);
}

void EditRun::build_tree() {
    const auto rank = static_cast<std::size_t>(edits_.front()->selection.bounds().ndim());
    if (rank == 0) return;
    // Packed by number, since following the pointers would take most of the time.
    std::vector<Interval> bounds(edits_.size() * rank);
    for (const std::int32_t number : wide_) {
        std::ranges::transform(edits_[number]->selection.bounds(), &bounds[number * rank], [](const Range& range) {
            return Interval{range.start, range.last()};
        });
    }
    boxes_.resize(2 * std::bit_ceil((wide_.size() + leaf_edits - 1) / leaf_edits) * rank);
    build_node(1, wide_, bounds);
}

void EditRun::build_node(std::size_t node, std::span<std::int32_t> members, std::span<const Interval> bounds) {
    const std::size_t rank = bounds.size() / edits_.size();
    const std::span<Interval> box = std::span(boxes_).subspan(node * rank, rank);
    std::ranges::copy(bounds.subspan(members.front() * rank, rank), box.begin());
    for (const std::int32_t number : members) {
        for (std::size_t axis = 0; axis < rank; ++axis) {
            const Interval& own = bounds[number * rank + axis];
            box[axis] = {std::min(box[axis].first, own.first), std::max(box[axis].last, own.last)};
        }
    }
    if (members.size() <= leaf_edits) return;

    // Whole rows are all equally wide, so it is their starts that must spread along the axis that parts them.
    std::size_t widest = 0;
    std::int64_t widest_spread = -1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        std::int64_t latest = 0;
        for (const std::int32_t number : members) latest = std::max(latest, bounds[number * rank + axis].first);
        if (latest - box[axis].first <= widest_spread) continue;
        widest = axis;
        widest_spread = latest - box[axis].first;
    }
    const std::size_t half = members.size() / 2;
    std::ranges::nth_element(members, members.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](std::int32_t number) { return bounds[number * rank + widest].first; });
    build_node(2 * node, members.first(half), bounds);
    build_node(2 * node + 1, members.subspan(half), bounds);
}

bool EditRun::find_wide(const Region& region, const EditLog::Found& found) const {
    return search_node(1, wide_, region, found);
}

bool EditRun::search_node(std::size_t node, std::span<const std::int32_t> members, const Region& region,
                          const EditLog::Found& found) const {
    for (int axis = 0; axis < region.ndim() && !boxes_.empty(); ++axis) {
        const Interval& box = boxes_[node * region.ndim() + axis];
        if (box.last < region[axis].start || region[axis].last() < box.first) return false;
    }
    if (members.size() <= leaf_edits || boxes_.empty()) {
        const auto meet = [](const Range& a, const Range& b) { return a.start <= b.last() && b.start <= a.last(); };
        return std::ranges::any_of(members, [&](std::int32_t number) {
            return std::ranges::equal(edits_[number]->selection.bounds(), region, meet) && found(number);
        });
    }
    const std::size_t half = members.size() / 2;
    return search_node(2 * node, members.first(half), region, found) ||
           search_node(2 * node + 1, members.subspan(half), region, found);
}

}  // namespace loupe
