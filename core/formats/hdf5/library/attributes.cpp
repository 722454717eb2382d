#include "core/formats/hdf5/library/attributes.h"

#include <algorithm>

#include "core/formats/hdf5/helper/protocol.h"
#include "core/formats/hdf5/library/transfer.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

herr_t add_attribute_name(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* names) noexcept {
    static_cast<std::vector<std::string>*>(names)->push_back(escaped(name));
    return H5_ITER_CONT;
}

std::string stored_attribute_name(hid_t object, const std::string& name) {
    const std::string original = unescaped(name);
    return original != name && H5Aexists(object, original.c_str()) > 0 ? original : name;
}

Id new_attribute(hid_t object, const std::string& name, hid_t type, hid_t space) {
    const Id creation(H5Pcreate(H5P_ATTRIBUTE_CREATE));
    const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    if (!std::ranges::all_of(name, is_ascii)) check(H5Pset_char_encoding(creation, H5T_CSET_UTF8));
    const hid_t attribute = H5Acreate2(object, name.c_str(), type, space, creation, H5P_DEFAULT);
    if (attribute >= 0) return Id(attribute);
    const Error failure = take_failure();
    if (std::string_view(failure.what()).find("too large") == std::string_view::npos) throw Error(failure);
    throw_invalid("this file's version of the format holds no attribute of over 64 KiB");
}

bool holds_fixed_text(hid_t object, const std::string& name) {
    const Id type(H5Aget_type(Id(H5Aopen(object, name.c_str(), H5P_DEFAULT))));
    return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
}

/// Turns one string into bytes that end in a NUL, which is what C programs expect. Returns their type.
Id fix_length(NewAttribute& attribute) {
    const auto text = Unpacker(attribute.values).take_bytes();
    Buffer bytes(text.size() + 1);
    std::ranges::copy(text, bytes.begin());
    Id type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, bytes.size()));
    if (std::ranges::any_of(bytes, [](std::byte c) { return c >= std::byte{0x80}; }))
        check(H5Tset_cset(type, H5T_CSET_UTF8));
    attribute.values = std::move(bytes);
    return type;
}

}  // namespace

AttributeNames read_attribute_names(hid_t object) {
    // An attribute whose header cannot be decoded ends the walk before its name is known. Go on behind it.
    constexpr int most_failures = 64;
    const hsize_t count = info_of(object, H5O_INFO_NUM_ATTRS).num_attrs;
    AttributeNames found;
    for (int failures = 0; found.names.size() + failures < count && failures < most_failures; ++failures) {
        hsize_t position = found.names.size() + failures;
        if (H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, &position, add_attribute_name, &found.names) >= 0) break;
        found.error = take_failure();
    }
    std::ranges::sort(found.names);
    if (found.error) found.unnamed_count = static_cast<std::int64_t>(count - found.names.size());
    return found;
}

AttributeValue read_attribute(hid_t object, const std::string& name, std::int64_t most_bytes, References& references) {
    try {
        const Id attribute(H5Aopen(object, stored_attribute_name(object, name).c_str(), H5P_DEFAULT));
        const auto shape = shape_of(Id(H5Aget_space(attribute)));
        const Elements elements = elements_of(Id(H5Aget_type(attribute)), shape);
        AttributeValue value{elements.type, elements.shape};
        if (!elements.map || !shape) return value;
        const TypeMap& map = *elements.map;
        if (std::cmp_greater(shape->num_elements(), most_bytes / map.memory_bytes)) return value;
        value.values = read_packed(map, shape->num_elements(), references,
                                   [&](void* items) { return H5Aread(attribute, map.memory, items); });
        return value;
    } catch (...) {
        return {.error = Error::from(std::current_exception())};
    }
}

void write_attribute(hid_t object, NewAttribute attribute, const References& references) {
    const std::string name = stored_attribute_name(object, attribute.name);
    const bool exists = check(H5Aexists(object, name.c_str())) > 0;
    const bool is_fixed = attribute.dtype == DType::String && attribute.shape.num_elements() == 1 &&
                          (attribute.form == TextForm::Fixed || (exists && holds_fixed_text(object, name)));
    const Id type = is_fixed ? fix_length(attribute) : type_to_store(attribute.dtype, attribute.form);
    const TypeMap map = map_type(type);
    // It is made only once the values have proved fit.
    Id made;
    const auto make = [&] {
        if (exists) check(H5Adelete(object, name.c_str()));
        made = new_attribute(object, name, type, space_of(attribute.shape));
    };
    write_packed(map, attribute.shape.num_elements(), references, attribute.values, [&](const void* items) {
        make();
        return H5Awrite(made, map.memory, items);
    });
    if (made < 0) make();
}

void remove_attribute(hid_t object, const std::string& name) {
    const std::string stored = stored_attribute_name(object, name);
    if (check(H5Aexists(object, stored.c_str())) > 0) check(H5Adelete(object, stored.c_str()));
}

void copy_attributes(hid_t from, hid_t to) {
    const AttributeNames found = read_attribute_names(from);
    if (found.error) throw found.error->about("an attribute cannot be kept");
    for (const std::string& shown_name : found.names) {
        const std::string name = stored_attribute_name(from, shown_name);
        const Id original(H5Aopen(from, name.c_str(), H5P_DEFAULT));
        const Id type(H5Tcopy(Id(H5Aget_type(original))));
        const Id space(H5Aget_space(original));
        LibraryBuffer items(type, check(H5Sget_simple_extent_npoints(space)));
        check(H5Aread(original, type, items.data()));
        const Id copy = new_attribute(to, name, type, space);
        check(H5Awrite(copy, type, items.data()));
    }
}

}  // namespace loupe::hdf5
