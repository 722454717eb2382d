#include "core/formats/hdf5/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/tensor/utf8.h"

namespace loupe::hdf5 {

std::vector<std::string> parts_of_path(std::string_view path) {
    std::vector<std::string> parts;
    while (!path.empty()) {
        const std::string_view part = path.substr(0, path.find('/'));
        if (!part.empty() && part != ".") parts.emplace_back(part);
        path.remove_prefix(std::min(part.size() + 1, path.size()));
    }
    return parts;
}

std::string normal_name(std::string_view path) {
    std::string name;
    for (const std::string& part : parts_of_path(path)) name.append(name.empty() ? "" : "/").append(part);
    return name;
}

std::string escaped(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const auto first = static_cast<unsigned char>(bytes.front());
        if (const auto character = take_utf8(bytes)) {
            append_utf8(text, *character);
        } else {
            text += fmt::format("\\x{:02x}", first);
        }
    }
    return text;
}

std::string unescaped(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned value = 0;
        if (text.size() >= 4 && text.starts_with("\\x")) std::from_chars(text.data() + 2, text.data() + 4, value, 16);
        const bool is_escape = value >= 0x80;
        bytes += is_escape ? static_cast<char>(value) : text[0];
        text.remove_prefix(is_escape ? 4 : 1);
    }
    return bytes;
}

}  // namespace loupe::hdf5
