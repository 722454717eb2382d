#include "core/edit/literal_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "core/compute/fit.h"
#include "core/tensor/literal.h"
#include "core/tensor/number_chars.h"
#include "core/view/scanner.h"

namespace loupe {
namespace {

/// The offset of the quote that closes the one at `offset`, or the size of the text.
std::size_t closing_quote(std::string_view text, std::size_t offset) {
    std::size_t at = offset + 1;
    while (at < text.size() && text[at] != text[offset]) at += text[at] == '\\' ? 2 : 1;
    return std::min(at, text.size());
}

/// How many levels of square brackets one value of `dtype` has.
int own_list_depth(DType dtype) {
    if (dtype.kind() == DType::Kind::Ragged) return 1 + own_list_depth(dtype.element());
    if (dtype.kind() != DType::Kind::SubArray) return 0;
    return dtype.subarray_shape().ndim() + own_list_depth(dtype.element());
}

/// How many levels of lists stand round the values.
std::int64_t list_rank(std::string_view text, DType dtype) {
    const int own = own_list_depth(dtype);
    if (own == 0) {
        // Parentheses belong to a record or a complex number, but a tuple of other values is a list too.
        const bool takes_tuples = dtype.kind() != DType::Kind::Record;
        std::int64_t rank = 0;
        for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) < text.size(); ++at, ++rank) {
            if (text[at] == '[') continue;
            if (text[at] != '(' || !takes_tuples || rank > max_rank) break;
            const std::size_t end = find_outside_brackets(text, at + 1, ",)");
            if (end == text.size() || text[end] != ',') break;
        }
        return rank;
    }
    std::int64_t deepest = 0;
    std::int64_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (is_quoted(text.substr(at))) {
            at = closing_quote(text, at);
        } else if (text[at] == '(') {
            at = find_outside_brackets(text, at + 1, ")");
        } else {
            depth += text[at] == '[' ? 1 : (text[at] == ']' ? -1 : 0);
            deepest = std::max(deepest, depth);
        }
    }
    return std::max<std::int64_t>(deepest - own, 0);
}

/// Takes a nested list apart into the texts of its values.
class ListSplitter {
public:
    ListSplitter(std::string_view text, std::size_t start, std::int64_t rank) : text_(text), at_(start) {
        if (rank > max_rank) Scanner::fail("the lists are nested more than 32 deep", {start, 1});
        dims_.assign(static_cast<std::size_t>(rank), -1);
        take_list(0);
        if (skip_space() < text_.size()) Scanner(text_, at_).fail_expecting("the end");
        std::ranges::replace(dims_, -1, 0);
    }

    Shape shape() const { return dims_; }
    const std::vector<std::string_view>& values() const { return values_; }

private:
    std::size_t skip_space() {
        while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) <= ' ') ++at_;
        return at_;
    }

    bool take(char symbol) {
        if (skip_space() == text_.size() || text_[at_] != symbol) return false;
        ++at_;
        return true;
    }

    void take_list(std::size_t axis) {
        const std::size_t start = skip_space();
        if (axis == dims_.size()) {
            at_ = find_outside_brackets(text_, start, ",])");
            values_.push_back(trimmed(text_.substr(start, at_ - start)));
            if (values_.back().empty()) Scanner(text_, at_).fail_expecting("a value");
            return;
        }
        const char closing = take('(') ? ')' : ']';
        if (closing == ']' && !take('[')) Scanner(text_, at_).fail_expecting("a list like the first");
        std::int64_t count = 0;
        for (bool has_comma = true; !take(closing); has_comma = take(','), ++count) {
            if (!has_comma) Scanner(text_, at_).fail_expecting(fmt::format("',' or '{}'", closing));
            take_list(axis + 1);
        }
        if (dims_[axis] >= 0 && dims_[axis] != count) {
            Scanner::fail(fmt::format("this list has {} items, and the first has {}", count, dims_[axis]),
                          {start, at_ - start});
        }
        dims_[axis] = count;
    }

    std::string_view text_;
    std::size_t at_;
    Dims dims_;
    std::vector<std::string_view> values_;
};

template <class Number>
bool parse_whole_text(std::string_view text, Number& number) {
    const auto [end, status] = number_from_chars(text.data(), text.data() + text.size(), number);
    return status == std::errc{} && end == text.data() + text.size();
}

/// Reads the plain spellings of numbers, and gives what `Scalar::parse` does. It leaves all doubts to that.
class QuickNumbers {
public:
    explicit QuickNumbers(DType dtype) : dtype_(dtype), range_(dtype.component()) {}

    bool read(std::string_view text, std::byte* to) const {
        if (!dtype_.is_numeric()) return false;
        return dispatch(dtype_, [&]<class T>(std::type_identity<T>) {
            const std::optional<T> value = read_as<T>(text);
            if (value) store_element(to, *value);
            return value.has_value();
        });
    }

private:
    template <class T>
    std::optional<T> read_as(std::string_view text) const {
        if constexpr (std::is_same_v<T, bool>) {
            if (text == "True" || text == "TRUE" || text == "true" || text == "1") return true;
            if (text == "False" || text == "FALSE" || text == "false" || text == "0") return false;
        } else if constexpr (std::is_integral_v<T>) {
            if (T value = 0; parse_whole_text(text, value)) return value;
        } else if constexpr (SmallIntType<T>) {
            if (int value = 0; parse_whole_text(text, value) && value >= T::min() && value <= T::max()) return T(value);
        } else if constexpr (ComplexType<T>) {
            std::size_t sign = text.ends_with('j') ? text.find_last_of("+-") : std::string_view::npos;
            if (sign != std::string_view::npos && sign > 0 && text[sign - 1] == 'e')
                sign = text.find_last_of("+-", sign - 1);
            const bool has_both = sign != std::string_view::npos;
            const std::size_t start = sign + (has_both && text[sign] == '+' ? 1 : 0);
            const auto real = read_as<typename T::value_type>(text.substr(0, sign));
            const auto imaginary =
                read_as<typename T::value_type>(has_both ? text.substr(start, text.size() - start - 1) : "0");
            if (real && imaginary) return T(*real, *imaginary);
        } else if constexpr (!std::is_same_v<T, long double>) {
            return read_float<T>(text);
        }
        return std::nullopt;
    }

    template <class T>
    std::optional<T> read_float(std::string_view text) const {
        double nearest = 0;
        if (!parse_whole_text(text, nearest) || (std::isnan(nearest) && text != "nan")) return std::nullopt;
        const T value = convert_element<T>(nearest);
        const auto held = convert_element<double>(value);
        if (!range_.keeps(nearest, held)) return std::nullopt;
        if (held == nearest || std::isnan(held)) return value;
        // A double that lies halfway between two narrower floats has lost the digits that decide between them.
        const auto neighbour = [nearest](double towards) {
            return convert_element<double>(convert_element<T>(std::nextafter(nearest, towards)));
        };
        constexpr double far = std::numeric_limits<double>::infinity();
        return neighbour(far) == neighbour(-far) ? std::optional(value) : std::nullopt;
    }

    DType dtype_;
    FloatRange range_;
};

}  // namespace

std::size_t find_outside_brackets(std::string_view text, std::size_t offset, std::string_view wanted) {
    std::int64_t depth = 0;
    for (std::size_t at = offset; at < text.size(); ++at) {
        const char c = text[at];
        if ((c >= '0' && c <= '9') || c == '.') continue;
        if (depth <= 0 && wanted.find(c) != std::string_view::npos) return at;
        if (c == '\'' || c == '"') at = closing_quote(text, at);
        if (c == '(' || c == '[' || c == '{') ++depth;
        if (c == ')' || c == ']' || c == '}') --depth;
    }
    return text.size();
}

Scalar parse_value(std::string_view text, DType dtype) {
    const bool is_time = dtype.kind() == DType::Kind::DateTime || dtype.kind() == DType::Kind::TimeDelta;
    if (is_time && is_quoted(trimmed(text))) return Scalar::parse(unquoted_utf8(trimmed(text)), dtype);
    return Scalar::parse(text, dtype);
}

std::string spelled(const Scalar& value) {
    std::string text = value.to_string();
    const bool is_name = value.dtype().kind() == DType::Kind::Enum && !is_quoted(text) &&
                         text.find_first_not_of("-0123456789") != std::string::npos;
    return is_name ? quoted_utf8(text) : text;
}

bool is_value_list(std::string_view text, DType dtype) {
    return list_rank(text, dtype) > 0;
}

Tensor parse_value_list(std::string_view text, TextSpan span, DType dtype) {
    text = text.substr(0, span.offset + span.length);
    const ListSplitter list(text, span.offset, list_rank(text.substr(span.offset), dtype));
    Tensor values = Tensor::uninitialized(list.shape(), dtype);
    const TensorView all = values.view();
    const QuickNumbers numbers(dtype);
    for (std::int64_t i = 0; i < all.size(); ++i) {
        const std::string_view word = list.values()[i];
        if (numbers.read(word, all.data() + i * dtype.item_bytes())) continue;
        try {
            if (word.starts_with('[') && own_list_depth(dtype) == 0) throw_invalid("the lists are not equally deep");
            all.with_layout(Layout({}, {}, i)).fill(parse_value(word, dtype));
        } catch (const Error& error) {
            Scanner::fail(fmt::format("at [{}] of the values, {}", join(all.shape().unravel(i)), error.what()),
                          {static_cast<std::size_t>(word.data() - text.data()), word.size()});
        }
    }
    return values;
}

}  // namespace loupe
