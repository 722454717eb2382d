#include "core/formats/text_table/cell_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "core/formats/text_table/rows.h"
#include "core/io/byte_reader.h"
#include "core/tensor/utf8.h"

namespace loupe::text_table {
namespace {

using Kind = DType::Kind;

template <class Number>
void append_shortest(std::string& line, const std::byte* element) {
    std::array<char, 32> digits{};
    const char* const end =
        fmt::format_to(digits.data(), FMT_COMPILE("{}"), load_number<Number>(element, std::endian::native));
    const std::string_view text(digits.data(), end);
    line += text == "-nan" ? "nan" : text;
    // It is to be read back as a float.
    if (std::is_floating_point_v<Number> && std::ranges::all_of(text, [](char c) { return c != '.' && c <= '9'; }))
        line += ".0";
}

std::string text_of_cell(const Scalar& value) {
    const DType dtype = value.dtype();
    if (dtype.kind() == Kind::Text || dtype.kind() == Kind::Bytes) {
        // Anything else is spelled as a Python literal, with escapes.
        try {
            if (std::string text = value.text(); is_utf8(text) && text.find('\0') == std::string::npos) return text;
        } catch (const Error&) {
            return value.to_string();
        }
    }
    return value.to_string();
}

}  // namespace

void CellWriter::add(std::string& line, DType dtype, const std::byte* element) const {
    const Kind kind = dtype.kind();
    if (kind == Kind::Record) {
        for (const DType::Field& field : dtype.fields()) add(line, field.dtype, element + field.offset_bytes);
        return;
    }
    if (kind == Kind::SubArray) {
        const DType part = dtype.element();
        for (std::int64_t i = 0; i < dtype.subarray_shape().num_elements(); ++i)
            add(line, part, element + i * part.item_bytes());
        return;
    }
    const bool is_number = dtype.is_numeric() || kind == Kind::DateTime;
    if (!is_number) {
        const std::string text = text_of_cell(Scalar::from_bytes(dtype, element));
        // An enum's value that has no name.
        const bool is_digits = kind == Kind::Enum && text.find_first_not_of("-0123456789") == std::string::npos;
        return is_digits ? add_quoted_if_needed(line, text) : add_text(line, text);
    }
    line += separator_;
    switch (dtype.code()) {
        case DType::Float32: return append_shortest<float>(line, element);
        case DType::Float64: return append_shortest<double>(line, element);
        case DType::Int64: return append_shortest<std::int64_t>(line, element);
        case DType::Int32: return append_shortest<std::int32_t>(line, element);
        default: break;
    }
    const Scalar value = Scalar::from_bytes(dtype, element);
    // Without the brackets a spreadsheet would try to work it out.
    if (kind == Kind::Complex) {
        line += '(' + value.to_string() + ')';
    } else {
        line += dtype.small_float_format() ? Scalar(value.to<float>()).to_string() : value.to_string();
    }
}

void CellWriter::add_text(std::string& line, std::string_view text) const {
    looks_like_formula(text) ? add_quoted_if_needed(line, "'" + std::string(text)) : add_quoted_if_needed(line, text);
}

void CellWriter::add_quoted_if_needed(std::string& line, std::string_view text) const {
    line += separator_;
    // A reader that has to find the separator must not meet any other.
    const bool is_plain = !text.empty() && text.find_first_of(",;|\t\"\r\n\x1a") == text.npos && text.front() != ' ' &&
                          text.back() != ' ' && text.front() != '#' && text.front() != '%' && !text.starts_with("//");
    if (is_plain) {
        line += text;
        return;
    }
    line += '"';
    for (const char c : text) line.append(c == '"' ? 2 : 1, c);
    line += '"';
}

void CellWriter::add_names(std::vector<std::string>& names, const std::string& name, DType dtype) {
    if (dtype.kind() == Kind::Record) {
        for (const DType::Field& field : dtype.fields())
            add_names(names, name.empty() ? field.name : name + "." + field.name, field.dtype);
    } else if (dtype.kind() == Kind::SubArray) {
        const Shape& shape = dtype.subarray_shape();
        for (std::int64_t i = 0; i < shape.num_elements(); ++i)
            add_names(names, name + "[" + join(shape.unravel(i), "][") + "]", dtype.element());
    } else {
        names.push_back(name);
    }
}

}  // namespace loupe::text_table
