#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "core/formats/hdf5/library/types.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

/// For a type of the dtype's size.
TypeMap stored_number(hid_t type, DType dtype) {
    TypeMap map = map_stored(type, dtype);
    const std::endian order = H5Tget_order(type) == H5T_ORDER_BE ? std::endian::big : std::endian::little;
    if (order != std::endian::native && dtype.item_bytes() > 1)
        map.fixups = {{Fixup::Kind::Swap, 0, dtype.item_bytes()}};
    return map;
}

TypeMap converted_number(hid_t type, DType dtype) {
    return {.form = TypeMap::Form::Converted,
            .dtype = dtype,
            .memory = type_to_store(dtype),
            .memory_bytes = static_cast<std::size_t>(dtype.item_bytes()),
            .file_bytes = H5Tget_size(type)};
}

TypeMap number_as_bytes(hid_t type, const std::string& name) {
    TypeMap map = map_stored(type, DType::raw(static_cast<std::int64_t>(H5Tget_size(type))));
    map.warning = name + " values are shown as their bytes";
    return map;
}

bool has_bits_of(hid_t type, DType dtype) {
    const H5T_order_t order = H5Tget_order(type);
    return std::cmp_equal(H5Tget_size(type), dtype.item_bytes()) &&
           std::cmp_equal(H5Tget_precision(type), dtype.item_bits()) && H5Tget_offset(type) == 0 &&
           (order == H5T_ORDER_LE || order == H5T_ORDER_BE);
}

/// The library trusts these numbers when it converts.
void check_bits(hid_t type, std::size_t end_bit) {
    if (end_bit > 8 * H5Tget_size(type)) throw Error(ErrorKind::BadFile, "its element type is damaged");
}

TypeMap map_integer(hid_t type, bool is_signed) {
    check_bits(type, H5Tget_precision(type) + static_cast<std::size_t>(check(H5Tget_offset(type))));
    const std::string name = fmt::format("{}int{}", is_signed ? "" : "u", 8 * std::bit_ceil(H5Tget_size(type)));
    const auto dtype = DType::from_name(name);
    if (!dtype) return number_as_bytes(type, name);
    if (H5Tget_class(type) == H5T_INTEGER) {
        return has_bits_of(type, *dtype) ? stored_number(type, *dtype) : converted_number(type, *dtype);
    }
    // The library converts neither bit fields nor times to integers.
    const bool fills_dtype = std::cmp_equal(H5Tget_size(type), dtype->item_bytes());
    return fills_dtype ? stored_number(type, *dtype) : number_as_bytes(type, "bit field");
}

struct FloatFields {
    explicit FloatFields(hid_t type) : bias(static_cast<std::int64_t>(H5Tget_ebias(type))) {
        std::size_t sign_at = 0;
        std::size_t exponent_at = 0;
        std::size_t mantissa_at = 0;
        check(H5Tget_fields(type, &sign_at, &exponent_at, &exponent_bits, &mantissa_at, &mantissa_bits));
        check_bits(type, std::max({sign_at + 1, exponent_at + exponent_bits, mantissa_at + mantissa_bits}));
        is_packed = mantissa_at == 0 && exponent_at == mantissa_bits && sign_at == exponent_at + exponent_bits &&
                    H5Tget_norm(type) == H5T_NORM_IMPLIED;
    }

    bool are(const FloatFormat& format) const {
        return is_packed && std::cmp_equal(exponent_bits, format.exponent_bits) &&
               std::cmp_equal(mantissa_bits, format.mantissa_bits) && bias == format.bias;
    }

    std::size_t exponent_bits = 0;
    std::size_t mantissa_bits = 0;
    std::int64_t bias;
    bool is_packed = false;
};

TypeMap map_float(hid_t type) {
    const FloatFields fields(type);
    if (fields.are({8, 23, 127}) || fields.are({11, 52, 1023})) {
        const DType dtype = fields.bias == 127 ? DType::Float32 : DType::Float64;
        return has_bits_of(type, dtype) ? stored_number(type, dtype) : converted_number(type, dtype);
    }
    // A file cannot say which values are special. Of the two E4M3 kinds, the finite one is the one in use.
    for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float8E3M4, DType::Float8E4M3Fn,
                              DType::Float8E4M3Fnuz, DType::Float8E4M3B11Fnuz, DType::Float8E5M2, DType::Float8E5M2Fnuz,
                              DType::Float6E2M3Fn, DType::Float6E3M2Fn, DType::Float4E2M1Fn}) {
        const auto format = dtype.small_float_format();
        if (format && fields.are(*format) && has_bits_of(type, dtype)) return stored_number(type, dtype);
    }
    const std::string name = fmt::format("float{}", H5Tget_precision(type));
    // The library would give the narrowest floats an Inf and NaNs that they do not have.
    if (H5Tget_size(type) == 1 || fields.exponent_bits == 0 || fields.exponent_bits > 15) {
        return number_as_bytes(type, name);
    }
    if (fields.exponent_bits <= 11 && fields.mantissa_bits <= 52 && fields.bias <= 1023 &&
        (std::int64_t{1} << fields.exponent_bits) - fields.bias <= 1025) {
        return converted_number(type, DType::Float64);
    }
    const Id own_order(H5Tcopy(type));
    check(H5Tset_order(own_order, H5Tget_order(H5T_NATIVE_LDOUBLE)));
    if (check(H5Tequal(own_order, H5T_NATIVE_LDOUBLE)) > 0) return stored_number(type, DType::LongDouble);
    TypeMap map = converted_number(type, DType::LongDouble);
    constexpr int digits = std::numeric_limits<long double>::digits;
    if (fields.mantissa_bits > digits) map.warning = fmt::format("{} values are rounded to {} bits", name, digits);
    return map;
}

TypeMap map_enum(hid_t type) {
    const Id base(H5Tget_super(type));
    if (H5Tget_class(base) != H5T_INTEGER || H5Tget_size(base) != H5Tget_size(type)) {
        throw Error(ErrorKind::BadFile, "its element type is damaged");
    }
    const bool is_signed = H5Tget_sign(base) == H5T_SGN_2;
    TypeMap map = map_integer(base, is_signed);
    if (map.form == TypeMap::Form::Stored) map.memory = Id(H5Tcopy(type));
    if (!map.dtype.is_integer()) return map;

    const auto count = static_cast<std::size_t>(check(H5Tget_nmembers(type)));
    std::vector<std::int64_t> values(count + 1);
    for (std::size_t index = 0; index < count; ++index) {
        std::byte* const place = reinterpret_cast<std::byte*>(values.data()) + index * map.file_bytes;
        check(H5Tget_member_value(type, static_cast<unsigned>(index), place));
    }
    const hid_t wide = is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
    check(H5Tconvert(base, wide, count, values.data(), nullptr, H5P_DEFAULT));
    std::vector<DType::Member> members;
    for (unsigned index = 0; index < count; ++index)
        members.push_back({escaped(member_name(type, index)), values[index]});
    // The library reorders them as it works.
    std::ranges::sort(members, {}, [](const DType::Member& member) { return std::tie(member.value, member.name); });

    const bool is_h5py_bool = map.form == TypeMap::Form::Stored && map.file_bytes == 1 && count == 2 &&
                              members[0].name == "FALSE" && members[0].value == 0 && members[1].name == "TRUE" &&
                              members[1].value == 1;
    map.dtype = is_h5py_bool ? DType::Bool : DType::enumeration(map.dtype, std::move(members));
    return map;
}

}  // namespace

TypeMap map_number(hid_t file_type) {
    switch (H5Tget_class(file_type)) {
        case H5T_FLOAT: return map_float(file_type);
        case H5T_ENUM: return map_enum(file_type);
        case H5T_BITFIELD: return map_integer(file_type, false);
        case H5T_TIME: return map_integer(file_type, true);
        default: return map_integer(file_type, H5Tget_sign(file_type) == H5T_SGN_2);
    }
}

}  // namespace loupe::hdf5
