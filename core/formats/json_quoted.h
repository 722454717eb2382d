#pragma once

#include <string>
#include <string_view>

namespace loupe {

/// A JSON string, with only the escapes that it needs. A byte that is not UTF-8 becomes U+FFFD.
std::string json_quoted(std::string_view text);

}  // namespace loupe
