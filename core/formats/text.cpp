#include "core/formats/text.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>

namespace loupe {

std::string abbreviated(std::string_view text, std::size_t limit_bytes) {
    std::string result;
    while (!text.empty() && result.size() < limit_bytes) {
        append_utf8(result, take_utf8(text).value_or(U'\ufffd'));
    }
    return text.empty() ? result : result + "…";
}

std::string size_text(double size_bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    std::size_t unit = 0;
    for (; size_bytes >= 1023.95 && unit + 1 < units.size(); ++unit) size_bytes /= 1024;
    return fmt::format("{:.{}f} {}", size_bytes, unit == 0 ? 0 : 1, units[unit]);
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string without_subject(std::string_view message, std::string_view subject) {
    const bool has_it = message.starts_with(subject) && message.substr(subject.size()).starts_with(": ");
    return std::string(has_it ? message.substr(subject.size() + 2) : message);
}

bool is_text(std::string_view bytes) {
    constexpr std::string_view usual = "\t\n\r\f\x1a";
    return std::ranges::none_of(bytes, [&](char c) { return (c & 0xe0) == 0 && usual.find(c) == usual.npos; });
}

bool is_json(std::string_view text) {
    simdjson::dom::parser parser;
    return parser.parse(text.data(), text.size()).error() == simdjson::SUCCESS;
}

}  // namespace loupe
