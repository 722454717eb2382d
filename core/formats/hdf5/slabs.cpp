#include "core/formats/hdf5/slabs.h"

#include <algorithm>

namespace loupe::hdf5 {

std::optional<int> unlimited_axis(const Selection& selection) {
    for (int axis = 0; axis < std::ssize(selection); ++axis) {
        for (const Slab& slab : selection[axis]) {
            if (slab.count == Slab::unlimited || slab.block == Slab::unlimited) return axis;
        }
    }
    return std::nullopt;
}

Picking::Picking(const Selection& selection, const Shape& whole) {
    constexpr std::int64_t most_strands = 1 << 16;
    const auto refuse = [] { throw Error(ErrorKind::BadFile, "a selection of its sources does not fit their shapes"); };
    if (std::ssize(selection) > whole.ndim()) refuse();
    Dims sizes;
    for (int axis = 0; axis < whole.ndim(); ++axis) {
        std::vector<Strand>& strands = strands_.emplace_back();
        std::int64_t& size = sizes.emplace_back(0);
        std::int64_t& end = ends_.emplace_back(0);
        for (Slab slab : axis < std::ssize(selection) ? selection[axis] : std::vector<Slab>{{0, 1, 1, whole[axis]}}) {
            if (slab.count == 0 || slab.block == 0) continue;
            if (slab.start < end || slab.count < 0 || slab.block < 0 || (slab.count > 1 && slab.stride < slab.block)) {
                refuse();
            }
            const std::int64_t count = checked_multiply(slab.count, slab.block);
            end = checked_add(checked_add(slab.start, slab.block), checked_multiply(slab.count - 1, slab.stride));
            if (slab.count == 1 || slab.stride == slab.block) slab = {slab.start, count, 1, count};
            // A strand is either a block, or the same place in every block, whichever makes fewer.
            if (std::min(slab.count, slab.block) > most_strands) refuse();
            for (std::int64_t i = 0; i < std::min(slab.count, slab.block); ++i) {
                strands.push_back(
                    slab.count <= slab.block
                        ? Strand{{slab.start + i * slab.stride, slab.block}, {size + i * slab.block, slab.block}}
                        : Strand{{slab.start + i, slab.count, slab.stride}, {size + i, slab.count, slab.block}});
            }
            size += count;
        }
    }
    shape_ = sizes;
}

void Picking::visit_picked(const Region& in_tensor, const Visit& visit) const {
    visit_overlaps(in_tensor, &Strand::indices, &Strand::positions, visit);
}

void Picking::visit_origins(const Region& picked, const Visit& visit) const {
    visit_overlaps(picked, &Strand::positions, &Strand::indices, visit);
}

void Picking::visit_overlaps(const Region& region, Range Strand::*from, Range Strand::*to, const Visit& visit) const {
    std::vector<std::vector<std::pair<Range, Range>>> overlaps;
    Dims counts;
    for (int axis = 0; axis < region.ndim(); ++axis) {
        std::vector<std::pair<Range, Range>> found;
        for (const Strand& strand : strands_[axis]) {
            const Range in_strand = positions_in_common(strand.*from, region[axis]);
            if (in_strand.count == 0) continue;
            const std::int64_t step = in_strand.count > 1 ? in_strand.step * (strand.*to).step : 1;
            found.emplace_back(positions_in_common(region[axis], strand.*from),
                               Range{(strand.*to).at(in_strand.start), in_strand.count, step});
        }
        if (found.empty()) return;
        counts.push_back(std::ssize(found));
        overlaps.push_back(std::move(found));
    }
    const Shape combinations(counts);
    Region positions = region;
    Region other = region;
    for (std::int64_t number = 0; number < combinations.num_elements(); ++number) {
        const Dims choice = combinations.unravel(number);
        for (int axis = 0; axis < region.ndim(); ++axis) {
            positions[axis] = overlaps[axis][choice[axis]].first;
            other[axis] = overlaps[axis][choice[axis]].second;
        }
        visit(positions, other);
    }
}

}  // namespace loupe::hdf5
