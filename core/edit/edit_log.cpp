#include "core/edit/edit_log.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/edit/edit_run.h"
#include "core/edit/operation.h"

namespace loupe {
namespace {

/// A run takes in the next once it is no more than this many times as long. More makes reads quicker, and edits slower.
constexpr std::int64_t run_ratio = 24;

template <class Size>
void apply_cell(const EditLog::Cell& cell, std::byte* data, Size item_bytes) {
    std::byte* const element = data + cell.place * item_bytes;
    if (cell.update != nullptr && cell.update->is_arithmetic()) return cell.update->apply(element);
    std::memcpy(element, cell.value, static_cast<std::size_t>(item_bytes));
}

}  // namespace

void EditLog::Cell::apply(std::byte* data, std::int64_t item_bytes) const {
    apply_cell(*this, data, item_bytes);
}

const Edit& EditLog::operator[](std::int64_t index) const {
    const Share& share = *std::ranges::upper_bound(shares_, index, {}, &Share::end);
    return (*share.run)[index - share.start];
}

EditLog EditLog::first(std::int64_t count) const {
    EditLog log;
    for (const Share& share : shares_) {
        if (share.start < count) log.shares_.push_back({share.run, share.start, std::min(share.end, count)});
    }
    log.size_ = count;
    return log;
}

EditLog EditLog::with(Edit edit) const {
    EditLog log = *this;
    Share last{std::make_shared<EditRun>(std::move(edit)), size_, ++log.size_};
    for (; !log.shares_.empty(); log.shares_.pop_back()) {
        const Share& older = log.shares_.back();
        if (older.end - older.start > run_ratio * (last.end - last.start)) break;
        last = {std::make_shared<EditRun>(*older.run, older.end - older.start, *last.run), older.start, last.end};
    }
    log.shares_.push_back(std::move(last));
    return log;
}

std::int64_t EditLog::common_size(const EditLog& other) const {
    // An edit belongs to one history, so logs that share an edit share all before it.
    std::int64_t low = 0;
    for (std::int64_t high = std::min(size_, other.size_); low < high;) {
        const std::int64_t middle = std::midpoint(low, high);
        if (&(*this)[middle] == &other[middle]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// Calls `visit(cell)` until it returns true. Cells of one position come oldest first.
template <class Visit>
bool EditLog::for_each_cell(const Region& region, std::int64_t from, std::int64_t end, const Layout& places,
                            const Visit& visit) const {
    if (from >= end || places.num_elements() == 0) return false;
    const CellGrid grid((*this)[0].selection.storage_shape(), region, places);
    return std::ranges::any_of(shares_, [&](const Share& share) {
        const std::int64_t low = std::max(from, share.start);
        const std::int64_t high = std::min(end, share.end);
        // The number need not be loaded where the whole run counts and the visitor has no use for it.
        const bool is_whole = high - low == share.run->size();
        const auto visit_wanted = [=, start = share.start](const std::int32_t& number, std::int64_t place,
                                                           const std::byte* value, const CellUpdate* update) {
            return (is_whole || (start + number >= low && start + number < high)) &&
                   visit(Cell{start + number, place, value, update});
        };
        return low < high && share.run->has_cells() && share.run->for_each_cell(grid, visit_wanted);
    });
}

bool EditLog::find_wide(const Region& region, std::int64_t from, const Found& found) const {
    if (from >= size_ || region.num_elements() == 0) return false;
    return std::ranges::any_of(shares_, [&](const Share& share) {
        return from < share.end && share.run->find_wide(region, [&](std::int64_t number) {
            const std::int64_t index = share.start + number;
            return index >= from && index < share.end && (*share.run)[number].selection.may_touch(region) &&
                   found(index);
        });
    });
}

bool EditLog::find(const Region& region, std::int64_t from, const Found& found) const {
    if (from >= size_) return false;
    const auto visit = [&found](const Cell& cell) { return found(cell.index); };
    return find_wide(region, from, found) ||
           for_each_cell(region, from, size_, Layout::row_major(region.shape()), visit);
}

bool EditLog::touches(const Region& region, std::int64_t from) const {
    return find(region, from, [](std::int64_t) { return true; });
}

std::vector<const Edit*> EditLog::touching(const Region& region, std::int64_t from) const {
    std::vector<const Edit*> edits;
    for (const std::int64_t index : indices_touching(region, from)) edits.push_back(&(*this)[index]);
    return edits;
}

std::vector<std::int64_t> EditLog::indices_touching(const Region& region, std::int64_t from) const {
    std::vector<std::int64_t> indices;
    find(region, from, [&](std::int64_t index) {
        indices.push_back(index);
        return false;
    });
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    return indices;
}

std::vector<std::int64_t> EditLog::wide_touching(const Region& region, std::int64_t from) const {
    std::vector<std::int64_t> indices;
    find_wide(region, from, [&](std::int64_t index) {
        indices.push_back(index);
        return false;
    });
    std::ranges::sort(indices);
    return indices;
}

std::vector<std::int64_t> EditLog::unchecked(std::int64_t from) const {
    std::vector<std::int64_t> indices;
    // From the newest back, to the first that has passed.
    for (auto share = shares_.rbegin(); share != shares_.rend(); ++share) {
        const std::span<const std::int32_t> numbers = share->run->doubtful();
        auto number = std::ranges::lower_bound(numbers, share->end - share->start);
        for (; number != numbers.begin(); --number) {
            const std::int32_t own = *std::prev(number);
            if (share->start + own < from || !(*share->run)[own].operation->needs_check()) break;
            indices.push_back(share->start + own);
        }
        if (number != numbers.begin()) break;
    }
    std::ranges::reverse(indices);
    return indices;
}

std::vector<EditLog::Cell> EditLog::cells_in(const Region& region, std::int64_t from, const Layout& places) const {
    std::vector<Cell> cells;
    for_each_cell(region, from, size_, places, [&cells](const Cell& cell) {
        cells.push_back(cell);
        return false;
    });
    std::ranges::sort(cells, {}, &Cell::index);
    return cells;
}

void EditLog::set_cells(const Region& region, std::int64_t from, std::int64_t end, const TensorView& values) const {
    const auto set = [&, data = values.data()](auto item_bytes) {
        const auto copy = [data, item_bytes](const Cell& cell) {
            apply_cell(cell, data, item_bytes);
            return false;
        };
        for_each_cell(region, from, end, values.layout(), copy);
    };
    // A copy of a known size is one instruction.
    switch (values.dtype().item_bytes()) {
        case 1: return set(std::integral_constant<std::int64_t, 1>());
        case 2: return set(std::integral_constant<std::int64_t, 2>());
        case 4: return set(std::integral_constant<std::int64_t, 4>());
        case 8: return set(std::integral_constant<std::int64_t, 8>());
        default: return set(values.dtype().item_bytes());
    }
}

void EditLog::mark_cells(const Region& region, std::int64_t from, const TensorView& mask, bool value) const {
    const auto mark = [data = mask.data(), value](const Cell& cell) {
        data[cell.place] = static_cast<std::byte>(value);
        return false;
    };
    for_each_cell(region, from, size_, mask.layout(), mark);
}

}  // namespace loupe
