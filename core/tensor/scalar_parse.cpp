#include <charconv>
#include <cmath>
#include <limits>

#include "decimal.h"
#include "scalar_compound.h"

namespace loupe {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

/// Lower case, and without what a number picks up in Python code or on its way through a document.
std::string plain_spelling(std::string_view typed) {
    std::string spaced(typed);
    replace_all(spaced, "\u2212", "-");
    replace_all(spaced, "\u221e", "inf");
    replace_all(spaced, "\u00a0", " ");
    replace_all(spaced, "\ufeff", "");

    std::string text;
    bool after_space = false;
    for (const char c : spaced) {
        const bool space = c == ' ' || c == '\t' || c == '\r' || c == '\n';
        // A space inside a number stays, so that "1 2" is refused.
        const auto is_edge = [](char edge) { return std::string_view("+-()").find(edge) != std::string_view::npos; };
        if (!space && after_space && !text.empty() && !is_edge(c) && !is_edge(text.back())) text += ' ';
        if (!space && !(c == '_' && !text.empty() && is_digit(text.back()))) {
            text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        }
        after_space = space;
    }
    for (const std::string name : {"nan", "inf", "-inf"}) {
        for (const std::string module : {"np.", "numpy.", "math.", "torch."}) replace_all(text, module + name, name);
        for (const std::string quote : {"'", "\""}) replace_all(text, "float(" + quote + name + quote + ")", name);
    }
    return text.starts_with('(') && text.ends_with(')') ? text.substr(1, text.size() - 2) : text;
}

/// A real number: its digits, or else the NaN or infinity that it is.
struct ParsedReal {
    std::optional<Decimal> finite;
    double special = 0;
};

std::optional<ParsedReal> parse_real(std::string_view text) {
    if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
    if (auto number = Decimal::parse(text)) return ParsedReal{std::move(number)};
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    using Limits = std::numeric_limits<double>;
    if (text == "nan") return ParsedReal{{}, Limits::quiet_NaN()};
    if (text == "inf" || text == "infinity") return ParsedReal{{}, negative ? -Limits::infinity() : Limits::infinity()};
    for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
        if (!text.starts_with(prefix)) continue;
        std::uint64_t magnitude = 0;
        const auto [end, status] = std::from_chars(text.data() + 2, text.data() + text.size(), magnitude, base);
        if (status != std::errc{} || end != text.data() + text.size()) break;
        return ParsedReal{Decimal::parse((negative ? "-" : "") + std::to_string(magnitude))};
    }
    return std::nullopt;
}

/// The real and the imaginary part of "1+2j", "2j" or "1".
std::pair<std::string, std::string> split_complex(std::string text) {
    if (!text.ends_with('j')) return {text, "0"};
    text.pop_back();
    for (std::size_t at = text.size(); at-- > 1;) {
        if ((text[at] == '+' || text[at] == '-') && text[at - 1] != 'e') return {text.substr(0, at), text.substr(at)};
    }
    return {"0", text};
}

class ScalarReader {
public:
    ScalarReader(std::string_view typed, DType dtype) : typed_(typed), dtype_(dtype) {}

    template <class T>
    T read() const {
        const auto [real_text, imaginary_text] = split_complex(plain_spelling(typed_));
        const auto real = parse_real(real_text);
        const auto imaginary = parse_real(imaginary_text);
        if (!real || !imaginary) {
            const bool comma = typed_.find(',') != std::string_view::npos;
            throw_invalid("'" + std::string(typed_) + "' is not a number" +
                          (comma ? ": write a decimal point, and no thousands separator" : ""));
        }
        if constexpr (ComplexType<T>) {
            return T(std::complex<long double>(rounded(*real), rounded(*imaginary)));
        } else {
            if (!imaginary->finite || !imaginary->finite->digits.empty()) refuse("it has no imaginary part");
            if constexpr (std::is_integral_v<T>) {
                using Limits = std::numeric_limits<T>;
                return static_cast<T>(whole(*real, Limits::min(), Limits::max()));
            } else if constexpr (SmallIntType<T>) {
                return T(static_cast<std::int64_t>(whole(*real, T::min(), T::max())));
            } else {
                return convert_element<T>(rounded(*real));
            }
        }
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        throw_invalid(dtype_.name() + " cannot hold " + std::string(typed_) + ": " + reason);
    }

    /// In two's complement.
    std::uint64_t whole(const ParsedReal& real, std::int64_t lowest, std::uint64_t highest) const {
        if (!real.finite || !real.finite->is_whole()) refuse("it is not a whole number");
        const auto magnitude = real.finite->whole_magnitude();
        if (!magnitude || *magnitude > (real.finite->negative ? 0 - static_cast<std::uint64_t>(lowest) : highest)) {
            refuse("its range is " + std::to_string(lowest) + " to " + std::to_string(highest));
        }
        return real.finite->negative ? 0 - *magnitude : *magnitude;
    }

    long double rounded(const ParsedReal& real) const {
        const DType type = dtype_.component();
        const auto format = type.small_float_format();
        if (!real.finite) {
            if (std::isinf(real.special) && format && format->specials != FloatFormat::Ieee)
                refuse("it has no infinity");
            if (format && format->specials == FloatFormat::Saturating) refuse("it has no NaN");
            return real.special;
        }
        if (type == DType::Float8E8M0Fnu && (real.finite->negative || real.finite->digits.empty())) {
            refuse("it has positive powers of two only");
        }
        const long double value = real.finite->rounded_to(type);
        if (std::isfinite(value)) return value;
        const Scalar largest = format                   ? Scalar(format->decode(format->largest()))
                               : type == DType::Float32 ? Scalar(std::numeric_limits<float>::max())
                               : type == DType::Float64 ? Scalar(std::numeric_limits<double>::max())
                                                        : Scalar(std::numeric_limits<long double>::max());
        refuse("its largest magnitude is " + largest.to_string());
    }

    std::string_view typed_;
    DType dtype_;
};

}  // namespace

Scalar Scalar::parse(std::string_view text, DType dtype) {
    if (!dtype.is_numeric()) return parse_compound(text, dtype);
    return dispatch(dtype, [&]<class T>(std::type_identity<T>) { return Scalar(ScalarReader(text, dtype).read<T>()); });
}

}  // namespace loupe
