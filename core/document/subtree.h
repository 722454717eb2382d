#pragma once

#include <string>
#include <vector>

#include "core/formats/container.h"

namespace loupe {

/// All that lies under a name in a file: the tensor of that name, or the group with what it holds.
struct Subtree {
    /// As in `all_tensors`.
    std::vector<Entry> tensors;
    /// The full names, from the top one on; "" is the file.
    std::vector<std::string> groups;
    /// What the names within it start with: "" or "a/b/".
    std::string prefix;

    /// `name` may start or end with a slash. It lists only the groups on the way there, and those within.
    static Subtree of(const Container& container, const std::string& name, const std::stop_token& stop);

    /// The top group has "".
    std::string relative_name(const std::string& name) const;
};

/// Whether it is a link with no tensor behind it, so that work on a whole file loses nothing by passing over it.
bool is_broken_link(const Entry& entry);

}  // namespace loupe
