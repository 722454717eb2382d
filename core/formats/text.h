#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/tensor/utf8.h"

namespace loupe {

/// Valid UTF-8 from whatever a file holds, ending in "…" if it had to be cut to `limit_bytes`.
std::string abbreviated(std::string_view text, std::size_t limit_bytes);

/// "96 B", "1.5 GiB"
std::string size_text(double size_bytes);

/// "1 tensor", "2 tensors"
std::string counted(std::int64_t count, std::string_view noun);

/// A message without the "subject: " that it may start with.
std::string without_subject(std::string_view message, std::string_view subject);

/// Whether it has no control characters but those that text files have.
bool is_text(std::string_view bytes);

/// Whether it is one JSON value, by the strict rules.
bool is_json(std::string_view text);

}  // namespace loupe
