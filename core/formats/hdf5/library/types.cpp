#include "core/formats/hdf5/library/types.h"

#include <algorithm>
#include <bit>

#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

using Form = TypeMap::Form;

constexpr int deepest_type = 30;
constexpr std::size_t largest_item_bytes = 256 << 20;
/// An array with more is left to the library.
constexpr std::int64_t most_fixups = 4096;

TypeMap map_nested(hid_t type, int depth);

TypeMap map_handle(Form form, DType dtype, Id memory) {
    const std::size_t size = H5Tget_size(memory);
    return {form, dtype, std::move(memory), size};
}

TypeMap map_string(hid_t type) {
    if (check(H5Tis_variable_str(type)) > 0) {
        return map_handle(Form::Text, H5Tget_cset(type) == H5T_CSET_UTF8 ? DType::String : DType::Blob,
                          Id(H5Tcopy(type)));
    }
    const auto size = static_cast<std::int64_t>(H5Tget_size(type));
    TypeMap map = map_stored(type, DType::bytes(size));
    const H5T_str_t padding = H5Tget_strpad(type);
    if (padding == H5T_STR_SPACEPAD) map.fixups = {{Fixup::Kind::TrimSpaces, 0, size}};
    if (padding == H5T_STR_NULLTERM && size > 1) map.fixups = {{Fixup::Kind::CutAtNul, 0, size}};
    return map;
}

/// h5py stores what HDF5 lacks as opaque bytes, with NumPy's dtype in the tag: "NUMPY:<M8[s]".
TypeMap map_opaque(hid_t type) {
    char* const stored_tag = H5Tget_tag(type);
    const std::string tag = stored_tag != nullptr ? stored_tag : "";
    H5free_memory(stored_tag);
    TypeMap map = map_stored(type, DType::raw(static_cast<std::int64_t>(H5Tget_size(type))));
    if (tag.starts_with("NUMPY:|S")) map.dtype = DType::bytes(map.dtype.item_bytes());
    if (!tag.starts_with("NUMPY:<") && !tag.starts_with("NUMPY:>")) return map;
    std::string name = tag.substr(7);
    if (name.starts_with("M8") || name.starts_with("m8"))
        name.replace(0, 2, name[0] == 'M' ? "datetime64" : "timedelta64");
    try {
        const DType dtype = DType::parse(name);
        const std::int64_t word_bytes = name.starts_with('U') ? 4 : dtype.underlying() == DType::Int64 ? 8 : 0;
        if (word_bytes == 0 || dtype.item_bytes() != map.dtype.item_bytes()) return map;
        map.dtype = dtype;
        if ((tag[6] == '>') != (std::endian::native == std::endian::big)) {
            map.fixups = {{Fixup::Kind::Swap, 0, word_bytes, dtype.item_bytes() / word_bytes}};
        }
        return map;
    } catch (const Error&) {
        return map;
    }
}

TypeMap map_reference(hid_t type) {
    if (check(H5Tequal(type, H5T_STD_REF_OBJ)) > 0) {
        return map_handle(Form::Reference, DType::String, Id(H5Tcopy(H5T_STD_REF_OBJ)));
    }
    if (check(H5Tequal(type, H5T_STD_REF_DSETREG)) > 0) {
        return map_handle(Form::RegionReference, DType::String, Id(H5Tcopy(H5T_STD_REF_DSETREG)));
    }
    // The library would follow the newer kind into other files.
    throw Error(ErrorKind::NotImplemented, "reference");
}

TypeMap holding(TypeMap whole, TypeMap part) {
    whole.warning = part.warning;
    whole.parts.push_back(std::move(part));
    return whole;
}

TypeMap map_list(hid_t type, int depth) {
    TypeMap element = map_nested(Id(H5Tget_super(type)), depth);
    TypeMap list = map_handle(Form::List, DType::ragged(element.dtype), Id(H5Tvlen_create(element.memory)));
    return holding(std::move(list), std::move(element));
}

TypeMap map_array(hid_t type, int depth) {
    std::vector<hsize_t> dims(static_cast<std::size_t>(check(H5Tget_array_ndims(type))));
    check(H5Tget_array_dims2(type, dims.data()));
    TypeMap element = map_nested(Id(H5Tget_super(type)), depth);
    const std::int64_t count = Shape(dims).num_elements();
    const DType dtype = DType::subarray(element.dtype, Shape(dims));
    const std::int64_t element_bytes = element.dtype.item_bytes();
    const bool is_one_run =
        element.fixups.size() == 1 && element.fixups[0].size_bytes * element.fixups[0].count == element_bytes;
    if (element.form != Form::Stored || (!is_one_run && count * std::ssize(element.fixups) > most_fixups)) {
        Id memory(H5Tarray_create2(element.memory, static_cast<unsigned>(dims.size()), dims.data()));
        return holding(map_handle(Form::Array, dtype, std::move(memory)), std::move(element));
    }
    TypeMap array = map_stored(type, dtype);
    for (const Fixup& fixup : element.fixups) {
        for (std::int64_t index = 0; index < (is_one_run ? 1 : count); ++index) {
            array.fixups.push_back({fixup.kind, fixup.offset_bytes + index * element_bytes, fixup.size_bytes,
                                    is_one_run ? fixup.count * count : fixup.count});
        }
    }
    return holding(std::move(array), std::move(element));
}

std::optional<TypeMap> map_complex(hid_t type, const TypeMap& half) {
    for (const DType dtype : {DType::Complex64, DType::Complex128, DType::ComplexLongDouble}) {
        if (half.form != Form::Stored || half.dtype != dtype.component()) continue;
        if (H5Tget_size(type) != 2 * half.file_bytes) break;
        TypeMap map = map_stored(type, dtype);
        if (!half.fixups.empty()) map.fixups = {{Fixup::Kind::Swap, 0, half.dtype.item_bytes(), 2}};
        return map;
    }
    return std::nullopt;
}

struct CompoundMember {
    std::string name;
    TypeMap map;
};

TypeMap map_stored_record(hid_t type, const std::vector<CompoundMember>& members) {
    if (members.size() == 2 && members[0].name == "r" && members[1].name == "i") {
        const TypeMap& real = members[0].map;
        const TypeMap& imaginary = members[1].map;
        const bool is_pair = check(H5Tequal(real.memory, imaginary.memory)) > 0 && real.offset_bytes == 0 &&
                             imaginary.offset_bytes == real.file_bytes;
        if (auto complex = is_pair ? map_complex(type, real) : std::nullopt) return *std::move(complex);
    }
    std::vector<DType::Field> fields;
    std::vector<Fixup> fixups;
    for (const auto& [name, map] : members) {
        const auto offset_bytes = static_cast<std::int64_t>(map.offset_bytes);
        fields.push_back({escaped(name), map.dtype, offset_bytes});
        for (const Fixup& fixup : map.fixups) fixups.emplace_back(fixup).offset_bytes += offset_bytes;
    }
    TypeMap record = map_stored(type, DType::record(std::move(fields), static_cast<std::int64_t>(H5Tget_size(type))));
    record.fixups = std::move(fixups);
    return record;
}

TypeMap map_converted_record(std::vector<CompoundMember>& members) {
    // Converting puts the dataset's own members in this order, and the dtype must not depend on what was read before.
    std::ranges::sort(members, {}, [](const CompoundMember& member) { return member.map.offset_bytes; });
    std::vector<DType::Field> fields;
    std::size_t size = 0;
    for (auto& [name, map] : members) {
        fields.push_back({escaped(name), map.dtype});
        map.offset_bytes = size;
        size += (map.memory_bytes + alignof(void*) - 1) / alignof(void*) * alignof(void*);
    }
    TypeMap record = map_handle(Form::Record, DType::record(std::move(fields)), Id(H5Tcreate(H5T_COMPOUND, size)));
    for (auto& [name, map] : members) {
        check(H5Tinsert(record.memory, name.c_str(), map.offset_bytes, map.memory));
        record.parts.push_back(std::move(map));
    }
    return record;
}

TypeMap map_record(hid_t type, int depth) {
    std::vector<CompoundMember> members;
    std::string warning;
    const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type)));
    for (unsigned index = 0; index < count; ++index) {
        TypeMap map = map_nested(Id(H5Tget_member_type(type, index)), depth);
        map.offset_bytes = H5Tget_member_offset(type, index);
        if (warning.empty()) warning = map.warning;
        members.push_back({member_name(type, index), std::move(map)});
    }
    const auto is_stored = [](const CompoundMember& member) { return member.map.form == Form::Stored; };
    TypeMap record =
        std::ranges::all_of(members, is_stored) ? map_stored_record(type, members) : map_converted_record(members);
    record.warning = std::move(warning);
    return record;
}

TypeMap map_class(hid_t type, int depth) {
    switch (check(H5Tget_class(type))) {
        case H5T_INTEGER:
        case H5T_BITFIELD:
        case H5T_TIME:
        case H5T_FLOAT:
        case H5T_ENUM: return map_number(type);
        case H5T_STRING: return map_string(type);
        case H5T_OPAQUE: return map_opaque(type);
        case H5T_REFERENCE: return map_reference(type);
        case H5T_VLEN: return map_list(type, depth);
        case H5T_ARRAY: return map_array(type, depth);
        case H5T_COMPOUND: return map_record(type, depth);
#if H5_VERSION_GE(2, 0, 0)
        case H5T_COMPLEX:
            if (auto complex = map_complex(type, map_nested(Id(H5Tget_super(type)), depth))) return *std::move(complex);
            throw Error(ErrorKind::NotImplemented, "complex" + std::to_string(8 * H5Tget_size(type)));
#endif
        default: throw Error(ErrorKind::NotImplemented, "unknown");
    }
}

TypeMap map_nested(hid_t type, int depth) {
    if (depth > deepest_type) throw Error(ErrorKind::BadFile, "its element type is nested more than 30 deep");
    if (H5Tget_size(type) > largest_item_bytes) throw Error(ErrorKind::BadFile, "an element takes more than 256 MiB");
    TypeMap map = map_class(type, depth + 1);
    map.file_bytes = H5Tget_size(type);
    if (map.form == Form::Stored && std::cmp_not_equal(map.file_bytes, map.dtype.item_bytes())) {
        throw Error(ErrorKind::BadFile, "its element type is damaged");
    }
    return map;
}

bool has_form(const TypeMap& map, Form form) {
    return map.form == form ||
           std::ranges::any_of(map.parts, [&](const TypeMap& part) { return has_form(part, form); });
}

}  // namespace

TypeMap map_stored(hid_t file_type, DType dtype) {
    const std::size_t size = H5Tget_size(file_type);
    return {.dtype = dtype, .memory = Id(H5Tcopy(file_type)), .memory_bytes = size, .file_bytes = size};
}

TypeMap map_type(hid_t file_type) {
    try {
        return map_nested(file_type, 0);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument) throw;
        throw Error(ErrorKind::BadFile, std::string("its element type is damaged: ") + error.what());
    }
}

Elements elements_of(hid_t file_type, const std::optional<Shape>& shape) {
    Elements elements{.shape = shape};
    try {
        elements.map = map_type(file_type);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotImplemented) throw;
        elements.type.name = error.what();
        return elements;
    }
    const TypeMap* item = &*elements.map;
    if (item->dtype.kind() == DType::Kind::SubArray && shape &&
        shape->ndim() + item->dtype.subarray_shape().ndim() <= max_rank) {
        elements.shape = with_item_axes(*shape, *item);
        elements.item_axes = item->dtype.subarray_shape().ndim();
        while (item->dtype.kind() == DType::Kind::SubArray) item = &item->parts.front();
    }
    elements.type = {.name = item->dtype.name(),
                     .dtype = item->dtype,
                     .fixups = item->fixups,
                     .needs_library = item->form != Form::Stored,
                     .is_converted = has_form(*item, Form::Converted),
                     .has_references = has_form(*item, Form::Reference),
                     .has_region_references = has_form(*item, Form::RegionReference),
                     .warning = item->warning};
    return elements;
}

Shape with_item_axes(const Shape& shape, const TypeMap& map) {
    Dims dims = shape.dims();
    for (const std::int64_t size : map.dtype.subarray_shape()) dims.push_back(size);
    return dims;
}

std::optional<Shape> shape_of(hid_t space) {
    if (check(H5Sget_simple_extent_type(space)) == H5S_NULL) return std::nullopt;
    std::vector<hsize_t> dims(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space))));
    check(H5Sget_simple_extent_dims(space, dims.data(), nullptr));
    try {
        return Shape(dims);
    } catch (const Error&) {
        throw Error(ErrorKind::BadFile, "its shape has more than 2^63 elements");
    }
}

Id space_of(const Shape& shape) {
    const std::vector<hsize_t> dims(shape.begin(), shape.end());
    return Id(H5Screate_simple(shape.ndim(), dims.data(), nullptr));
}

std::string member_name(hid_t type, unsigned index) {
    char* const found = H5Tget_member_name(type, index);
    std::string name = found != nullptr ? found : "";
    H5free_memory(found);
    return name;
}

}  // namespace loupe::hdf5
