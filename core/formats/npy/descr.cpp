#include "core/formats/npy/descr.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/formats/text.h"
#include "core/tensor/literal.h"
#include "core/tensor/time_text.h"

namespace loupe {
namespace {

using LiteralKind = PythonLiteral::Kind;

struct Spelling {
    std::string_view code;
    /// NumPy's one-letter forms, which it reads but does not write.
    std::string_view letters;
    DType::Code dtype;
};

constexpr std::array spellings{
    Spelling{"b1", "?", DType::Bool},      Spelling{"i1", "b", DType::Int8},
    Spelling{"i2", "h", DType::Int16},     Spelling{"i4", "i", DType::Int32},
    Spelling{"i8", "qlp", DType::Int64},   Spelling{"u1", "B", DType::UInt8},
    Spelling{"u2", "H", DType::UInt16},    Spelling{"u4", "I", DType::UInt32},
    Spelling{"u8", "QLP", DType::UInt64},  Spelling{"f2", "e", DType::Float16},
    Spelling{"f4", "f", DType::Float32},   Spelling{"f8", "d", DType::Float64},
    Spelling{"c8", "F", DType::Complex64}, Spelling{"c16", "D", DType::Complex128},
};

std::string long_double_code(DType dtype) {
    return fmt::format("{}{}", dtype == DType::LongDouble ? 'f' : 'c', dtype.item_bytes());
}

/// The 5 of "U5".
std::optional<std::int64_t> count_in_code(std::string_view code) {
    std::int32_t count = 0;
    if (code.empty()) return std::nullopt;
    const auto [end, error] = std::from_chars(code.data() + 1, code.data() + code.size(), count);
    if (error != std::errc{} || end != code.data() + code.size() || count < 0) return std::nullopt;
    return count;
}

/// Throws InvalidArgument for a size or unit that makes no dtype.
std::optional<DType> dtype_of_code(std::string_view code) {
    for (const Spelling& one : spellings) {
        if (code == one.code || (code.size() == 1 && one.letters.find(code) != std::string_view::npos))
            return one.dtype;
    }
    // ml_dtypes saves this type under a code that NumPy itself cannot load.
    if (code == "f1") return DType::Float8E5M2;
    if (code == "g" || code == long_double_code(DType::LongDouble)) return DType::LongDouble;
    if (code == "G" || code == long_double_code(DType::ComplexLongDouble)) return DType::ComplexLongDouble;
    if (code.starts_with("M8")) return DType::datetime(parse_unit_suffix(code.substr(2)));
    if (code.starts_with("m8")) return DType::timedelta(parse_unit_suffix(code.substr(2)));
    if (code.starts_with("datetime64") || code.starts_with("timedelta64")) return DType::parse(code);
    if (const auto count = count_in_code(code); count > 0) {
        if (code[0] == 'U') return DType::text(*count);
        if (code[0] == 'S' || code[0] == 'a') return DType::bytes(*count);
        if (code[0] == 'V') return DType::raw(*count);
    }
    return DType::from_name(code);
}

void settle_descr(Descr& descr, DType dtype) {
    descr.dtype = dtype;
    descr.name = dtype.name();
    descr.item_bytes = dtype.item_bytes();
}

void mark_as_empty(Descr& descr) {
    descr.dtype.reset();
    descr.item_bytes = 0;
    descr.obstacle = "its elements have no bytes, so it holds no values";
}

void describe_unknown_code(Descr& descr, std::string_view code) {
    const auto count = count_in_code(code);
    descr.name = abbreviated(code, 32);
    if (code.starts_with('O') || code == "object") {
        descr.name = "object";
        descr.has_objects = true;
        descr.obstacle = "the array holds pickled Python objects, which are never run";
    } else if (count == 0) {
        mark_as_empty(descr);
    } else if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
        descr.name = fmt::format("{}{}", code[0] == 'f' ? "float" : "complex", 8 * *count);
        descr.item_bytes = count;
        descr.obstacle = fmt::format("the dtype {} is the long double of another kind of machine", descr.name);
    } else {
        descr.obstacle = fmt::format("the dtype {} is not supported", descr.name);
    }
}

std::vector<DType> guesses_for(DType dtype) {
    if (dtype == DType::raw(2)) return {DType::BFloat16};
    if (dtype != DType::raw(1)) return {};
    return {DType::Float8E4M3Fn, DType::Float8E4M3Fnuz, DType::Float8E5M2Fnuz, DType::Float8E8M0Fnu, DType::Float8E4M3,
            DType::Float8E3M4,   DType::Float4E2M1Fn,   DType::Int4,           DType::UInt4};
}

bool is_tuple_or_list(const PythonLiteral& literal) {
    return literal.kind == LiteralKind::Tuple || literal.kind == LiteralKind::List;
}

[[noreturn]] void throw_no_descr() {
    throw Error(ErrorKind::BadFile, "'descr' is not a dtype");
}

Descr subarray_descr(Descr element, const PythonLiteral& sizes) {
    // Old versions of NumPy wrote a dtype's metadata in this place.
    if (sizes.kind == LiteralKind::Dict) return element;
    Dims dims;
    for (const PythonLiteral& size : is_tuple_or_list(sizes) ? std::span(sizes.items) : std::span(&sizes, 1)) {
        if (size.kind != LiteralKind::Integer || size.number < 0) throw_no_descr();
        dims.push_back(size.number);
    }
    const Shape shape(dims);
    if (shape.ndim() == 0) return element;
    Descr descr{.name = element.name, .obstacle = element.obstacle, .has_objects = element.has_objects};
    if (element.item_bytes) descr.item_bytes = checked_multiply(*element.item_bytes, shape.num_elements());
    if (descr.item_bytes == 0) {
        mark_as_empty(descr);
    } else if (element.dtype) {
        settle_descr(descr, DType::subarray(*element.dtype, shape));
        descr.swap.add(0, element.swap, *element.item_bytes, shape.num_elements());
    }
    return descr;
}

Descr record_descr(const std::vector<PythonLiteral>& items) {
    Descr descr{.name = "record", .item_bytes = 0};
    std::vector<DType::Field> fields;
    for (const PythonLiteral& item : items) {
        if (!is_tuple_or_list(item) || item.items.size() < 2 || item.items.size() > 3) throw_no_descr();
        const bool has_title = is_tuple_or_list(item.items[0]) && item.items[0].items.size() == 2;
        const PythonLiteral& label = has_title ? item.items[0].items[1] : item.items[0];
        if (label.kind != LiteralKind::Text) throw_no_descr();
        const std::string name = abbreviated(label.text, SIZE_MAX);
        if (has_title) descr.titles.emplace_back(name, item.items[0].items[0].text);
        Descr field = Descr::from(item.items[1]);
        const bool is_gap = name.empty() && field.dtype && field.dtype->kind() == DType::Kind::Raw;
        if (item.items.size() == 3) field = subarray_descr(std::move(field), item.items[2]);

        if (!field.dtype && field.item_bytes != 0 && !descr.has_objects) descr.obstacle = field.obstacle;
        descr.has_objects |= field.has_objects;
        if (!field.item_bytes) descr.item_bytes.reset();
        if (!descr.item_bytes) continue;
        if (field.dtype && !is_gap) {
            fields.push_back({name, *field.dtype, *descr.item_bytes});
            descr.swap.add(*descr.item_bytes, field.swap, *field.item_bytes);
        }
        descr.item_bytes = checked_add(*descr.item_bytes, *field.item_bytes);
    }
    if (descr.item_bytes == 0) {
        mark_as_empty(descr);
    } else if (descr.obstacle.empty()) {
        settle_descr(descr, fields.empty() ? DType::raw(*descr.item_bytes) : DType::record(fields, *descr.item_bytes));
    }
    return descr;
}

}  // namespace

Descr Descr::parse(std::string_view text) {
    Descr descr;
    if (text.starts_with('<')) descr.byte_order = std::endian::little;
    if (text.starts_with('>')) descr.byte_order = std::endian::big;
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    try {
        descr.dtype = dtype_of_code(code);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument) throw;
    }
    if (!descr.dtype) {
        describe_unknown_code(descr, code);
        return descr;
    }
    settle_descr(descr, *descr.dtype);
    descr.swap = ByteSwap::of(*descr.dtype, descr.byte_order);
    descr.guesses = guesses_for(*descr.dtype);
    return descr;
}

Descr Descr::from(const PythonLiteral& literal) {
    if (literal.kind == LiteralKind::Text) return parse(literal.text);
    try {
        if (literal.kind == LiteralKind::List) return record_descr(literal.items);
        if (literal.kind != LiteralKind::Tuple || literal.items.size() != 2) throw_no_descr();
        return subarray_descr(from(literal.items[0]), literal.items[1]);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument) throw;
        return {.name = "record", .obstacle = "its dtype is not supported: " + abbreviated(error.what(), 400)};
    }
}

std::optional<std::string> Descr::text_of(DType dtype) {
    const std::string order = std::endian::native == std::endian::little ? "<" : ">";
    if (dtype.is_variable()) return std::nullopt;
    switch (dtype.kind()) {
        case DType::Kind::Text: return order + dtype.name();
        case DType::Kind::Bytes:
        case DType::Kind::Raw: return "|" + dtype.name();
        case DType::Kind::DateTime: return order + "M8" + unit_suffix(dtype.time_unit());
        case DType::Kind::TimeDelta: return order + "m8" + unit_suffix(dtype.time_unit());
        default: break;
    }
    if (dtype.component() == DType::LongDouble) return order + long_double_code(dtype);
    const auto known = std::ranges::find(spellings, dtype.code(), &Spelling::dtype);
    if (known == spellings.end()) return std::nullopt;
    return (dtype.item_bytes() == 1 ? "|" : order) + std::string(known->code);
}

std::optional<std::string> Descr::literal_of(DType dtype) {
    if (dtype.kind() != DType::Kind::Record) {
        const auto text = text_of(dtype);
        return text ? std::optional("'" + *text + "'") : std::nullopt;
    }
    std::vector<DType::Field> fields = dtype.fields();
    std::ranges::sort(fields, {}, &DType::Field::offset_bytes);
    std::string items;
    std::int64_t end_bytes = 0;
    const auto pad_to = [&](std::int64_t offset_bytes) {
        if (offset_bytes > end_bytes) items += fmt::format(", ('', '|V{}')", offset_bytes - end_bytes);
    };
    for (const DType::Field& field : fields) {
        const bool is_subarray = field.dtype.kind() == DType::Kind::SubArray;
        const auto type = literal_of(is_subarray ? field.dtype.element() : field.dtype);
        if (!type) return std::nullopt;
        pad_to(field.offset_bytes);
        items += fmt::format(", ({}, {}{})", quoted_utf8(field.name), *type,
                             is_subarray ? ", " + field.dtype.subarray_shape().to_string() : "");
        end_bytes = field.offset_bytes + field.dtype.item_bytes();
    }
    pad_to(dtype.item_bytes());
    return "[" + items.substr(2) + "]";
}

}  // namespace loupe
