#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/formats/zarr/data_type.h"
#include "core/message/base64.h"
#include "core/tensor/tensor.h"

namespace loupe::zarr {
namespace {

using FillKind = DType::Kind;

std::string bytes_text(const Scalar& value) {
    return {reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size()};
}

Scalar scalar_of_bytes(DType dtype, const std::string& bytes) {
    return Scalar::from_bytes(dtype, reinterpret_cast<const std::byte*>(bytes.data()));
}

/// "0x7fc00000"
Scalar float_of_bits(const Json& fill, DType dtype) {
    std::uint64_t bits = 0;
    const char* const end = fill.text.data() + fill.text.size();
    const bool has_size = dtype.item_bytes() <= 8 && std::ssize(fill.text) == 2 + 2 * dtype.item_bytes();
    if (!has_size || std::from_chars(fill.text.data() + 2, end, bits, 16).ptr != end)
        fill.refuse("the bits of a " + dtype.name());
    const auto* bytes = reinterpret_cast<const std::byte*>(&bits);
    return Scalar::from_bytes(dtype, bytes + (std::endian::native == std::endian::big ? 8 - dtype.item_bytes() : 0));
}

/// It goes through a double and may overflow, as it does in Python.
Scalar float_fill(const Json& fill, DType dtype) {
    if (fill.kind == Json::Kind::Text && fill.text.starts_with("0x")) return float_of_bits(fill, dtype);
    if (fill.text.empty()) fill.refuse("a fill value of " + dtype.name());
    const double value = Json{Json::Kind::Number, fill.text}.as_double();
    Tensor result = Tensor::zeros({}, dtype);
    ConstTensorView(&value, Shape{}, DType::Float64).copy_to(result.view());
    return result.view().at({});
}

Scalar complex_fill(const Json& fill, DType dtype) {
    const bool is_pair = fill.kind == Json::Kind::List && fill.items.size() == 2;
    const Scalar real = float_fill(is_pair ? fill.items[0] : fill, dtype.component());
    const Scalar imaginary = float_fill(is_pair ? fill.items[1] : Json::of_integer(0), dtype.component());
    return scalar_of_bytes(dtype, bytes_text(real) + bytes_text(imaginary));
}

Scalar integer_fill(const Json& fill, DType dtype) {
    if (fill.kind == Json::Kind::Bool) return Scalar(fill.text == "true").cast(dtype);
    if (fill.text == "NaT" && dtype.underlying() != dtype) return Scalar(INT64_MIN).cast(dtype);
    return (fill.is_whole() ? Scalar::parse(fill.text, dtype.underlying()) : Scalar(fill.as_integer())).cast(dtype);
}

/// In base64, or as a list of numbers.
Scalar bytes_fill(const Json& fill, const DataType& type) {
    std::string bytes;
    if (fill.kind == Json::Kind::List) {
        for (const std::int64_t byte : fill.as_integers()) bytes += static_cast<char>(byte);
    } else {
        bytes = from_base64(fill.as_text()).value_or(fill.text);
    }
    if (type.dtype.is_variable()) return Scalar::from_text(bytes, type.dtype);
    if (std::ssize(bytes) > type.dtype.item_bytes()) fill.refuse("a fill value that fits an element");
    bytes.resize(static_cast<std::size_t>(type.dtype.item_bytes()));
    if (type.swap) type.swap(std::as_writable_bytes(std::span(bytes)));
    return scalar_of_bytes(type.dtype, bytes);
}

Json describe_float(const Scalar& value, int version) {
    const auto number = value.to<double>();
    if (std::isfinite(number)) return {Json::Kind::Number, Scalar(number).to_string()};
    if (std::isinf(number)) return Json::of_text(number > 0 ? "Infinity" : "-Infinity");
    Json usual = Json::of_text("NaN");
    if (version == 2 || float_fill(usual, value.dtype()) == value) return usual;
    std::string digits;
    for (const std::byte byte : value.bytes()) {
        constexpr std::string_view hex = "0123456789abcdef";
        const auto bits = std::to_integer<std::size_t>(byte);
        digits.insert(std::endian::native == std::endian::little ? 0 : digits.size(), {hex[bits / 16], hex[bits % 16]});
    }
    return Json::of_text("0x" + digits);
}

}  // namespace

Scalar fill_value_of(const Json& fill, const DataType& type) {
    const DType dtype = type.dtype;
    const bool is_number = dtype.underlying().is_numeric();
    // Old versions of zarr-python wrote 0 for every dtype.
    if (fill.is_null() || (!is_number && fill.kind == Json::Kind::Number))
        return Tensor::zeros({}, dtype).view().at({});
    if (dtype.kind() == FillKind::Float) return float_fill(fill, dtype);
    if (dtype.kind() == FillKind::Complex) return complex_fill(fill, dtype);
    if (dtype == DType::Bool) return fill.kind == Json::Kind::Bool ? fill.text == "true" : fill.as_integer() != 0;
    try {
        if (is_number) return integer_fill(fill, dtype);
        if (dtype.kind() == FillKind::Text) return Scalar::from_text(fill.as_text(), dtype);
    } catch (const Error& error) {
        throw error.about("its fill value");
    }
    if (dtype.kind() != FillKind::Record || fill.kind != Json::Kind::Object) return bytes_fill(fill, type);
    std::vector<Scalar> fields;
    for (const DType::Field& field : dtype.fields()) {
        fields.push_back(
            fill_value_of(fill[field.name], {field.dtype, byte_swap_of(field.dtype, std::endian::little)}));
    }
    return Scalar::from_items(dtype, fields);
}

Json describe_fill_value(const Scalar& value, int version) {
    const DType dtype = value.dtype();
    switch (dtype.kind()) {
        case FillKind::Bool: return Json::of_bool(value.to<bool>());
        case FillKind::Float: return describe_float(value, version);
        case FillKind::Complex: {
            const DType half = dtype.component();
            const auto part = [&](int i) {
                return describe_float(Scalar::from_bytes(half, value.bytes().data() + i * half.item_bytes()), version);
            };
            return Json::of_list({part(0), part(1)});
        }
        case FillKind::Unsigned: return {Json::Kind::Number, std::to_string(value.to<std::uint64_t>())};
        case FillKind::Text: return Json::of_text(value.text());
        case FillKind::Bytes: return Json::of_text(to_base64(value.text()));
        case FillKind::Raw: return Json::of_text(to_base64(bytes_text(value)));
        case FillKind::Record: break;
        default: return Json::of_integer(value.to<std::int64_t>());
    }
    if (version == 2) return Json::of_text(to_base64(bytes_text(value)));
    Json fields = Json::of_object();
    for (const DType::Field& field : dtype.fields())
        fields.append(field.name, describe_fill_value(value.field(field.name), version));
    return fields;
}

}  // namespace loupe::zarr
