#include "core/document/address.h"

#include "core/formats/input.h"
#include "core/io/io_error.h"

namespace loupe {

Address Address::parse(std::string_view text) {
    constexpr std::string_view separator = "::";
    Address address{path_from_text(text), std::nullopt};
    if (is_elsewhere(address.path)) {
        // An IPv6 host has colons of its own.
        const std::size_t end = text.find(separator, text.find('/', text.find("//") + 2));
        if (end == std::string_view::npos) return address;
        return {path_from_text(text.substr(0, end)), std::string(text.substr(end + separator.size()))};
    }
    std::error_code unknown;
    for (std::size_t end = text.size(); end > 1 && !std::filesystem::exists(address.path, unknown);) {
        end = text.rfind(separator, end - 1);
        if (end == 0 || end == std::string_view::npos) break;
        address = {path_from_text(text.substr(0, end)), std::string(text.substr(end + separator.size()))};
    }
    return address;
}

}  // namespace loupe
