#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor/source.h"

namespace loupe {

/// New values for one storage.
struct StorageChange {
    /// Any tensor over that storage.
    std::string tensor_name;
    /// The whole storage as it should be.
    SourcePtr values;
    /// Whether an ascending region may hold an element that differs from the file. It is cheap on any region, so a
    /// writer finds the changed blocks of a huge storage by halving. Safe from several threads.
    std::function<bool(const Region&)> touches;
};

/// A change to what a file holds, beyond its values.
struct StructureEdit {
    enum class Kind : std::uint8_t {
        Rename,           ///< A tensor or group gets the full name `text`, which is free. Groups on its way are made.
        Remove,           ///< A tensor, or a group with all that it holds.
        Add,              ///< A tensor of `values`, under a free name. Groups on its way are made.
        Replace,          ///< A tensor takes the shape and dtype of `values` too. It keeps its attributes.
        SetAttribute,     ///< The key `text` gets `values`: text as DType::String, or numbers.
        RemoveAttribute,  ///< The key `text`.
    };

    Kind kind = Kind::Rename;
    /// As the edits before this one leave it. For an attribute, "" is the file.
    std::string name;
    std::string text;
    SourcePtr values;
};

/// What a save writes: first the values, under the names that the file has, and then the structure, in order.
/// The sources may read from the file itself.
struct Changes {
    std::vector<StorageChange> values;
    std::vector<StructureEdit> structure;
};

/// A tensor as a save leaves it.
struct PlannedTensor {
    std::string name;
    /// What it is or replaces in the file; nothing for an added one.
    std::optional<std::string> original_name;
    /// Of an added or replaced one.
    SourcePtr new_values;
};

/// For a format that writes all its tensors anew: what the edits make of these, in the same order, added ones last.
std::vector<PlannedTensor> plan_tensors(const std::vector<std::string>& names, const std::vector<StructureEdit>& edits);

}  // namespace loupe
