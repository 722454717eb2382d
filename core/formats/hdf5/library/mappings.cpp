#include <algorithm>
#include <array>
#include <set>

#include "core/formats/hdf5/library/dataset_info.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

/// For the calls that return a length, and fill a buffer if given one.
std::string mapping_text(ssize_t (*get)(hid_t, std::size_t, char*, std::size_t), hid_t creation, std::size_t index) {
    std::string text(static_cast<std::size_t>(check(get(creation, index, nullptr, 0))), '\0');
    check(get(creation, index, text.data(), text.size() + 1));
    return escaped(text);
}

Selection regular_selection(hid_t space, std::size_t ndim) {
    std::array<std::array<hsize_t, H5S_MAX_RANK>, 4> numbers{};
    auto& [start, stride, count, block] = numbers;
    check(H5Sget_regular_hyperslab(space, start.data(), stride.data(), count.data(), block.data()));
    static_assert(static_cast<std::int64_t>(H5S_UNLIMITED) == Slab::unlimited);
    Selection selection;
    for (std::size_t axis = 0; axis < ndim; ++axis) {
        const auto at = [&](std::size_t part) { return static_cast<std::int64_t>(numbers[part].at(axis)); };
        selection.push_back({{at(0), at(1), at(2), at(3)}});
    }
    return selection;
}

/// A union of boxes, such as a list of indices gives.
Selection irregular_selection(hid_t space, std::size_t ndim) {
    const auto count = static_cast<std::size_t>(check(H5Sget_select_hyper_nblocks(space)));
    std::vector<hsize_t> corners(count * 2 * ndim);
    check(H5Sget_select_hyper_blocklist(space, 0, count, corners.data()));
    Selection selection(ndim);
    std::int64_t combinations = 1;
    for (std::size_t axis = 0; axis < ndim; ++axis) {
        std::set<std::pair<std::int64_t, std::int64_t>> runs;
        for (std::size_t box = 0; box < count; ++box) {
            runs.emplace(corners[2 * box * ndim + axis], corners[(2 * box + 1) * ndim + axis] + 1);
        }
        std::int64_t covered_end = 0;
        std::int64_t length = 0;
        for (const auto& [begin, end] : runs) {
            const std::int64_t start = std::max(begin, covered_end);
            if (start >= end) continue;
            selection[axis].push_back({start, 1, 1, end - start});
            length += end - start;
            covered_end = end;
        }
        combinations = checked_multiply(combinations, length);
    }
    if (combinations == H5Sget_select_npoints(space)) return selection;
    throw Error(ErrorKind::NotImplemented, "it maps a source through a selection that is no grid of indices");
}

/// Nothing if it is empty.
std::optional<Selection> selection_of(hid_t space) {
    const auto ndim = static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space)));
    switch (check(H5Sget_select_type(space))) {
        case H5S_SEL_NONE: return std::nullopt;
        case H5S_SEL_ALL: return Selection();
        default: break;
    }
    return check(H5Sis_regular_hyperslab(space)) > 0 ? regular_selection(space, ndim)
                                                     : irregular_selection(space, ndim);
}

}  // namespace

std::vector<Mapping> read_mappings(hid_t dataset) {
    const Id creation(H5Dget_create_plist(dataset));
    std::size_t count = 0;
    check(H5Pget_virtual_count(creation, &count));
    std::vector<Mapping> mappings;
    for (std::size_t index = 0; index < count; ++index) {
        auto in_virtual = selection_of(Id(H5Pget_virtual_vspace(creation, index)));
        if (!in_virtual) continue;
        auto in_source = selection_of(Id(H5Pget_virtual_srcspace(creation, index)));
        if (!in_source) continue;
        mappings.push_back({mapping_text(H5Pget_virtual_filename, creation, index),
                            mapping_text(H5Pget_virtual_dsetname, creation, index), *std::move(in_source),
                            *std::move(in_virtual)});
    }
    return mappings;
}

}  // namespace loupe::hdf5
