#include "core/compare/cells.h"

#include <algorithm>
#include <span>
#include <vector>

#include "core/source/blocks.h"
#include "core/source/parts.h"
#include "core/view/pieces.h"

namespace loupe::compare {
namespace {

/// A region with more patches is halved, which bounds the memory.
constexpr std::int64_t most_patches = 1 << 14;
/// Where patches are smaller than this on average, reading all of them at once is quicker.
constexpr std::int64_t least_patch_elements = 1 << 12;
constexpr std::int64_t few_patches = 16;

/// A cell of one side.
struct Patch {
    Region region;
    Keeping keeping;
};

/// Nothing if there are too many.
std::optional<std::vector<Patch>> patches_of(const Source& source, const Region& region, const std::stop_token& stop) {
    const std::int64_t allowed = std::clamp(region.num_elements() / least_patch_elements, few_patches, most_patches);
    std::vector<Patch> patches;
    const auto add_part = [&](const scan::Part& part) {
        const SourcePtr below = part.constant ? nullptr : part.source;
        const Layout positions = below ? Layout::row_major(below->shape()).slice(part.region) : part.places;
        return for_each_piece(source.shape(), part.places, positions, [&](const Region& piece, const Layout& at) {
            patches.push_back({piece, {part.constant, part.is_unwritten, below, at}});
            return std::ssize(patches) <= allowed;
        });
    };
    try {
        if (scan::for_each_part(source, region, Layout::row_major(source.shape()).slice(region), add_part, stop))
            return patches;
        if (allowed == most_patches) return std::nullopt;
    } catch (const Error& error) {
        // Reading will tell which elements are lost.
        if (!is_about_elements(error)) throw;
    }
    return std::vector<Patch>{{region}};
}

Region box_around(std::span<const Patch> patches) {
    Region box = patches.front().region;
    for (int axis = 0; axis < box.ndim(); ++axis) {
        std::int64_t first = box[axis].start;
        std::int64_t last = first;
        for (const Patch& patch : patches) {
            first = std::min(first, patch.region[axis].start);
            last = std::max(last, patch.region[axis].last());
        }
        box[axis] = {first, last - first + 1};
    }
    return box;
}

bool reaches_into(const Region& region, const Region& box) {
    return std::ranges::equal(region, box, [](const Range& one, const Range& other) {
        return one.start <= other.last() && other.start <= one.last();
    });
}

/// Visits what each patch of A shares with each of B. Neighbours in the list lie close, so halving it leaves few.
bool cross(std::span<const Patch> of_a, std::vector<const Patch*> of_b, const std::function<bool(const Cell&)>& visit,
           const std::stop_token& stop) {
    throw_if_stopped(stop);
    const Region box = box_around(of_a);
    std::erase_if(of_b, [&](const Patch* patch) { return !reaches_into(patch->region, box); });
    if (const std::size_t half = of_a.size() / 2; half > 0)
        return cross(of_a.first(half), of_b, visit, stop) && cross(of_a.subspan(half), of_b, visit, stop);
    const Patch& a = of_a.front();
    return std::ranges::all_of(of_b, [&](const Patch* b) {
        const std::optional<Region> in_a = positions_in_common(a.region, b->region);
        if (!in_a) return true;
        const Region shared = a.region.part(*in_a);
        return visit(
            {shared, {a.keeping.slice(*in_a), b->keeping.slice(positions_in_common(b->region, shared).value())}});
    });
}

}  // namespace

Keeping Keeping::slice(const Region& part) const {
    return {constant, is_unwritten, source, source ? positions.slice(part) : Layout()};
}

std::int64_t Keeping::device_block_bytes() const {
    const auto* lender = source ? source->extension<scan::Lender>() : nullptr;
    return lender != nullptr ? lender->device_block_bytes() : 0;
}

bool for_each_cell(const Source& a, const Source& b, const Region& region,
                   const std::function<bool(const Cell&)>& visit, const std::stop_token& stop) {
    if (const auto of_a = patches_of(a, region, stop)) {
        if (const auto of_b = patches_of(b, region, stop)) {
            std::vector<const Patch*> addresses;
            for (const Patch& patch : *of_b) addresses.push_back(&patch);
            return cross(*of_a, std::move(addresses), visit, stop);
        }
    }
    const auto [first, second] = halves(region.shape());
    return for_each_cell(a, b, region.part(first), visit, stop) &&
           for_each_cell(a, b, region.part(second), visit, stop);
}

bool is_about_elements(const Error& error) {
    return error.kind() == ErrorKind::BadFile || error.kind() == ErrorKind::Io;
}

}  // namespace loupe::compare
