#include "ui/canvas/cell_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace loupe::ui {
namespace {

constexpr int narrowest = 8;
constexpr int most_fixed_decimals = 6;

int exponent_of(double magnitude) {
    return magnitude > 0 ? static_cast<int>(std::floor(std::log10(magnitude))) : 0;
}

std::string printed(double value, std::chars_format format, int decimals) {
    std::array<char, 40> text{};
    const auto [end, status] = std::to_chars(text.data(), text.data() + text.size(), value, format, decimals);
    return {text.data(), end};
}

/// The bits, highest first; of each half, for a complex value.
std::string hex_text(const Scalar& value) {
    const auto part_bytes = static_cast<std::size_t>(value.dtype().component().item_bytes());
    std::string text;
    for (std::size_t start = 0; start < value.bytes().size(); start += part_bytes) {
        text += start == 0 ? "0x" : " 0x";
        for (std::size_t i = 0; i < part_bytes; ++i) {
            const std::size_t place = std::endian::native == std::endian::little ? part_bytes - 1 - i : i;
            text += fmt::format("{:02x}", static_cast<int>(value.bytes()[start + place]));
        }
    }
    return text;
}

}  // namespace

CellFormat::CellFormat(DType dtype, const ValueRange& range, NumberFormat style) : style_(style) {
    const auto part_bytes = static_cast<int>(dtype.component().item_bytes());
    if (!dtype.is_numeric()) return;
    if (style == NumberFormat::Hex) {
        width_ = std::max(2 * part_bytes + 2, 5);
    } else if (dtype.kind() == DType::Kind::Bool || dtype.is_integer()) {
        const int digits = exponent_of(std::max(-range.minimum, range.maximum)) + 1;
        width_ = std::max(digits + (range.minimum < 0 ? 1 : 0), 5);
    } else if (style == NumberFormat::Exact) {
        width_ = part_bytes > 8 ? 29 : part_bytes == 8 ? 24 : part_bytes == 4 ? 15 : 11;
    } else {
        fit_reals(dtype, range);
    }
    characters_ = dtype.kind() == DType::Kind::Complex ? 2 * width_ + 1 : width_;
}

void CellFormat::fit_reals(DType dtype, const ValueRange& range) {
    const double magnitude = std::max(-range.low, range.high);
    const int top = exponent_of(magnitude);
    const int spread = range.high > range.low ? exponent_of(std::min(range.high - range.low, magnitude)) : top;
    const std::int64_t part_bytes = dtype.component().item_bytes();
    const int known_digits = part_bytes >= 8 ? 15 : part_bytes == 4 ? 8 : 4;
    const int chosen_digits = style_ == NumberFormat::Automatic ? 0 : 2;
    const int digits = std::clamp(top - spread + (top < 0 ? 3 : 4) + chosen_digits, 3, known_digits);
    decimals_ = std::max(digits - 1 - top, top < 4 ? 2 : 1);
    scientific_ = style_ == NumberFormat::Scientific || top > 11 ||
                  (style_ == NumberFormat::Fixed ? decimals_ > 20 : top < 2 - most_fixed_decimals);
    if (scientific_) decimals_ = digits - 1;
    width_ = std::max(narrowest, decimals_ + (scientific_ ? (std::abs(top) < 98 ? 7 : 8) : std::max(top, 0) + 3));
}

std::string CellFormat::text(const Scalar& value) const {
    const DType::Kind kind = value.dtype().kind();
    if (style_ == NumberFormat::Hex) return hex_text(value);
    if (style_ == NumberFormat::Exact || (kind != DType::Kind::Float && kind != DType::Kind::Complex))
        return value.to_string();
    if (kind == DType::Kind::Float) return real_text(value.to<double>());
    const auto complex = value.to<std::complex<double>>();
    const std::string imaginary = real_text(complex.imag());
    return real_text(complex.real()) + (imaginary.starts_with('-') || imaginary.starts_with('+') ? "" : "+") +
           imaginary + "j";
}

std::string CellFormat::real_text(double value) const {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
    if (value == 0) return std::signbit(value) ? "-0" : "0";
    const auto fits = [this](const std::string& text) { return std::ssize(text) <= width_; };
    if (!scientific_ && std::abs(value) < 1e15) {
        for (int decimals = decimals_; decimals >= 0; --decimals) {
            std::string text = printed(value, std::chars_format::fixed, decimals);
            if (text.find_first_of("123456789") == std::string::npos && style_ != NumberFormat::Fixed) break;
            if (fits(text)) return text;
        }
    }
    for (int decimals = scientific_ ? decimals_ : 1;; --decimals) {
        std::string text = printed(value, std::chars_format::scientific, decimals);
        if (fits(text) || decimals == 0) return text;
    }
}

}  // namespace loupe::ui
