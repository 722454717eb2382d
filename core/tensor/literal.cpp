#include "literal.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "error.h"
#include "utf8.h"

namespace loupe {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view escape_letters = "\\tnr'\"0abfv";
constexpr std::u32string_view escaped_characters(U"\\\t\n\r'\"\0\a\b\f\v", escape_letters.size());

/// Leaves out controls, what is invisible or changes the direction of text, and numbers that are no characters.
bool is_printable(char32_t c) {
    const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
    return !(c < 0x20 || within(0x7f, 0xa0) || c == 0xad || within(0x2000, 0x200f) || within(0x2028, 0x202f) ||
             within(0x205f, 0x206f) || within(0xd800, 0xf8ff) || c == 0xfeff || c > 0x10ffff);
}

std::string quoted(std::u32string_view characters, bool ascii_only) {
    const char quote = characters.find(U'\'') != npos && characters.find(U'"') == npos ? '"' : '\'';
    std::string text(1, quote);
    for (const char32_t c : characters) {
        if (c == static_cast<char32_t>(quote) || escaped_characters.substr(0, 4).find(c) != npos) {
            text += {'\\', escape_letters[escaped_characters.find(c)]};
        } else if (is_printable(c) && (c < 0x80 || !ascii_only)) {
            append_utf8(text, c);
        } else {
            text += c <= 0xff ? "\\x" : (c <= 0xffff ? "\\u" : "\\U");
            for (int digit = c <= 0xff ? 2 : (c <= 0xffff ? 4 : 8); digit-- > 0;)
                text += "0123456789abcdef"[c >> (4 * digit) & 15];
        }
    }
    return text + quote;
}

/// `rest` starts after the backslash.
char32_t take_escape(std::string_view& rest) {
    const std::string_view whole = rest;
    const char letter = rest.front();
    rest.remove_prefix(1);
    const bool is_octal = letter == '0' && !rest.empty() && rest.front() >= '0' && rest.front() <= '7';
    if (const auto at = escape_letters.find(letter); at != npos && !is_octal) return escaped_characters[at];
    const std::size_t length = letter == 'x' ? 2 : (letter == 'u' ? 4 : (letter == 'U' ? 8 : 0));
    std::uint32_t number = 0;
    if (length == 0 || rest.size() < length ||
        std::from_chars(rest.data(), rest.data() + length, number, 16).ptr != rest.data() + length) {
        throw_invalid("a backslash is followed by " + excerpt(whole.substr(0, length + 1)) + ", which is no escape");
    }
    rest.remove_prefix(length);
    return number;
}

/// The length of the literal that `text` starts with.
std::size_t quoted_length(std::string_view text) {
    for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == text.front()) return at + 1;
    }
    throw_invalid("a quote is not closed in " + excerpt(text));
}

/// `widen` gives the characters of a run without escapes.
template <class Widen>
std::u32string unquoted(std::string_view literal, const Widen& widen) {
    if (!is_quoted(literal) || quoted_length(literal) != literal.size()) {
        throw_invalid(excerpt(literal) + " is not one string in quotes");
    }
    std::u32string characters;
    std::string_view rest = literal.substr(1, literal.size() - 2);
    for (auto at = rest.find('\\'); at != npos; at = rest.find('\\')) {
        characters += widen(rest.substr(0, at));
        rest.remove_prefix(at + 1);
        characters += take_escape(rest);
    }
    return characters + widen(rest);
}

std::u32string widened(std::string_view bytes) {
    std::u32string characters;
    for (const char byte : bytes) characters += static_cast<unsigned char>(byte);
    return characters;
}

}  // namespace

std::string quoted_characters(std::u32string_view characters) {
    return quoted(characters, false);
}

std::string quoted_utf8(std::string_view text) {
    return quoted(decode_utf8(text), false);
}

std::string quoted_bytes(std::string_view bytes) {
    return quoted(widened(bytes), true);
}

bool is_quoted(std::string_view text) {
    return text.starts_with('\'') || text.starts_with('"');
}

std::u32string unquoted_characters(std::string_view literal) {
    return unquoted(literal, decode_utf8);
}

std::string unquoted_utf8(std::string_view literal) {
    return encode_utf8(unquoted_characters(literal));
}

std::string unquoted_bytes(std::string_view literal) {
    std::string bytes;
    for (const char32_t character : unquoted(literal, widened)) {
        if (character > 0xff) throw_invalid(excerpt(literal) + " has an escape that is more than a byte");
        bytes += static_cast<char>(character);
    }
    return bytes;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t most_characters = 60;
    std::u32string start = decode_utf8(text.substr(0, 4 * (most_characters + 1)));
    if (start.size() > most_characters) {
        start.resize(most_characters + 1);
        start.back() = U'…';
    }
    return quoted_characters(start);
}

std::vector<std::string_view> split_items(std::string_view text, char separator) {
    std::vector<std::string_view> items;
    std::size_t start = 0;
    std::int64_t depth = 0;
    for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
        const char c = text[at];
        if (is_quoted(text.substr(at))) at += quoted_length(text.substr(at)) - 1;
        if (c == '(' || c == '[' || c == '{') ++depth;
        if (c == ')' || c == ']' || c == '}') --depth;
        if (c != separator || depth != 0) continue;
        items.push_back(trimmed(text.substr(start, at - start)));
        if (items.back().empty()) throw_invalid("an item is missing in " + excerpt(text));
        start = at + 1;
    }
    if (depth != 0) throw_invalid("the brackets do not match in " + excerpt(text));
    if (const std::string_view last = trimmed(text.substr(start)); !last.empty()) items.push_back(last);
    return items;
}

std::vector<std::string_view> items_between(std::string_view text, std::string_view brackets) {
    text = trimmed(text);
    if (!text.starts_with(brackets.front()) || !text.ends_with(brackets.back())) {
        throw_invalid(excerpt(text) + " is not a list in " + std::string(brackets));
    }
    return split_items(text.substr(1, text.size() - 2), ',');
}

}  // namespace loupe
