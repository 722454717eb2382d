#include "core/io/platform_rules.h"

namespace loupe::platform {

std::string utf8_of(const std::filesystem::path& path) {
    return path.native();
}

std::filesystem::path path_of_utf8(std::string_view text) {
    return text;
}

bool has_plain_names(std::string_view key) {
    return key.find('\0') == std::string_view::npos;
}

}  // namespace loupe::platform
