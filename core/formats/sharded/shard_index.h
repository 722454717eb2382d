#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/io/bytes.h"

namespace loupe::sharded {

/// The content of a file such as model.safetensors.index.json.
struct ShardIndex {
    static constexpr std::int64_t longest_bytes = 100'000'000;

    struct Member {
        std::string key;
        /// The text of a string, or else JSON.
        std::string value;
        bool is_string = false;
    };

    std::vector<Member> metadata;
    /// The name of each tensor, and that of its file.
    std::vector<std::pair<std::string, std::string>> weight_map;
    /// What else the top object holds.
    std::vector<Member> others;

    /// Whether it is a JSON object that mentions a weight map near its start.
    static bool may_be(const Bytes& file);
    /// Throws BadFile.
    static ShardIndex read(const Bytes& file);

    /// Changes a count in the metadata, if that has it.
    void add_to(std::string_view key, std::int64_t difference);
    /// As the Hugging Face libraries write it.
    std::string text() const;
};

}  // namespace loupe::sharded
