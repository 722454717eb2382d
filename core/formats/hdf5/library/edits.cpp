#include "core/formats/hdf5/library/edits.h"

#include <algorithm>

#include "core/formats/hdf5/library/attributes.h"
#include "core/formats/hdf5/library/objects.h"
#include "core/formats/hdf5/library/types.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

struct LinkPlace {
    Id group;
    std::string name;
};

Id link_creation_for(const std::string& name) {
    Id creation(H5Pcreate(H5P_LINK_CREATE));
    // Only where needed, as the library converts a group of the first format for it.
    if (std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
        check(H5Pset_char_encoding(creation, H5T_CSET_UTF8));
    }
    return creation;
}

bool has_link(hid_t group, const std::string& name) {
    return check(H5Lexists(group, stored_link_name(group, name).c_str(), H5P_DEFAULT)) > 0;
}

/// It keeps track of the order of its links if its parent does, which netCDF requires.
Id new_group(hid_t parent, const std::string& name) {
    const Id inherited(H5Gget_create_plist(parent));
    const Id creation(H5Pcreate(H5P_GROUP_CREATE));
    unsigned order = 0;
    check(H5Pget_link_creation_order(inherited, &order));
    check(H5Pset_link_creation_order(creation, order));
    check(H5Pget_attr_creation_order(inherited, &order));
    check(H5Pset_attr_creation_order(creation, order));
    return Id(H5Gcreate2(parent, name.c_str(), link_creation_for(name), creation, H5P_DEFAULT));
}

Id groups_along(hid_t file, const std::vector<std::string>& parts, haddr_t forbidden = HADDR_UNDEF) {
    Id group = open_object(file, "");
    for (const std::string& part : parts) {
        group = has_link(group, part) ? open_object(group, part) : new_group(group, part);
        if (H5Iget_type(group) != H5I_GROUP) throw_invalid("'" + part + "' is not a group");
        if (address_of(group) == forbidden) throw_invalid("a group cannot be moved into itself");
    }
    return group;
}

LinkPlace free_place(hid_t file, const std::string& path, haddr_t forbidden = HADDR_UNDEF) {
    std::vector<std::string> parts = parts_of_path(path);
    if (parts.empty()) throw_invalid("the name is empty");
    std::string name = std::move(parts.back());
    parts.pop_back();
    Id group = groups_along(file, parts, forbidden);
    if (has_link(group, name)) throw_invalid("the name '" + path + "' is taken");
    return {std::move(group), std::move(name)};
}

LinkPlace place_of_link(hid_t file, const std::string& path) {
    const std::size_t slash = path.rfind('/');
    Id group = open_object(file, slash == std::string::npos ? "" : path.substr(0, slash));
    std::string name = stored_link_name(group, path.substr(slash + 1));
    return {std::move(group), std::move(name)};
}

Id creation_for(const NewDataset& dataset, hid_t group) {
    Id creation(H5Pcreate(H5P_DATASET_CREATE));
    // The same values then give the same file.
    check(H5Pset_obj_track_times(creation, false));
    unsigned order = 0;
    check(H5Pget_attr_creation_order(Id(H5Gget_create_plist(group)), &order));
    check(H5Pset_attr_creation_order(creation, order));
    if (dataset.chunk_shape) {
        const std::vector<hsize_t> dims(dataset.chunk_shape->begin(), dataset.chunk_shape->end());
        check(H5Pset_chunk(creation, static_cast<int>(dims.size()), dims.data()));
        constexpr unsigned gzip_level = 4;
        if (dataset.is_compressed && !dataset.dtype.has_handles()) check(H5Pset_shuffle(creation));
        if (dataset.is_compressed) check(H5Pset_deflate(creation, gzip_level));
    } else if (!dataset.dtype.has_handles()) {
        check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
        check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    }
    return creation;
}

}  // namespace

Id make_groups(hid_t file, const std::string& path) {
    return groups_along(file, parts_of_path(path));
}

Id make_dataset(hid_t file, const std::string& path, const NewDataset& dataset) {
    const LinkPlace place = dataset.replaces ? place_of_link(file, path) : free_place(file, path);
    Id space = space_of(dataset.shape);
    Id old;
    if (dataset.replaces) {
        old = open_object(place.group, place.name);
        // An axis that could grow still can.
        Id old_space(H5Dget_space(old));
        if (dataset.chunk_shape && shape_of(old_space) == dataset.shape) space = std::move(old_space);
        check(H5Ldelete(place.group, place.name.c_str(), H5P_DEFAULT));
    }
    Id made(H5Dcreate2(place.group, place.name.c_str(), type_to_store(dataset.dtype), space,
                       link_creation_for(place.name), creation_for(dataset, place.group), H5P_DEFAULT));
    if (dataset.replaces) {
        copy_attributes(old, made);
        check(H5Oclose(old.release()));
    }
    return made;
}

void move_link(hid_t file, const std::string& from, const std::string& to) {
    const LinkPlace source = place_of_link(file, from);
    LinkInfo link{};
    check(get_link_info(source.group, source.name.c_str(), &link, H5P_DEFAULT));
    const LinkPlace target =
        free_place(file, to, link.type == H5L_TYPE_HARD ? address_of(source.group, link) : HADDR_UNDEF);
    check(H5Lmove(source.group, source.name.c_str(), target.group, target.name.c_str(), link_creation_for(target.name),
                  H5P_DEFAULT));
}

void retarget_link(hid_t file, const std::string& path, const std::string& target) {
    const LinkPlace place = place_of_link(file, path);
    check(H5Ldelete(place.group, place.name.c_str(), H5P_DEFAULT));
    check(H5Lcreate_soft(unescaped(target).c_str(), place.group, place.name.c_str(), link_creation_for(place.name),
                         H5P_DEFAULT));
}

void remove_link(hid_t file, const std::string& path) {
    const LinkPlace place = place_of_link(file, path);
    check(H5Ldelete(place.group, place.name.c_str(), H5P_DEFAULT));
}

}  // namespace loupe::hdf5
