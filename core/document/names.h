#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/formats/container.h"

namespace loupe {

/// The tensors of every group, depth first. A group that cannot be read stands in for them, with its error.
std::vector<Entry> all_tensors(const Container& container, const std::stop_token& stop);

struct Format;

/// The one of `all` that needs no name, or null. Interpretations do not count beside the one tensor that is stored.
const Entry* only_tensor(std::span<const Entry> all, const Format& format);

/// The first few names, quoted: "'a', 'b', 'c' and 9 more".
std::string some_names(std::span<const Entry> entries);

/// The few entries that `name` may have been meant for, likeliest first.
std::vector<Entry> entries_named_like(std::span<const Entry> entries, const std::string& name);

}  // namespace loupe
