#include <bit>

#include "core/formats/hdf5/library/types.h"
#include "core/tensor/scalar.h"

namespace loupe::hdf5 {
namespace {

Id new_integer(DType dtype) {
    Id type(H5Tcopy(dtype.kind() == DType::Kind::Signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
    check(H5Tset_size(type, static_cast<std::size_t>(dtype.item_bytes())));
    return type;
}

Id new_float(DType dtype) {
    if (dtype == DType::Float64) return Id(H5Tcopy(H5T_NATIVE_DOUBLE));
    if (dtype == DType::LongDouble) return Id(H5Tcopy(H5T_NATIVE_LDOUBLE));
    Id type(H5Tcopy(H5T_NATIVE_FLOAT));
    if (const auto format = dtype.small_float_format()) {
        const auto mantissa_bits = static_cast<std::size_t>(format->mantissa_bits);
        const auto exponent_bits = static_cast<std::size_t>(format->exponent_bits);
        check(H5Tset_fields(type, exponent_bits + mantissa_bits, mantissa_bits, exponent_bits, 0, mantissa_bits));
        check(H5Tset_size(type, static_cast<std::size_t>(dtype.item_bytes())));
        check(H5Tset_ebias(type, static_cast<std::size_t>(format->bias)));
    }
    return type;
}

Id new_enum(DType integer, const std::vector<DType::Member>& members) {
    Id type(H5Tenum_create(new_integer(integer)));
    for (const DType::Member& member : members) {
        const Scalar value = integer == DType::UInt64 ? Scalar(static_cast<std::uint64_t>(member.value))
                                                      : Scalar(member.value).cast(integer);
        check(H5Tenum_insert(type, member.name.c_str(), value.bytes().data()));
    }
    return type;
}

Id new_string(DType dtype, TextForm form) {
    if (dtype == DType::String && form == TextForm::Reference) return Id(H5Tcopy(H5T_STD_REF_OBJ));
    Id type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, dtype.is_variable() ? H5T_VARIABLE : static_cast<std::size_t>(dtype.item_bytes())));
    if (dtype == DType::String) check(H5Tset_cset(type, H5T_CSET_UTF8));
    if (!dtype.is_variable()) check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    return type;
}

Id new_opaque(DType dtype) {
    Id type(H5Tcreate(H5T_OPAQUE, static_cast<std::size_t>(dtype.item_bytes())));
    const std::string order = std::endian::native == std::endian::little ? "<" : ">";
    if (dtype.kind() != DType::Kind::Raw) check(H5Tset_tag(type, ("NUMPY:" + order + dtype.short_name()).c_str()));
    return type;
}

Id new_record(DType dtype, TextForm form) {
    std::vector<Id> types;
    std::size_t packed_bytes = 0;
    for (const DType::Field& field : dtype.fields()) {
        packed_bytes += H5Tget_size(types.emplace_back(type_to_store(field.dtype, form)));
    }
    // Handles have other sizes in the library.
    const bool keeps_offsets = !dtype.has_handles();
    Id type(H5Tcreate(H5T_COMPOUND, keeps_offsets ? static_cast<std::size_t>(dtype.item_bytes()) : packed_bytes));
    std::size_t next_bytes = 0;
    for (std::size_t index = 0; index < types.size(); ++index) {
        const DType::Field& field = dtype.fields()[index];
        const std::size_t offset_bytes = keeps_offsets ? static_cast<std::size_t>(field.offset_bytes) : next_bytes;
        check(H5Tinsert(type, field.name.c_str(), offset_bytes, types[index]));
        next_bytes += H5Tget_size(types[index]);
    }
    return type;
}

}  // namespace

Id type_to_store(DType dtype, TextForm form) {
    using Kind = DType::Kind;
    switch (dtype.kind()) {
        case Kind::Bool: return new_enum(DType::Int8, {{"FALSE", 0}, {"TRUE", 1}});
        case Kind::Signed:
        case Kind::Unsigned: return new_integer(dtype);
        case Kind::Float: return new_float(dtype);
        case Kind::Complex:
            return new_record(DType::record({{"r", dtype.component()}, {"i", dtype.component()}}), form);
        case Kind::Enum: return new_enum(dtype.underlying(), dtype.members());
        case Kind::Text:
        case Kind::Bytes: return new_string(dtype, form);
        case Kind::Record: return new_record(dtype, form);
        case Kind::Ragged: return Id(H5Tvlen_create(type_to_store(dtype.element(), form)));
        case Kind::SubArray: {
            const std::vector<hsize_t> dims(dtype.subarray_shape().begin(), dtype.subarray_shape().end());
            const Id element = type_to_store(dtype.element(), form);
            return Id(H5Tarray_create2(element, static_cast<unsigned>(dims.size()), dims.data()));
        }
        default: return new_opaque(dtype);
    }
}

}  // namespace loupe::hdf5
