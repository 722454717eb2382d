#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/formats/json.h"
#include "core/tensor/error.h"
#include "core/tensor/utf8.h"

namespace loupe {
namespace {

constexpr int deepest_json = 64;
constexpr std::int64_t most_json_values = 4'000'000;

class JsonParser {
public:
    explicit JsonParser(std::string_view source) : source_(source), rest_(source) {}

    Json document() {
        take("\xef\xbb\xbf");
        Json result = value(0);
        skip_space();
        if (!rest_.empty()) fail("more follows the value");
        return result;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        const auto line = 1 + std::ranges::count(source_.substr(0, source_.size() - rest_.size()), '\n');
        throw Error(ErrorKind::BadFile,
                    fmt::format("bad JSON in line {}: {}", line, rest_.empty() ? "it is truncated" : cause));
    }

    void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool take(std::string_view word) {
        const bool is_there = rest_.starts_with(word);
        if (is_there) rest_.remove_prefix(word.size());
        return is_there;
    }

    bool take_mark(std::string_view mark) {
        skip_space();
        return take(mark);
    }

    void expect(std::string_view mark) {
        if (!take_mark(mark)) fail(fmt::format("expected '{}'", mark));
    }

    Json value(int depth) {
        if (depth > deepest_json) fail("it is nested more than 64 deep");
        if (++value_count_ > most_json_values) fail("it holds more than 4 million values");
        if (take_mark("\"")) return Json::of_text(text());
        if (take("[")) return collection(Json::Kind::List, "]", depth);
        if (take("{")) return collection(Json::Kind::Object, "}", depth);
        if (take("null")) return {};
        if (take("true")) return Json::of_bool(true);
        if (take("false")) return Json::of_bool(false);
        return number();
    }

    Json collection(Json::Kind kind, std::string_view closer, int depth) {
        Json result{kind};
        if (take_mark(closer)) return result;
        do {
            if (kind == Json::Kind::Object) {
                expect("\"");
                result.keys.push_back(text());
                expect(":");
            }
            result.items.push_back(value(depth + 1));
        } while (take_mark(","));
        expect(closer);
        return result;
    }

    Json number() {
        const std::string_view start = rest_;
        const auto digits = [&] {
            const std::size_t count = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
            if (count == 0) fail("expected a value");
            rest_.remove_prefix(count);
        };
        if (!take("NaN") && !take("Infinity") && !take("-Infinity")) {
            take("-");
            digits();
            if (take(".")) digits();
            if (take("e") || take("E")) {
                if (!take("+")) take("-");
                digits();
            }
        }
        return {Json::Kind::Number, std::string(start.substr(0, start.size() - rest_.size()))};
    }

    /// After the opening quote.
    std::string text() {
        constexpr std::string_view letters = "\"\\/bfnrt";
        constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
        std::string result;
        while (true) {
            const std::size_t plain = std::min(rest_.find_first_of("\"\\"), rest_.size());
            result += rest_.substr(0, plain);
            rest_.remove_prefix(plain);
            if (take("\"")) return result;
            if (take("\\u")) {
                append_escaped(result);
                continue;
            }
            const std::size_t letter = rest_.size() < 2 ? std::string_view::npos : letters.find(rest_[1]);
            if (letter == std::string_view::npos) fail("an unknown escape");
            result += meanings[letter];
            rest_.remove_prefix(2);
        }
    }

    /// 0 if they are not four hexadecimal digits.
    static std::uint32_t unit_of(std::string_view digits) {
        std::uint32_t unit = 0;
        const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
        return end - digits.data() == 4 ? unit : 0;
    }

    void append_escaped(std::string& result) {
        const std::uint32_t unit = unit_of(rest_.substr(0, 4));
        if (unit == 0 && !rest_.starts_with("0000")) fail("an unknown escape");
        rest_.remove_prefix(4);
        const std::uint32_t next = rest_.starts_with("\\u") ? unit_of(rest_.substr(2, 4)) : 0;
        if (unit >> 10U == 0x36 && next >> 10U == 0x37) {
            rest_.remove_prefix(6);
            append_utf8(result, 0x10000 + ((unit & 0x3ffU) << 10U | (next & 0x3ffU)));
        } else if (unit >> 11U == 0x1b) {
            // Python writes a surrogate without a partner for a byte of a file name, so it must survive.
            result +=
                {'\xed', static_cast<char>(0x80U | (unit >> 6U & 0x3fU)), static_cast<char>(0x80U | (unit & 0x3fU))};
        } else {
            append_utf8(result, unit);
        }
    }

    std::string_view source_;
    std::string_view rest_;
    std::int64_t value_count_ = 0;
};

}  // namespace

Json Json::parse(std::string_view source) {
    return JsonParser(source).document();
}

}  // namespace loupe
