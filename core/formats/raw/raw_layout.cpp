#include "core/formats/raw/raw_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/formats/npy/descr.h"
#include "core/formats/text.h"

namespace loupe {
namespace {

constexpr std::array<std::pair<std::string_view, DType::Code>, 7> raw_dtype_aliases{{
    {"half", DType::Float16},
    {"single", DType::Float32},
    {"double", DType::Float64},
    {"fp16", DType::Float16},
    {"fp32", DType::Float32},
    {"fp64", DType::Float64},
    {"byte", DType::Int8},
}};

std::optional<DType> raw_dtype_named(std::string_view name) {
    for (const auto& [alias, code] : raw_dtype_aliases) {
        if (name == alias) return code;
    }
    // NumPy's "f16" is a long double, but whoever types it means what the window calls so.
    for (const DType dtype : DType::numeric()) {
        if (name == dtype.name() || (name == dtype.short_name() && name.size() > 2)) return dtype;
    }
    if (const auto dtype = Descr::parse(name).dtype) return dtype;
    try {
        return DType::parse(name);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<std::int64_t> whole_raw_number(std::string_view text, int base = 10) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

void read_raw_dtype(std::string_view text, RawLayout& layout) {
    const std::string_view name = text.substr(text.find_first_of("<>=|") == 0 ? 1 : 0);
    if (name == "float" || name == "int" || name == "long") {
        throw_invalid(fmt::format("'{}' has one size in C and another in Python; add the bits, as in float32", name));
    }
    const auto dtype = raw_dtype_named(name);
    if (!dtype) throw_invalid(fmt::format("'{}' is no dtype; give one such as float32, bfloat16 or '>i2'", text));
    check_raw_dtype(*dtype);
    layout.dtype = *dtype;
    layout.is_big_endian = text.starts_with('>');
}

void read_raw_shape(std::string_view text, RawLayout& layout) {
    std::string sizes = lower_case(text);
    for (std::size_t at = 0; (at = sizes.find("×", at)) != std::string::npos;) sizes.replace(at, 2, ",");
    Dims dims;
    constexpr std::string_view between = "()[], x";
    for (std::size_t at = 0; (at = sizes.find_first_not_of(between, at)) != std::string::npos;) {
        const std::size_t end = std::min(sizes.find_first_of(between, at), sizes.size());
        const auto size = whole_raw_number(std::string_view(sizes).substr(at, end - at));
        if (!size || *size < -1) throw_invalid(fmt::format("'{}' is no shape; give sizes such as 3,4 or 3,-1", text));
        dims.push_back(*size);
        at = end;
    }
    if (dims.empty() && text != "()") throw_invalid("the shape is empty; give sizes such as 3,4, or () for a scalar");
    if (std::ranges::count(dims, -1) > 1) throw_invalid("only one size may be -1");
    layout.shape = std::move(dims);
}

void read_raw_offset(std::string_view text, RawLayout& layout) {
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    const auto offset_bytes = is_hex ? whole_raw_number(text.substr(2), 16) : whole_raw_number(text);
    if (!offset_bytes || *offset_bytes < 0)
        throw_invalid(fmt::format("'{}' is no number of bytes, such as 128 or 0x80", text));
    layout.offset_bytes = *offset_bytes;
}

void read_raw_order(std::string_view text, RawLayout& layout) {
    const std::string order = lower_case(text);
    if (order != "c" && order != "f") throw_invalid(fmt::format("the order is C or F, not '{}'", text));
    layout.is_fortran_order = order == "f";
}

void check_raw_dtype(DType dtype) {
    if (dtype.has_handles() || dtype.item_bytes() == 0 || dtype.kind() == DType::Kind::SubArray)
        throw_invalid("bare elements need a dtype of a fixed size, such as float32 or S8, not " + dtype.name());
    if (dtype.item_bits() < 8) throw_invalid("programs pack " + dtype.name() + " in several ways; read it as uint8");
}

Shape raw_shape(const RawLayout& layout, std::int64_t size_bytes) {
    check_raw_dtype(layout.dtype);
    if (layout.offset_bytes < 0 || layout.offset_bytes > size_bytes)
        throw_invalid(fmt::format("the offset {} is outside the file's {} bytes", layout.offset_bytes, size_bytes));
    const std::int64_t room_bytes = size_bytes - layout.offset_bytes;
    const std::string room = fmt::format("{} bytes{}", room_bytes, layout.offset_bytes > 0 ? " after the offset" : "");
    Dims dims = layout.shape.value_or(Dims{-1});
    const auto open_size = std::ranges::find(dims, -1);
    if (open_size != dims.end()) *open_size = 1;
    const std::int64_t part_bytes = checked_multiply(Shape(dims).num_elements(), layout.dtype.item_bytes());
    if (open_size == dims.end()) {
        if (part_bytes <= room_bytes) return dims;
        throw_invalid(fmt::format("{} {} takes {} bytes, but the file has {}", layout.dtype.name(),
                                  Shape(dims).to_string(), part_bytes, room));
    }
    if (part_bytes == 0) throw_invalid("a size of -1 cannot be worked out beside one of 0");
    if (room_bytes % part_bytes != 0) {
        throw_invalid(
            fmt::format("the file's {} are no multiple of {}: {} are left over; give another dtype or offset, "
                        "or the whole shape",
                        room, part_bytes, room_bytes % part_bytes));
    }
    *open_size = room_bytes / part_bytes;
    return dims;
}

}  // namespace loupe
