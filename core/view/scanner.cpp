#include "core/view/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/tensor/int128.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

constexpr int deepest_nesting = 64;

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> typographic{{
    {"-", "\u2212"},
    {"-", "\u2013"},
    {"...", "\u2026"},
    {"'", "\u2018"},
    {"'", "\u2019"},
    {"\"", "\u201c"},
    {"\"", "\u201d"},
}};
constexpr std::array<std::string_view, 7> spaces{" ", "\t", "\r", "\n", "\u00a0", "\u200b", "\ufeff"};

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string_view leading_word(std::string_view text) {
    return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin()));
}

}  // namespace

std::size_t Scanner::length_of(std::string_view symbol) const {
    const std::string_view rest = text_.substr(offset_);
    if (rest.starts_with(symbol)) return symbol.size();
    for (const auto& [plain, fancy] : typographic) {
        if (plain == symbol && rest.starts_with(fancy)) return fancy.size();
    }
    return 0;
}

void Scanner::advance(std::size_t length) {
    taken_end_ = offset_ += length;
    skip_space();
}

void Scanner::skip_space() {
    while (true) {
        const auto space = std::ranges::find_if(spaces, [this](std::string_view one) { return sees(one); });
        if (space == spaces.end()) return;
        offset_ += space->size();
    }
}

bool Scanner::take(std::string_view symbol) {
    const std::size_t length = length_of(symbol);
    if (length > 0) advance(length);
    return length > 0;
}

void Scanner::expect(std::string_view symbol) {
    if (!take(symbol)) fail_expecting(fmt::format("'{}'", symbol));
}

std::string_view Scanner::peek_name() const {
    return at_end() || is_digit(text_[offset_]) ? std::string_view() : leading_word(text_.substr(offset_));
}

bool Scanner::take_name(std::string_view name) {
    return peek_name() == name && take(name);
}

std::optional<std::string> Scanner::take_string() {
    const std::string_view quote = sees("'") ? "'" : "\"";
    if (!sees(quote)) return std::nullopt;
    const std::size_t start = offset_;
    // Between plain quotes, a typographic one is a character like any other.
    const bool is_plain = length_of(quote) == 1 && text_.find(quote, start + 1) != std::string_view::npos;
    offset_ += length_of(quote);
    std::string value;
    while ((is_plain && length_of(quote) != 1) || !take(quote)) {
        if (at_end()) fail("the quotes are never closed", {start, offset_ - start});
        if (sees("\\") && offset_ + 1 < text_.size()) {
            value += take_escape();
        } else {
            value += text_[offset_++];
        }
    }
    return value;
}

std::string Scanner::take_escape() {
    const char letter = text_[offset_ + 1];
    const std::size_t digits = letter == 'x' ? 2 : (letter == 'u' ? 4 : (letter == 'U' ? 8 : 0));
    const std::string escape(text_.substr(offset_, 2 + digits));
    try {
        std::string character = unquoted_utf8("'" + escape + "'");
        offset_ += escape.size();
        return character;
    } catch (const Error&) {
        ++offset_;  // As in Python, a backslash that starts no escape stays.
        return "\\";
    }
}

std::string_view Scanner::take_bracketed() {
    const std::size_t start = offset_;
    std::int64_t depth = 0;
    do {
        if (at_end()) fail("the bracket is never closed", {start, 1});
        if (take_string()) continue;
        const char c = text_[offset_];
        if (c == '(' || c == '[' || c == '{') ++depth;
        if (c == ')' || c == ']' || c == '}') --depth;
        advance(1);
    } while (depth > 0);
    return text_.substr(start, taken_end_ - start);
}

bool Scanner::sees_integer() const {
    return (!at_end() && is_digit(text_[offset_])) || sees("-") || sees("+") || sees("(");
}

std::int64_t Scanner::sum(int depth) {
    const std::size_t start = offset_;
    std::int64_t value = product(depth);
    while (true) {
        if (take("+")) {
            check_overflow(sum_overflows(value, product(depth), value), start);
        } else if (take("-")) {
            check_overflow(difference_overflows(value, product(depth), value), start);
        } else {
            return value;
        }
    }
}

std::int64_t Scanner::product(int depth) {
    const std::size_t start = offset_;
    std::int64_t value = power(depth);
    while (true) {
        if (take("*")) {
            check_overflow(product_overflows(value, power(depth), value), start);
        } else if (take("//")) {
            const std::int64_t divisor = power(depth);
            if (divisor <= 0) fail("the divisor must be positive", span_from(start));
            value = value / divisor - (value % divisor < 0 ? 1 : 0);
        } else {
            if (sees("/")) fail("'/' gives a float: divide with '//'", {offset_, 1});
            return value;
        }
    }
}

std::int64_t Scanner::power(int depth) {
    const std::size_t start = offset_;
    if (depth > deepest_nesting) fail("the number is nested too deeply", {start, 1});
    if (take("+")) return power(depth + 1);
    std::int64_t base = 0;
    if (take("-")) {
        check_overflow(difference_overflows(0, power(depth + 1), base), start);
        return base;
    }
    if (take("(")) {
        base = sum(depth + 1);
        expect(")");
    } else {
        base = literal();
    }
    if (!take("**")) return base;
    const std::int64_t exponent = power(depth + 1);
    if (exponent < 0 || exponent > 63) fail("the exponent must be from 0 to 63", span_from(start));
    std::int64_t value = 1;
    for (std::int64_t i = 0; i < exponent; ++i) check_overflow(product_overflows(value, base, value), start);
    return value;
}

std::int64_t Scanner::literal() {
    if (at_end() || !is_digit(text_[offset_])) fail_expecting("an integer");
    const std::size_t start = offset_;
    std::size_t end = start;
    while (end < text_.size() && (is_word_character(text_[end]) || text_[end] == '.')) ++end;
    const std::string_view word = text_.substr(start, end - start);
    advance(word.size());
    std::int64_t value = 0;
    for (const char c : word) {
        if (c == '_') continue;
        if (!is_digit(c)) fail(fmt::format("{} is not an integer", word), span_from(start));
        check_overflow(product_overflows(value, 10, value) || sum_overflows(value, c - '0', value), start);
    }
    return value;
}

void Scanner::check_overflow(bool overflowed, std::size_t start) const {
    if (overflowed) fail("the number does not fit in 64 bits", span_from(start));
}

void Scanner::fail_expecting(std::string_view wanted) const {
    if (at_end()) fail(fmt::format("expected {} at the end", wanted), {taken_end_, 0});
    std::size_t length = std::max<std::size_t>(leading_word(text_.substr(offset_)).size(), 1);
    while (offset_ + length < text_.size() && (text_[offset_ + length] & 0xc0) == 0x80) ++length;
    fail(fmt::format("expected {}, not '{}'", wanted, text_.substr(offset_, length)), {offset_, length});
}

void Scanner::fail(const std::string& message, TextSpan span) {
    throw Error(ErrorKind::InvalidArgument, message, span);
}

}  // namespace loupe
