#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/tensor/source.h"

/// What `Source::extension<T>()` may give. More members will be added at the end of each.
namespace loupe {

struct Origin {
    /// Absolute.
    std::filesystem::path path;
    /// Empty for the one tensor of a file without names.
    std::string name;
    /// "HDF5"
    std::string format;
};

struct Attributes {
    /// By name, as text for people to read. Long values are abbreviated.
    std::map<std::string, std::string> values;
};

struct Axes {
    struct Axis {
        /// May be empty.
        std::string name;
        /// One value for each index of the axis, or null.
        SourcePtr coordinates;
    };

    /// One for each axis of the source.
    std::vector<Axis> axes;
};

struct StorageInfo {
    /// For people: "contiguous, big-endian", "64×64×64 chunks, shuffle, gzip".
    std::string description;
    /// Equal for tensors of one file that share their elements.
    std::string id;
    /// The source's own, except for an enum, which the source gives as its integer.
    DType dtype = DType::Float32;
};

}  // namespace loupe
