#include "core/formats/npy/python_literal.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/formats/text.h"
#include "core/tensor/error.h"

namespace loupe {
namespace {

using Kind = PythonLiteral::Kind;

class Parser {
public:
    explicit Parser(std::string_view source) : source_(source), rest_(source) {}

    PythonLiteral whole() {
        PythonLiteral result = value(0);
        skip_blanks();
        if (!rest_.empty()) fail("nothing more");
        return result;
    }

private:
    static constexpr int deepest_nesting = 64;

    [[noreturn]] void fail(std::string_view expected) const {
        throw Error(ErrorKind::BadFile, fmt::format("expected {} at byte {}", expected, source_.size() - rest_.size()));
    }

    void skip_blanks() {
        while (!rest_.empty()) {
            const char c = rest_.front();
            if (c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != '\f' && c != '#') return;
            rest_.remove_prefix(c == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
        }
    }

    bool take(std::string_view token) {
        skip_blanks();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    PythonLiteral value(int depth) {
        if (depth > deepest_nesting) fail("fewer brackets");
        if (take("{")) return sequence(Kind::Dict, "}", depth);
        if (take("[")) return sequence(Kind::List, "]", depth);
        if (take("(")) return sequence(Kind::Tuple, ")", depth);
        if (take("True")) return {.kind = Kind::Bool, .number = 1};
        if (take("False")) return {.kind = Kind::Bool};
        if (take("None")) return {};
        return at_text() ? text() : integer();
    }

    PythonLiteral sequence(Kind kind, std::string_view closer, int depth) {
        PythonLiteral result{.kind = kind};
        // The keys and values of a header.
        if (depth == 0) result.items.reserve(6);
        while (!take(closer)) {
            result.items.push_back(value(depth + 1));
            if (kind == Kind::Dict) {
                if (!take(":")) fail("':'");
                result.items.push_back(value(depth + 1));
            }
            if (take(",")) continue;
            if (!take(closer)) fail(fmt::format("',' or '{}'", closer));
            // Without a comma, round brackets only group.
            if (kind == Kind::Tuple && result.items.size() == 1) return std::move(result.items.front());
            break;
        }
        return result;
    }

    PythonLiteral integer() {
        if (take("+")) skip_blanks();
        PythonLiteral result{.kind = Kind::Integer};
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), result.number);
        if (error != std::errc{}) fail(error == std::errc::result_out_of_range ? "a smaller number" : "a value");
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        if (rest_.starts_with('L')) rest_.remove_prefix(1);  // Python 2's long.
        return result;
    }

    bool at_text() {
        skip_blanks();
        const std::size_t quote = rest_.substr(0, 2).find_first_of("'\"");
        return quote == 0 || (quote == 1 && std::string_view("uUbBrR").find(rest_[0]) != std::string_view::npos);
    }

    char next_in_text() {
        if (rest_.empty()) fail("a closing quote");
        const char c = rest_.front();
        rest_.remove_prefix(1);
        return c;
    }

    /// Neighbouring strings join, as in Python.
    PythonLiteral text() {
        PythonLiteral result{.kind = Kind::Text};
        while (at_text()) {
            char quote = next_in_text();
            const bool raw = quote == 'r' || quote == 'R';
            if (quote != '\'' && quote != '"') quote = next_in_text();
            for (char c = next_in_text(); c != quote; c = next_in_text()) {
                if (c != '\\') {
                    result.text += c;
                } else if (raw) {
                    result.text += {c, next_in_text()};
                } else {
                    escape(result.text);
                }
            }
        }
        return result;
    }

    void escape(std::string& text) {
        constexpr std::string_view letters = "\\'\"abfnrtv";
        constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
        if (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '7') return append_utf8(text, code(1, 3, 8));
        const char c = next_in_text();
        if (c == 'x') return append_utf8(text, code(2, 2, 16));
        if (c == 'u') return append_utf8(text, code(4, 4, 16));
        if (c == 'U') return append_utf8(text, code(8, 8, 16));
        if (const std::size_t known = letters.find(c); known != std::string_view::npos) {
            text += meanings[known];
        } else if (c != '\n') {
            text += {'\\', c};
        }
    }

    char32_t code(std::size_t fewest_digits, std::size_t most_digits, int base) {
        std::uint32_t number = 0;
        const char* const limit = rest_.data() + std::min(most_digits, rest_.size());
        const auto digits =
            static_cast<std::size_t>(std::from_chars(rest_.data(), limit, number, base).ptr - rest_.data());
        if (digits < fewest_digits) fail("the digits of an escape");
        rest_.remove_prefix(digits);
        return number;
    }

    std::string_view source_;
    std::string_view rest_;
};

}  // namespace

PythonLiteral PythonLiteral::parse(std::string_view source) {
    return Parser(source).whole();
}

}  // namespace loupe
