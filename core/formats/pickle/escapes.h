#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/io/bytes.h"

namespace loupe::pickle {

/// How a pickle spells the characters of a string.
enum class Spelling : std::uint8_t {
    Plain,       ///< A byte each.
    Utf8,        ///< As text from protocol 1 on.
    Quoted,      ///< As between the quotes of Python 2's `repr`.
    RawUnicode,  ///< Latin-1 with \u escapes, as text in protocol 0.
};

/// The text in UTF-8. Bytes that are not UTF-8 already count as Latin-1.
std::string unescaped_text(std::string_view spelled, Spelling spelling);

/// The bytes that are spelled as one character each. They are decoded as they are read, from the nearest place that an
/// earlier read has passed. Without `size_bytes`, this call goes through all of them to count.
BytesPtr unescaped_bytes(BytesPtr spelled, Spelling spelling, std::optional<std::int64_t> size_bytes);

}  // namespace loupe::pickle
