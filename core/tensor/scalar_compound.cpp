#include "scalar_compound.h"

#include <algorithm>

#include "items.h"
#include "literal.h"
#include "time_text.h"

namespace loupe {
namespace {

using Kind = DType::Kind;

bool is_identifier(std::string_view name) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    return !name.empty() && is_letter(name.front()) &&
           std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

/// A value without a name is its number, so a name that could be taken for anything else is in quotes.
std::string enum_text(const Scalar& value) {
    const auto& members = value.dtype().members();
    const auto member = std::ranges::find(members, value.to<std::int64_t>(), &DType::Member::value);
    if (member == members.end()) return value.cast(value.dtype().underlying()).to_string();
    return is_identifier(member->name) ? member->name : quoted_utf8(member->name);
}

Scalar parse_enum(std::string_view text, DType dtype) {
    const bool is_number = !text.empty() && text.find_first_not_of("+-0123456789") == std::string_view::npos;
    if (is_number) return Scalar::parse(text, dtype.underlying()).cast(dtype);
    const std::string name = is_quoted(text) ? unquoted_utf8(text) : std::string(text);
    const auto member = std::ranges::find(dtype.members(), name, &DType::Member::name);
    if (member == dtype.members().end()) throw_invalid(dtype.name() + " has no member " + excerpt(name));
    const bool is_unsigned = dtype.underlying() == DType::UInt64;
    return (is_unsigned ? Scalar(static_cast<std::uint64_t>(member->value)) : Scalar(member->value)).cast(dtype);
}

Scalar parse_time(std::string_view text, DType dtype) {
    try {
        const auto parse = dtype.kind() == Kind::DateTime ? parse_datetime : parse_timedelta;
        return Scalar::from_bytes(dtype, Scalar(parse(text, dtype.time_unit())).bytes().data());
    } catch (const Error& error) {
        throw error.about(dtype.name() + " cannot hold " + excerpt(text));
    }
}

Scalar parse_string(std::string_view text, DType dtype) {
    std::string_view literal = trimmed(text);
    const bool is_text = dtype.kind() == Kind::Text;
    if (!is_text && literal.starts_with('b')) literal.remove_prefix(1);
    if (!is_quoted(literal)) return Scalar::from_text(text, dtype);
    if (is_text && !dtype.is_variable()) return padded_string(unquoted_characters(literal), dtype);
    return Scalar::from_text(is_text ? unquoted_utf8(literal) : unquoted_bytes(literal), dtype);
}

void parse_subarray(std::string_view text, DType dtype, int axis, std::vector<Scalar>& items) {
    const Shape& shape = dtype.subarray_shape();
    if (axis == shape.ndim()) return items.push_back(Scalar::parse(text, dtype.element()));
    const auto parts = items_between(text, "[]");
    if (std::ssize(parts) != shape[axis]) throw_invalid(excerpt(text) + " does not fit the shape " + shape.to_string());
    for (const std::string_view part : parts) parse_subarray(part, dtype, axis + 1, items);
}

Scalar parse_items(std::string_view text, DType dtype) {
    std::vector<Scalar> items;
    if (dtype.kind() == Kind::SubArray) {
        parse_subarray(text, dtype, 0, items);
    } else if (dtype.kind() == Kind::Ragged) {
        for (const auto part : items_between(text, "[]")) items.push_back(Scalar::parse(part, dtype.element()));
    } else {
        const auto parts = items_between(text, "()");
        const auto& fields = dtype.fields();
        if (parts.size() != fields.size()) {
            throw_invalid("the record has " + std::to_string(fields.size()) + " fields, and " + excerpt(text) +
                          " has " + std::to_string(parts.size()));
        }
        for (std::size_t i = 0; i < parts.size(); ++i) items.push_back(Scalar::parse(parts[i], fields[i].dtype));
    }
    return Scalar::from_items(dtype, items);
}

std::string lists_from(const Shape& shape, int axis, std::int64_t outer_position,
                       const std::function<std::string(std::int64_t)>& word, std::int64_t shown_per_end) {
    if (axis == shape.ndim()) return word(outer_position);
    std::string text = "[";
    for (std::int64_t i = 0; i < shape[axis]; ++i) {
        if (i == shown_per_end && shape[axis] - shown_per_end > shown_per_end) {
            text += ", ...";
            i = shape[axis] - shown_per_end;
        }
        text +=
            (i > 0 ? ", " : "") + lists_from(shape, axis + 1, outer_position * shape[axis] + i, word, shown_per_end);
    }
    return text + "]";
}

}  // namespace

std::u32string unpadded_characters(const Scalar& text) {
    std::u32string characters(text.bytes().size() / sizeof(char32_t), 0);
    std::memcpy(characters.data(), text.bytes().data(), text.bytes().size());
    return characters.erase(characters.find_last_not_of(U'\0') + 1);
}

std::string nested_lists(const Shape& shape, const std::function<std::string(std::int64_t)>& word,
                         std::int64_t shown_per_end) {
    return lists_from(shape, 0, 0, word, shown_per_end);
}

std::string tuple_of(const std::vector<std::string>& words) {
    std::string text = "(";
    for (const std::string& word : words) text += (&word == words.data() ? "" : ", ") + word;
    return text + (words.size() == 1 ? ",)" : ")");
}

Shape shape_of_items(const Scalar& list) {
    return list.dtype().kind() == Kind::SubArray ? list.dtype().subarray_shape() : Shape{list.item_count()};
}

std::string compound_text(const Scalar& value) {
    const DType dtype = value.dtype();
    switch (dtype.kind()) {
        case Kind::Enum: return enum_text(value);
        case Kind::DateTime: return datetime_text(value.to<std::int64_t>(), dtype.time_unit());
        case Kind::TimeDelta: return timedelta_text(value.to<std::int64_t>(), dtype.time_unit());
        case Kind::Text:
            return dtype.is_variable() ? quoted_utf8(value.text()) : quoted_characters(unpadded_characters(value));
        case Kind::Bytes:
        case Kind::Raw: return "b" + quoted_bytes(value.text());
        case Kind::Record: break;
        default: return nested_lists(shape_of_items(value), [&](std::int64_t i) { return value.item(i).to_string(); });
    }
    std::vector<std::string> words;
    for (std::int64_t i = 0; i < value.item_count(); ++i) words.push_back(value.item(i).to_string());
    return tuple_of(words);
}

Scalar parse_compound(std::string_view text, DType dtype) {
    switch (dtype.kind()) {
        case Kind::Enum: return parse_enum(trimmed(text), dtype);
        case Kind::DateTime:
        case Kind::TimeDelta: return parse_time(text, dtype);
        case Kind::Text:
        case Kind::Bytes:
        case Kind::Raw: return parse_string(text, dtype);
        default: return parse_items(text, dtype);
    }
}

Scalar cast_compound(const Scalar& value, DType dtype) {
    const DType own = value.dtype();
    check_convertible(own, dtype);
    if (converts_as_numbers(own, dtype)) {
        const Scalar number = Scalar::from_bytes(own.underlying(), value.bytes().data()).cast(dtype.underlying());
        return Scalar::from_bytes(dtype, number.bytes().data());
    }
    if (dtype.kind() == Kind::Record || dtype.kind() == Kind::SubArray || dtype.kind() == Kind::Ragged) {
        std::vector<Scalar> items;
        for (std::int64_t i = 0; i < value.item_count(); ++i) items.push_back(value.item(i));
        return Scalar::from_items(dtype, items);
    }
    // Ticks without a unit would read as a year.
    if (own.kind() == Kind::DateTime && own.time_unit().base == TimeUnit::Generic)
        return Scalar::from_bytes(dtype, value.bytes().data());
    if (own.kind() == Kind::DateTime && dtype.time_unit().base == TimeUnit::Generic && value.to_string() != "NaT")
        throw_invalid(dtype.name() + " cannot hold " + value.to_string() + ": it has no unit");
    if (dtype.underlying().is_numeric() || (own.kind() == Kind::Text && dtype.kind() == Kind::Text))
        return parse_compound(value.to_string(), dtype);
    return Scalar::from_text(value.text(), dtype);
}

}  // namespace loupe
