#include "core/formats/json_quoted.h"

#include <fmt/core.h>

#include "core/tensor/utf8.h"

namespace loupe {

std::string json_quoted(std::string_view text) {
    std::string result = "\"";
    while (!text.empty()) {
        const char32_t character = take_utf8(text).value_or(U'\ufffd');
        const std::size_t escape = std::u32string_view(U"\"\\\b\f\n\r\t").find(character);
        if (escape != std::u32string_view::npos) {
            result += {'\\', "\"\\bfnrt"[escape]};
        } else if (character < ' ') {
            result += fmt::format("\\u{:04x}", static_cast<int>(character));
        } else {
            append_utf8(result, character);
        }
    }
    return result + '"';
}

}  // namespace loupe
