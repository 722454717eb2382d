#include "utf8.h"

#include <array>
#include <bit>

#include "error.h"

namespace loupe {
namespace {

constexpr char32_t replacement_character = 0xfffd;

/// The length of a character in UTF-8; 0 for a number that is no character.
int length_of(char32_t character) {
    if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff)) return 0;
    if (character < 0x800) return character < 0x80 ? 1 : 2;
    return character < 0x10000 ? 3 : 4;
}

}  // namespace

std::optional<char32_t> take_utf8(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (lead < 0x80) return lead;
    const int length = std::countl_one(lead);
    if (length < 2 || length > 4 || std::ssize(text) < length - 1) return std::nullopt;
    const std::string_view tail = text.substr(0, static_cast<std::size_t>(length) - 1);
    char32_t character = lead & (0x7fU >> length);
    for (const char byte : tail) {
        if ((byte & 0xc0) != 0x80) return std::nullopt;
        character = character << 6 | static_cast<char32_t>(byte & 0x3f);
    }
    if (length_of(character) != length) return std::nullopt;
    text.remove_prefix(tail.size());
    return character;
}

void append_utf8(std::string& text, char32_t character) {
    constexpr std::array<char32_t, 4> lead_marks{0x00, 0xc0, 0xe0, 0xf0};
    if (length_of(character) == 0) character = replacement_character;
    int tail = length_of(character) - 1;
    text += static_cast<char>(lead_marks[static_cast<std::size_t>(tail)] | character >> (6 * tail));
    while (tail-- > 0) text += static_cast<char>(0x80 | (character >> (6 * tail) & 0x3f));
}

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        if (!take_utf8(text)) return false;
    }
    return true;
}

std::u32string decode_utf8(std::string_view text) {
    std::u32string characters;
    while (!text.empty()) {
        const char32_t escape = 0xdc00 + static_cast<unsigned char>(text.front());
        characters += take_utf8(text).value_or(escape);
    }
    return characters;
}

std::string encode_utf8(std::u32string_view characters) {
    std::string text;
    for (const char32_t character : characters) {
        if (character >= 0xdc80 && character <= 0xdcff) {
            text += static_cast<char>(character);
        } else if (length_of(character) > 0) {
            append_utf8(text, character);
        } else {
            throw_invalid("the text holds the number " + std::to_string(character) + ", which is no character");
        }
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
}

}  // namespace loupe
