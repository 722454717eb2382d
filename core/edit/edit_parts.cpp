#include "core/edit/edit_parts.h"

#include <algorithm>

#include "core/view/view_parts.h"

namespace loupe::scan {
namespace {

/// Stored values in a region this small are read with the edits applied, instead of being cut further.
constexpr std::int64_t most_edited_elements = 1 << 18;
/// Cutting a constant around one edit takes about as long as reading this many elements.
constexpr std::int64_t elements_per_cut = 4096;
constexpr std::int64_t always_cut_edits = 64;

// The bounds settle these for nearly all of many small edits, and far sooner.

bool may_touch(const Selection& selection, const Region& region) {
    const auto overlap = [](const Range& a, const Range& b) { return a.start <= b.last() && b.start <= a.last(); };
    if (!std::ranges::equal(selection.bounds(), region, overlap)) return false;
    const bool has_gaps = std::ranges::any_of(region, [](const Range& range) { return range.step > 1; });
    return (!has_gaps && selection.bounds().num_elements() == 1) || selection.may_touch(region);
}

bool surely_covers(const Selection& selection, const Region& region) {
    return std::ranges::equal(selection.bounds(), region, std::greater_equal{}, &Range::count, &Range::count) &&
           selection.surely_covers(region);
}

bool fills_all(const Edit& edit, const Region& region) {
    return !edit.operation && surely_covers(edit.selection, region);
}

/// The positions in `region` of one box of an edit, which are not all. Taking an edit from the middle halves edits made
/// in order.
std::optional<Region> box_to_cut_by(const Region& region, const EditDivider::Edits& edits) {
    for (std::size_t i = 0; i < edits.size(); ++i) {
        for (const Region& box : edits[(edits.size() / 2 + i) % edits.size()]->selection.regions()) {
            auto positions = positions_in_common(region, box);
            if (positions && positions->num_elements() < region.num_elements()) return positions;
        }
    }
    return std::nullopt;
}

}  // namespace

bool EditDivider::divide(const Region& region, const Layout& places, const Edits& edits) const {
    if (edits.empty()) return for_each_part(base_, region, places, visit_, stop_);
    if (std::ranges::any_of(edits, [&](const Edit* edit) { return fills_all(*edit, region); })) {
        return overlay(Part::stored(base_, region, places), edits);
    }
    return for_each_own_part(
        base_, region, places, [&](const Part& part) { return overlay(part, edits); }, stop_);
}

bool EditDivider::overlay(Part below, Edits edits) const {
    throw_if_stopped(stop_);
    std::erase_if(edits, [&](const Edit* edit) { return !may_touch(edit->selection, below.region); });
    const auto cover =
        std::find_if(edits.rbegin(), edits.rend(), [&](const Edit* edit) { return fills_all(*edit, below.region); });
    if (cover != edits.rend()) {
        below.constant = (*cover)->value;
        below.is_unwritten = false;
        edits.erase(edits.begin(), cover.base());
    }
    auto next = edits.begin();
    for (; below.constant && next != edits.end() && (*next)->treats_alike(below.region); ++next) {
        below.constant = (*next)->result_for(below.region, *below.constant);
        below.is_unwritten = false;
    }
    edits.erase(edits.begin(), next);
    if (edits.empty()) return visit_(below);

    // No cut finds a constant under an edit that gives each element a value of its own.
    const auto covers = [&](const Edit* edit) { return surely_covers(edit->selection, below.region); };
    if (covers(edits.front()) && !edits.front()->has_one_value()) below.constant.reset();
    if (!below.constant && std::ranges::all_of(edits, covers))
        return visit_(Part::stored(edited_, below.region, below.places));
    return cut(below, edits);
}

bool EditDivider::cut(const Part& below, const Edits& edits) const {
    const Shape& shape = below.places.shape();
    const auto overlay_at = [&](const Region& positions) { return overlay_piece(below, positions, edits); };
    const bool is_large = shape.num_elements() > most_edited_elements;
    if (!below.constant) {
        // Cutting a chunk would decode it once for each piece.
        const auto halves = is_large ? halves_between_chunks(below.region, base_.chunk_shape()) : std::nullopt;
        if (halves) return overlay_at(halves->first) && overlay_at(halves->second);
    } else if (is_large || std::ssize(edits) <= std::max(always_cut_edits, shape.num_elements() / elements_per_cut)) {
        if (const auto box = box_to_cut_by(below.region, edits)) return cut_towards(shape, *box, overlay_at);
        if (is_large) {
            const auto longest = static_cast<int>(std::ranges::max_element(shape) - shape.begin());
            const auto [first, second] = Region::all(shape).halves(longest);
            return overlay_at(first) && overlay_at(second);
        }
    }
    return visit_(Part::stored(edited_, below.region, below.places));
}

bool EditDivider::overlay_piece(const Part& below, const Region& positions, const Edits& edits) const {
    Part piece = below;
    piece.region = below.region.part(positions);
    piece.places = below.places.slice(positions);
    return overlay(std::move(piece), edits);
}

}  // namespace loupe::scan
