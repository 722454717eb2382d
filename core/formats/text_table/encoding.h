#pragma once

#include <string>
#include <string_view>

#include "core/io/bytes.h"

namespace loupe::text_table {

/// A file's text without its byte-order mark, in an encoding that agrees with ASCII: UTF-16 becomes UTF-8 as it is
/// read. That takes one pass over a UTF-16 file, or over its first `limit_bytes`, and none over any other.
BytesPtr narrow_text(const BytesPtr& file, std::int64_t limit_bytes = INT64_MAX);

/// Text that is not UTF-8 is taken for Windows-1252.
std::string to_utf8(std::string_view text);

}  // namespace loupe::text_table
