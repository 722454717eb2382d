#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>

#include "core/io/file.h"
#include "core/io/io_error.h"
#include "core/io/program.h"
#include "core/tensor/literal.h"

/// Where other programs keep their settings.
namespace loupe::remote {

/// The first of these variables that is not empty, or else the fallback.
inline std::string variable_or(std::initializer_list<const char*> names, const std::string& fallback = {}) {
    for (const char* name : names) {
        std::string value(trimmed(platform::environment_variable(name).value_or("")));
        if (!value.empty()) return value;
    }
    return fallback;
}

/// "" if it is missing. The path may start with "~/".
inline std::string text_in_file(std::string path) {
    constexpr std::int64_t most_bytes = 1 << 20;
    if (path.starts_with("~/")) path.replace(0, 1, variable_or({"HOME", "USERPROFILE"}));
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path_from_text(path), unknown)) return {};
    const std::string text = File::open(path_from_text(path))->read_start(most_bytes);
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A line break in one would end its header, and start another.
inline void require_one_line(const std::string& secret, const std::string& what) {
    if (std::ranges::any_of(secret, [](unsigned char byte) { return byte < ' '; }))
        throw_invalid(what + " has a line break or another control character in it");
}

}  // namespace loupe::remote
