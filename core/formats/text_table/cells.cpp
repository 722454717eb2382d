#include "core/formats/text_table/cells.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstring>
#include <limits>
#include <optional>

#include "core/formats/text.h"
#include "core/formats/text_table/encoding.h"
#include "core/tensor/time_text.h"

namespace loupe::text_table {
namespace {

constexpr std::size_t longest_number_bytes = 1100;
constexpr std::string_view minus_sign = "\u2212";
/// In lower case.
constexpr auto missing_words = std::to_array<std::string_view>(
    {"na",  "n/a",     "n.a.",    "#n/a",  "#na",   "<na>",   "null",   "none",    "nil",
     "nat", "missing", "\\n",     "-",     "--",    "\u2013", "\u2014", "?",       ".",
     "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "1.#qnan", "-1.#ind"});
constexpr auto group_marks =
    std::to_array<std::string_view>({",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"});

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

std::size_t take_digits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && is_digit(text[count])) ++count;
    text.remove_prefix(count);
    return count;
}

bool take_start(std::string_view& text, std::string_view start) {
    const bool has_it = text.starts_with(start);
    text.remove_prefix(has_it ? start.size() : 0);
    return has_it;
}

/// Also for the minus sign, and the full-width forms that East Asian keyboards type.
std::string with_ascii_digits(std::string text) {
    if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
    for (std::size_t at = 0; (at = text.find("\xef\xbc", at)) != text.npos && at + 2 < text.size(); ++at)
        text.replace(at, 3, 1, static_cast<char>(' ' + (text[at + 2] & 0x3f)));
    return text;
}

void take_sign(std::string_view& text) {
    if (!text.empty() && (text.front() == '-' || text.front() == '+')) text.remove_prefix(1);
}

template <class Integer>
bool parse_integer(std::string_view text, Integer& value) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size();
}

Width width_of(std::string_view integer) {
    const std::string digits = plain_numeral(integer, integer.find('.') != integer.npos);
    if (std::int64_t value = 0; parse_integer(digits, value))
        return value >= -(std::int64_t{1} << 53) && value <= std::int64_t{1} << 53 ? Width::Float64 : Width::Int64;
    std::uint64_t magnitude = 0;
    return parse_integer(digits, magnitude) ? Width::UInt64 : Width::None;
}

/// -12, 1.5e3, 1,5 and Fortran's 1D-3.
CellForm simple_form(std::string_view cell) {
    std::string_view rest = cell;
    take_sign(rest);
    const bool starts_with_zero = rest.starts_with('0');
    const std::size_t whole_count = take_digits(rest);
    if (rest.empty()) {
        if (whole_count == 0) return {};
        return {CellKind::Integer, Mark::None, whole_count > 15 ? width_of(cell) : Width::Float64};
    }
    const char mark = rest.front() == '.' || rest.front() == ',' ? rest.front() : '\0';
    rest.remove_prefix(mark != '\0' ? 1 : 0);
    const std::size_t fraction_count = take_digits(rest);
    // A separator beside a number is no decimal comma.
    if (whole_count + fraction_count == 0 || (mark == ',' && (whole_count == 0 || fraction_count == 0))) return {};
    if (rest.empty() && fraction_count == 3 && whole_count >= 1 && whole_count <= 3 && !starts_with_zero)
        return {CellKind::Integer, mark == '.' ? Mark::PointOrGroup : Mark::CommaOrGroup};
    if (!rest.empty()) {
        const char letter = static_cast<char>(rest.front() | 0x20);
        rest.remove_prefix(1);
        const bool is_signed = rest.starts_with('+') || rest.starts_with('-');
        take_sign(rest);
        if ((letter != 'e' && (letter != 'd' || !is_signed)) || take_digits(rest) == 0 || !rest.empty()) return {};
    }
    return {CellKind::Float, mark == '\0' ? Mark::None : (mark == '.' ? Mark::Point : Mark::Comma)};
}

/// 1,234,567 and 1.234,5 and 1 234.
CellForm grouped_form(std::string_view cell) {
    std::string_view rest = cell;
    take_sign(rest);
    if (rest.starts_with('0')) return {};
    if (const std::size_t count = take_digits(rest); count < 1 || count > 3) return {};
    const auto group = std::ranges::find_if(group_marks, [&](std::string_view one) { return rest.starts_with(one); });
    if (group == group_marks.end()) return {};
    while (take_start(rest, *group)) {
        if (take_digits(rest) != 3) return {};
    }
    if (rest.empty())
        return {CellKind::Integer, *group == "," ? Mark::Point : (*group == "." ? Mark::Comma : Mark::None),
                width_of(cell)};
    const bool has_point = take_start(rest, ".");
    if ((!has_point && !take_start(rest, ",")) || take_digits(rest) == 0 || !rest.empty()) return {};
    return {CellKind::Float, has_point ? Mark::Point : Mark::Comma};
}

/// 12.5% and 12,5 %.
CellForm percentage_form(std::string_view cell) {
    if (!cell.ends_with('%') || cell.find_first_of("eEdD") != cell.npos) return {};
    cell.remove_suffix(1);
    for (const std::string_view space : {" ", "\u00a0", "\u202f"})
        cell.remove_suffix(cell.ends_with(space) ? space.size() : 0);
    const CellForm simple = simple_form(cell);
    const CellForm form = simple.is_number() ? simple : grouped_form(cell);
    return form.is_number() ? CellForm{.kind = CellKind::Float, .mark = form.mark, .is_percentage = true} : CellForm{};
}

bool take_float(std::string_view& text, double& value, char decimal_mark = '.') {
    const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
    const auto [end, error] =
        fast_float::from_chars_advanced(text.data() + (has_plus ? 1 : 0), text.data() + text.size(), value,
                                        fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
    if (error == std::errc::invalid_argument) return false;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return true;
}

/// "(1.5-2j)", as Python and np.savetxt write it. MATLAB's ends in i.
std::optional<std::complex<double>> complex_in(std::string_view text) {
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    double real = 0;
    double imaginary = 0;
    if ((!text.ends_with('j') && !text.ends_with('i')) || !take_float(text, real)) return std::nullopt;
    if (text == "j") return std::complex(0.0, real);
    if (text.starts_with("+-")) text.remove_prefix(1);
    const bool is_signed = text.starts_with('+') || text.starts_with('-');
    if (!is_signed || !take_float(text, imaginary) || text.size() != 1) return std::nullopt;
    return std::complex(real, imaginary);
}

/// The unit that holds it; Generic if it is no date.
TimeUnit::Base date_unit(std::string_view cell) {
    constexpr std::string_view pattern = "0000-00-00T00:00:00.000000000";
    const std::size_t size = cell.size();
    if (size != 10 && size != 16 && size != 19 && (size < 21 || size > pattern.size())) return TimeUnit::Generic;
    for (std::size_t at = 0; at < size; ++at) {
        const bool fits =
            pattern[at] == '0' ? is_digit(cell[at]) : cell[at] == pattern[at] || (at == 10 && cell[at] == ' ');
        if (!fits) return TimeUnit::Generic;
    }
    const auto pair_at = [&](std::size_t at) { return at < size ? (cell[at] - '0') * 10U + (cell[at + 1] - '0') : 0; };
    const int year = static_cast<int>(pair_at(0) * 100 + pair_at(2));
    const auto day = std::chrono::year(year) / std::chrono::month(pair_at(5)) / std::chrono::day(pair_at(8));
    if (!day.ok() || pair_at(11) > 23 || pair_at(14) > 59 || pair_at(17) > 59) return TimeUnit::Generic;
    if (size > 26) return year > 1677 && year < 2262 ? TimeUnit::Nanosecond : TimeUnit::Generic;
    if (size > 19) return size > 23 ? TimeUnit::Microsecond : TimeUnit::Millisecond;
    return size == 10 ? TimeUnit::Day : TimeUnit::Second;
}

CellForm word_form(std::string_view cell) {
    const std::string word = lower_case(cell);
    if (word == "true" || word == "false") return {CellKind::Bool};
    if (std::ranges::find(missing_words, word) != missing_words.end()) return {CellKind::Missing};
    std::string_view bare = word;
    take_sign(bare);
    return {bare == "nan" || bare == "inf" || bare == "infinity" ? CellKind::Float : CellKind::Text};
}

std::optional<double> float_in(std::string_view cell, bool has_decimal_comma) {
    double value = 0;
    std::string_view rest = cell;
    if (take_float(rest, value, has_decimal_comma ? ',' : '.') && rest.empty()) return value;
    const CellForm form = form_of(cell);
    if (form.kind == CellKind::Missing) return std::numeric_limits<double>::quiet_NaN();
    const std::string plain = plain_numeral(cell, has_decimal_comma);
    rest = plain;
    return form.is_number() && take_float(rest, value) && rest.empty() ? std::optional(value) : std::nullopt;
}

template <class Integer>
std::optional<Integer> integer_in(std::string_view cell, bool has_decimal_comma) {
    Integer value = 0;
    const bool is_read = parse_integer(cell, value) ||
                         (form_of(cell).is_number() && parse_integer(plain_numeral(cell, has_decimal_comma), value));
    return is_read ? std::optional(value) : std::nullopt;
}

template <class Value>
bool store_if_read(const std::optional<Value>& value, std::byte* element) {
    if (value) std::memcpy(element, &*value, sizeof(Value));
    return value.has_value();
}

}  // namespace

CellForm form_of(std::string_view cell) {
    if (cell.empty()) return {CellKind::Missing};
    if (cell.size() > longest_number_bytes) return {};
    if (const CellForm form = simple_form(cell); form.is_number()) return form;
    if (const TimeUnit::Base unit = date_unit(cell); unit != TimeUnit::Generic)
        return {.kind = CellKind::Date, .unit = unit};
    if (complex_in(cell)) return {CellKind::Complex};
    const std::string text = with_ascii_digits(to_utf8(cell));
    for (const auto form_by : {simple_form, grouped_form, percentage_form}) {
        if (const CellForm form = form_by(text); form.is_number()) return form;
    }
    return text.size() <= 9 ? word_form(text) : CellForm{};
}

std::string plain_numeral(std::string_view number, bool has_decimal_comma) {
    const std::string narrow = with_ascii_digits(std::string(number));
    number = narrow;
    take_start(number, "+");
    if (number.ends_with('j') || number.ends_with('i') || number.ends_with(')')) return std::string(number);
    std::string plain;
    for (const char c : number) {
        const bool is_group = c == (has_decimal_comma ? '.' : ',') || c == ' ' || c == '\'' || (c & 0x80) != 0;
        if (!is_group) plain += c == ',' ? '.' : ((c | 0x20) == 'd' ? 'e' : c);
    }
    return plain.ends_with('%') ? plain.substr(0, plain.size() - 1) + "e-2" : plain;
}

bool store_cell(std::string_view cell, DType dtype, bool has_decimal_comma, std::byte* element) {
    if (dtype == DType::Float64) return store_if_read(float_in(cell, has_decimal_comma), element);
    if (dtype == DType::Int64) return store_if_read(integer_in<std::int64_t>(cell, has_decimal_comma), element);
    if (dtype == DType::UInt64) return store_if_read(integer_in<std::uint64_t>(cell, has_decimal_comma), element);
    if (dtype == DType::Complex128) {
        std::optional<std::complex<double>> value = complex_in(cell);
        if (const auto real = value ? std::nullopt : float_in(cell, has_decimal_comma)) value = *real;
        return store_if_read(value, element);
    }
    const CellKind kind = form_of(cell).kind;
    if (dtype == DType::Bool) return kind == CellKind::Bool && store_if_read(std::optional(cell.size() == 4), element);
    if (kind != CellKind::Date) return kind == CellKind::Missing && store_if_read(std::optional(not_a_time), element);
    std::string date(cell);
    std::ranges::replace(date, ' ', 'T');
    return store_if_read(std::optional(parse_datetime(date, dtype.time_unit())), element);
}

}  // namespace loupe::text_table
