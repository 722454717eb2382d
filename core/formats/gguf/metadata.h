#pragma once

#include "core/formats/container.h"
#include "core/formats/gguf/header.h"

namespace loupe::gguf {

/// It reads only the start of a long value. An array of arrays is JSON.
Attribute attribute_of(const BytesPtr& file, std::endian order, const Key& key);

/// A name as it is shown and asked for.
std::string shown_name(std::string_view stored);

/// Why no key can hold these values; empty if one can.
std::string value_obstacle(const Source& values);

/// The type of a key's value, or of its items.
std::uint32_t item_type_of(const Bytes& file, std::endian order, const Key& key);

/// The type and the value as a file holds them. Where they fit `former_item_type`, they take it.
std::string encode_value(const Source& values, std::optional<std::uint32_t> former_item_type, std::endian order);

void append_string(std::string& bytes, std::string_view text, std::endian order);

}  // namespace loupe::gguf
