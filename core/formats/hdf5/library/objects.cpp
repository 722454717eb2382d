#include "core/formats/hdf5/library/objects.h"

#include "core/formats/hdf5/library/dataset_info.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

constexpr std::string_view external_link_cause = "it lies behind a link to another file";

herr_t refuse_external_link(const char* /*parent_file*/, const char* /*parent_group*/, const char* /*file*/,
                            const char* /*object*/, unsigned* /*mode*/, hid_t /*access*/, void* /*data*/) noexcept {
    report_cause({ErrorKind::NotImplemented, std::string(external_link_cause)});
    return -1;
}

hid_t link_access() {
    static const hid_t access = [] {
        Id list(H5Pcreate(H5P_LINK_ACCESS));
        check(H5Pset_elink_cb(list, refuse_external_link, nullptr));
        return list.release();
    }();
    return access;
}

Link link_from(hid_t group, const char* name, const LinkInfo& info) {
    Link link{.name = escaped(name), .creation_order = info.corder_valid ? info.corder : 0};
    if (info.type != H5L_TYPE_SOFT && info.type != H5L_TYPE_EXTERNAL) return link;
    std::string value(info.u.val_size, '\0');
    check(H5Lget_val(group, name, value.data(), value.size(), H5P_DEFAULT));
    const char* file = "";
    const char* path = value.c_str();
    if (info.type == H5L_TYPE_EXTERNAL) check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &path));
    link.file = escaped(file);
    link.target = *path == '\0' ? "." : escaped(path);
    return link;
}

struct LinkWalk {
    LinkBatch batch;
    std::int64_t count = 0;
};

herr_t add_link(hid_t group, const char* name, const LinkInfo* info, void* data) noexcept {
    auto& walk = *static_cast<LinkWalk*>(data);
    try {
        walk.batch.links.push_back(link_from(group, name, *info));
    } catch (const Error&) {
        walk.batch.links.push_back({escaped(name), "?"});  // Following the link will tell what is wrong with it.
    }
    return std::ssize(walk.batch.links) < walk.count ? H5_ITER_CONT : H5_ITER_STOP;
}

}  // namespace

Id open_object(hid_t parent, const std::string& path) {
    if (path.find('\0') != std::string::npos) throw Error(ErrorKind::NotFound, "a name cannot hold a NUL");
    const hid_t access = link_access();
    const hid_t object = H5Oopen(parent, path.empty() ? "." : path.c_str(), access);
    if (object >= 0) return Id(object);
    const Error failure = take_failure();
    const std::string original = unescaped(path);
    if (original == path || failure.kind() != ErrorKind::NotFound) throw Error(failure);
    return Id(H5Oopen(parent, original.c_str(), access));
}

LinkBatch read_links(hid_t group, std::int64_t first, std::int64_t count) {
    LinkWalk walk{{}, count};
    auto position = static_cast<hsize_t>(first);
    // Any order but the native one sorts the whole group again for each batch.
    if (iterate_links(group, H5_INDEX_NAME, H5_ITER_NATIVE, &position, add_link, &walk) < 0) {
        walk.batch.error = take_failure();
    }
    return std::move(walk.batch);
}

std::string stored_link_name(hid_t group, const std::string& name) {
    const std::string original = unescaped(name);
    return original != name && H5Lexists(group, original.c_str(), H5P_DEFAULT) > 0 ? original : name;
}

Link read_link(hid_t group, const std::string& name) {
    const std::string stored = stored_link_name(group, name);
    LinkInfo info{};
    check(get_link_info(group, stored.c_str(), &info, link_access()));
    return link_from(group, stored.c_str(), info);
}

Object describe_object(hid_t parent, const std::string& path, References& references) {
    try {
        const Id object = open_object(parent, path);
        std::string id = std::to_string(address_of(object));
        switch (H5Iget_type(object)) {
            case H5I_GROUP: return {Object::Kind::Group, std::move(id)};
            case H5I_DATASET: return {Object::Kind::Dataset, std::move(id), describe_dataset(object, references)};
            default: return {Object::Kind::NamedType, std::move(id)};
        }
    } catch (const Error& error) {
        if (error.what() == external_link_cause) return {Object::Kind::InOtherFile};
        return {.error = error};
    }
}

}  // namespace loupe::hdf5
