#include "core/edit/overlay.h"

#include <algorithm>

#include "core/edit/edit_parts.h"
#include "core/view/pieces.h"
#include "core/view/view_source.h"

namespace loupe {

bool Overlay::drop_hidden(const Region& region, std::vector<std::int64_t>& indices) const {
    const auto cover =
        std::find_if(indices.rbegin(), indices.rend(), [&](std::int64_t index) { return edits_[index].hides(region); });
    const bool is_covered = cover != indices.rend();
    if (is_covered) indices.erase(indices.begin(), cover.base() - 1);

    // An operand may read earlier states, so without this n shifts of a tensor would take 2^n reads.
    constexpr std::ptrdiff_t most_compared = 32;
    const std::vector<std::int64_t> newest(indices.end() - std::min(std::ssize(indices), most_compared), indices.end());
    std::erase_if(indices, [&](std::int64_t index) {
        const Edit& edit = edits_[index];
        if (edit.has_one_value()) return false;
        const auto common = positions_in_common(region, edit.selection.bounds());
        return !common || std::ranges::any_of(newest, [&, part = region.part(*common)](std::int64_t later) {
            return later > index && edits_[later].hides(part);
        });
    });
    return is_covered;
}

void Overlay::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    if (held_count_ == edits_.size()) return base_->read(region, destination, stop);
    const bool sets_cells = destination.device().is_cpu() && destination.size() > EditLog::most_cells;
    std::vector<std::int64_t> indices =
        sets_cells ? edits_.wide_touching(region, held_count_) : edits_.indices_touching(region, held_count_);
    const bool is_covered = drop_hidden(region, indices);
    if (!is_covered) base_->read(region, destination, stop);
    if (sets_cells) return apply_with_cells(region, indices, is_covered ? indices[0] : held_count_, destination, stop);
    for (const std::int64_t index : indices) edits_[index].apply(region, destination, stop);
}

void Overlay::apply_with_cells(const Region& region, const std::vector<std::int64_t>& wide, std::int64_t from,
                               const TensorView& values, const std::stop_token& stop) const {
    // Going over the cells once for each gap between wide edits beats sorting them, as long as the gaps are few.
    constexpr std::size_t most_passes = 8;
    if (wide.size() < most_passes) {
        for (const std::int64_t index : wide) {
            edits_.set_cells(region, from, index, values);
            edits_[index].apply(region, values, stop);
            from = index + 1;
        }
        return edits_.set_cells(region, from, edits_.size(), values);
    }
    const std::vector<EditLog::Cell> cells = edits_.cells_in(region, from, values.layout());
    const std::int64_t item_bytes = dtype().item_bytes();
    auto cell = cells.begin();
    const auto set_cells_before = [&](std::int64_t index) {
        for (; cell != cells.end() && cell->index < index; ++cell) cell->apply(values.data(), item_bytes);
    };
    for (const std::int64_t index : wide) {
        set_cells_before(index);
        edits_[index].apply(region, values, stop);
    }
    set_cells_before(edits_.size());
}

Lineage Overlay::lineage_in(const Region& region) const {
    std::vector<std::int64_t> indices = edits_.wide_touching(region, held_count_);
    drop_hidden(region, indices);
    Lineage sum;
    for (const std::int64_t index : indices) {
        const Lineage own = edits_[index].lineage();
        sum = {std::max(sum.depth, own.depth), sum.reads + own.reads};
    }
    return {sum.depth + 1, sum.reads + 1};
}

void Overlay::read_strided(const Layout& positions, const TensorView& destination, const std::stop_token& stop) const {
    if (held_count_ < edits_.size() && edits_.touches(bounding_box(shape(), positions), held_count_)) {
        return read_by_regions(*this, positions, destination, stop);
    }
    read_positions(*base_, positions, destination, stop);
}

bool Overlay::divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                     const std::stop_token& stop) const {
    return scan::EditDivider(*this, *base_, visit, stop).divide(region, places, edits_.touching(region, held_count_));
}

}  // namespace loupe
