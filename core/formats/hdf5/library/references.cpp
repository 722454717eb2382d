#include "core/formats/hdf5/library/references.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "core/formats/hdf5/library/objects.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {

std::string References::path_of(haddr_t address) {
    if (address == 0 || address == HADDR_UNDEF) return "";
    if (paths_.empty()) unvisited_.push_back(&paths_[address_of(open_object(file_, ""))]);
    while (!paths_.contains(address) && !unvisited_.empty()) {
        visit(*unvisited_.front());
        unvisited_.pop_front();
    }
    const auto found = paths_.find(address);
    if (found == paths_.end()) return fmt::format("@{}", address);
    return found->second.empty() ? "/" : escaped(found->second);
}

void References::visit(const std::string& path) {
    struct Visit {
        References& references;
        const std::string& path;
    } state{*this, path};
    const auto add = [](hid_t group, const char* name, const LinkInfo* link, void* data) noexcept -> herr_t {
        const auto& [references, parent] = *static_cast<Visit*>(data);
        try {
            if (link->type != H5L_TYPE_HARD) return H5_ITER_CONT;
            const auto [entry, is_new] = references.paths_.try_emplace(address_of(group, *link), parent + "/" + name);
            if (is_new) references.unvisited_.push_back(&entry->second);
            return H5_ITER_CONT;
        } catch (...) {
            return H5_ITER_ERROR;
        }
    };
    // A group that cannot be read only leaves its contents without a path.
    const hid_t group = H5Gopen2(file_, path.empty() ? "/" : path.c_str(), H5P_DEFAULT);
    if (group >= 0) iterate_links(Id(group), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &state);
}

std::string References::text_of_region(const void* reference) {
    const hid_t found = H5Rdereference2(file_, H5P_DEFAULT, H5R_DATASET_REGION, reference);
    if (found < 0) return "";
    std::string text = path_of(address_of(Id(found))) + "[";
    const Id space(H5Rget_region(file_, H5R_DATASET_REGION, reference));
    std::array<hsize_t, H5S_MAX_RANK> first{};
    std::array<hsize_t, H5S_MAX_RANK> last{};
    const int ndim = check(H5Sget_simple_extent_ndims(space));
    if (H5Sget_select_bounds(space, first.data(), last.data()) < 0) return text + "]";
    hsize_t box_count = 1;
    for (int axis = 0; axis < ndim; ++axis) {
        text += fmt::format("{}{}:{}", axis == 0 ? "" : ", ", first.at(axis), last.at(axis) + 1);
        box_count *= last.at(axis) + 1 - first.at(axis);
    }
    const hssize_t count = H5Sget_select_npoints(space);
    return text + (std::cmp_equal(count, box_count) ? "]" : fmt::format("], {} of its elements", count));
}

haddr_t References::address_at(const std::string& path) const {
    if (path.empty()) return 0;
    haddr_t address = 0;
    const char* const end = path.data() + path.size();
    if (path.front() == '@' && path.size() > 1 && std::from_chars(path.data() + 1, end, address).ptr == end)
        return address;
    try {
        return address_of(open_object(file_, path));
    } catch (const Error&) {
        throw_invalid("a reference is the path of an object in the file, which '" + escaped(path) + "' is not");
    }
}

void References::forget() {
    unvisited_.clear();
    paths_.clear();
}

}  // namespace loupe::hdf5
