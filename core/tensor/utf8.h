#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loupe {

/// Removes the first character from `text`, which is not empty. Where that is not UTF-8, it removes one byte and
/// returns nothing.
std::optional<char32_t> take_utf8(std::string_view& text);

/// A number that is no character becomes U+FFFD.
void append_utf8(std::string& text, char32_t character);

bool is_utf8(std::string_view text);

/// A byte that is not UTF-8 becomes U+DC80 and up, as in Python, and so survives the way back.
std::u32string decode_utf8(std::string_view text);
/// Throws InvalidArgument for any other number that is no character.
std::string encode_utf8(std::u32string_view characters);

/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace loupe
