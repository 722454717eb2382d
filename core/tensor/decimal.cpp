#include "decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <tuple>

#include "number_chars.h"

namespace loupe {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool all_digits(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    return negative;
}

template <class Float, class... Precision>
Decimal printed(Float value, Precision... precision) {
    std::array<char, 800> text;
    char* const end =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, precision...).ptr;
    return Decimal::parse({text.data(), end}).value();
}

template <class Float>
Float nearest(const Decimal& number) {
    const std::string text = number.scientific();
    Float value = 0;
    if (number_from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) return value;
    const Float limit = number.exponent > 0 ? std::numeric_limits<Float>::infinity() : 0;
    return number.negative ? -limit : limit;
}

/// from_chars takes a subnormal long double for an underflow. Without a point, the locale does not matter.
long double nearest_long_double(const Decimal& number) {
    const std::string power = std::to_string(number.exponent + 1 - std::ssize(number.digits));
    return std::strtold(((number.negative ? "-0" : "0") + number.digits + "e" + power).c_str(), nullptr);
}

/// The number that is one larger in magnitude in its digit `place` (0 is the first).
Decimal stepped_outward(Decimal number, int place) {
    number.digits.resize(static_cast<std::size_t>(place) + 1, '0');
    const std::string text =
        std::to_string(std::stoll(number.digits) + 1) + "e" + std::to_string(number.exponent - place);
    return Decimal::parse((number.negative ? "-" : "") + text).value();
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
    Decimal number;
    number.negative = take_sign(text);
    std::int64_t power = 0;
    if (const auto e = text.find_first_of("eE"); e != std::string_view::npos) {
        std::string_view digits = text.substr(e + 1);
        const bool negative = take_sign(digits);
        if (digits.empty() || !all_digits(digits)) return std::nullopt;
        for (const char c : digits) power = std::min<std::int64_t>(power * 10 + (c - '0'), 1'000'000'000'000);
        if (negative) power = -power;
        text = text.substr(0, e);
    }
    const std::string_view whole = text.substr(0, text.find('.'));
    number.digits = whole;
    if (whole.size() < text.size()) number.digits += text.substr(whole.size() + 1);
    if (number.digits.empty() || !all_digits(number.digits)) return std::nullopt;

    number.digits.erase(number.digits.find_last_not_of('0') + 1);
    if (number.digits.empty()) return number;
    const std::size_t zeros = number.digits.find_first_not_of('0');
    number.digits.erase(0, zeros);
    number.exponent = power + std::ssize(whole) - 1 - static_cast<std::int64_t>(zeros);
    return number;
}

Decimal Decimal::exactly(long double value) {
    constexpr int most_digits_of_a_double = 767;
    if (const auto narrow = static_cast<double>(value); narrow == value)
        return printed(narrow, most_digits_of_a_double);
    using Limits = std::numeric_limits<long double>;
    constexpr int most_digits = Limits::digits - Limits::min_exponent;
    std::string text(most_digits + 16, ' ');
    char* const end = std::to_chars(text.data(), &text.back(), value, std::chars_format::scientific, most_digits).ptr;
    return parse({text.data(), end}).value();
}

Decimal Decimal::shortest(long double value, DType dtype) {
    if (dtype == DType::LongDouble) return printed(value);
    const auto narrow = static_cast<double>(value);
    if (dtype == DType::Float64) return printed(narrow);
    if (dtype == DType::Float32) return printed(static_cast<float>(value));
    for (int place = 0; place < std::numeric_limits<double>::digits10; ++place) {
        Decimal number = printed(narrow, place);
        if (number.rounded_to(dtype) == value) return number;
        // At a power of two the gap above is twice the gap below, so the farther neighbour may still round back.
        number = stepped_outward(number, place);
        if (number.rounded_to(dtype) == value) return number;
    }
    return printed(narrow);
}

long double Decimal::rounded_to(DType dtype) const {
    if (dtype == DType::LongDouble) return nearest_long_double(*this);
    if (dtype == DType::Float32) return nearest<float>(*this);
    auto value = nearest<double>(*this);
    auto format = dtype.small_float_format();
    if (!format) return value;
    // One more bit of exponent shows an overflow that the type itself would hide.
    const double largest = format->decode(format->largest());
    if (format->specials == FloatFormat::Saturating) ++format->exponent_bits;

    // A double that lands on a tie of the narrow type hides which side the decimal was on.
    const double inward = std::nextafter(value, 0.0);
    const double outward = std::nextafter(value, negative ? -infinity : infinity);
    if (value != 0 && std::isfinite(value) && format->encode(inward) != format->encode(outward)) {
        const Decimal tie = exactly(value);
        const auto order = std::tie(exponent, digits) <=> std::tie(tie.exponent, tie.digits);
        if (std::is_neq(order)) value = std::is_lt(order) ? inward : outward;
    }
    value = format->decode(format->encode(value));
    return std::abs(value) > largest ? std::copysign(infinity, value) : value;
}

std::optional<std::uint64_t> Decimal::whole_magnitude() const {
    if (!is_whole() || exponent > std::numeric_limits<std::uint64_t>::digits10) return std::nullopt;
    std::string text = digits;
    text.resize(static_cast<std::size_t>(exponent) + 1, '0');
    std::uint64_t magnitude = 0;
    if (number_from_chars(text.data(), text.data() + text.size(), magnitude).ec != std::errc{}) return std::nullopt;
    return magnitude;
}

std::string Decimal::scientific() const {
    std::string text = digits.empty() ? "0" : digits;
    if (text.size() > 1) text.insert(1, ".");
    text += exponent < 0 ? "e-" : "e+";
    if (std::abs(exponent) < 10) text += '0';
    return (negative ? "-" : "") + text + std::to_string(std::abs(exponent));
}

std::string Decimal::positional() const {
    std::string text = std::string(static_cast<std::size_t>(std::max<std::int64_t>(-exponent, 0)), '0') + digits;
    const auto point = static_cast<std::size_t>(std::max<std::int64_t>(exponent, 0)) + 1;
    text.resize(std::max(text.size(), point + 1), '0');
    return (negative ? "-" : "") + text.insert(point, ".");
}

}  // namespace loupe
