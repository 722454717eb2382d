#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/container.h"
#include "core/io/bytes.h"

namespace loupe::safetensors {

constexpr std::string_view metadata_key = "__metadata__";

/// A tensor in the header.
struct Item {
    std::string name;
    /// The header's word for the dtype.
    std::string code;
    std::optional<Shape> shape;
    /// From the start of the file; empty if the entry gives no valid range.
    platform::Extent extent;
    /// Whether it has all of the above, and the file holds its bytes. The dtype may still be unknown.
    bool is_whole = false;
    /// Why the tensor cannot be read; empty if it can.
    std::string error;
    /// The members of the entry that the format does not define, as JSON, each after a comma.
    std::string other_members;

    Entry entry() const;
};

struct MetadataPair {
    std::string key;
    std::string value;
    /// Whether the value is JSON and not a string, against the format's rule.
    bool is_json = false;

    /// The format has only strings, so any other value is given as Python prints it.
    static MetadataPair of(std::string key, const Tensor& values);
};

/// The JSON table at the start of a safetensors file, checked against the file's size.
struct Header {
    /// The format's own limit.
    static constexpr std::int64_t longest_bytes = 100'000'000;
    static constexpr std::int64_t length_field_bytes = 8;

    /// In the header's order. A name may occur twice.
    std::vector<Item> items;
    std::vector<MetadataPair> metadata;
    std::int64_t data_offset_bytes = 0;

    /// Whether a file starts with a length that the format allows, and then with a JSON object.
    static bool starts(const Bytes& file);

    /// Throws BadFile only if the header as a whole is truncated or damaged.
    static Header read(const Bytes& file);
};

}  // namespace loupe::safetensors
