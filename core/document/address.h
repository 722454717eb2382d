#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace loupe {

/// `FILE` or `FILE::NAME`, as a user writes it.
struct Address {
    std::filesystem::path path;
    std::optional<std::string> tensor_name;

    /// Both a path and a name may hold "::", so the longest start of `text` that exists is the path.
    /// If none does, and in a URL, the path ends at the first "::".
    static Address parse(std::string_view text);
};

}  // namespace loupe
