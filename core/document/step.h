#pragma once

#include <cstdint>
#include <string>

namespace loupe {

/// One step of a document's history, as plain text: all that is needed to take it again.
struct Step {
    enum class Kind : std::uint8_t {
        Statement,        ///< `text` is a statement, which may be a replacement such as `x = x.T`.
        Rename,           ///< A tensor or group gets the full name `text`.
        Delete,           ///< A tensor, or a group with all that it holds.
        Duplicate,        ///< `text` is the full name of the tensor's copy.
        Add,              ///< `text` is the right side of a replacement, such as `zeros((2, 3), 'float16')`.
        SetAttribute,     ///< The key `text` gets `value`; see `parse_attribute`.
        RemoveAttribute,  ///< The key `text`.
    };

    Kind kind = Kind::Statement;
    /// Of the tensor or group, as the steps before leave it. For an attribute, "" is the file.
    std::string name;
    std::string text;
    std::string value;

    friend bool operator==(const Step&, const Step&) = default;
};

}  // namespace loupe
