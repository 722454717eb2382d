#pragma once

#include <string>
#include <vector>

#include "core/formats/input.h"

namespace loupe::sharded {

/// The files of one model, or of one part of it. Paths are relative to the folder that the user opened.
struct Weights {
    enum class Kind : std::uint8_t { Index, Shards, Single };

    /// The group that shows it; "" if it is all there is.
    std::string group;
    Kind kind = Kind::Single;
    /// The index, the single file, or every shard that there should be.
    std::vector<std::string> files;
};

/// The weights in a folder, by the names that Hugging Face's libraries give them. Empty if it is no model.
std::vector<Weights> find_weights(const Input& folder);

}  // namespace loupe::sharded
