#pragma once

#include <string>

#include "core/formats/container.h"
#include "core/formats/pickle/members.h"

namespace loupe::pickle {

/// Much as Python's `repr` gives it, ending in "…" if it is cut near `limit_bytes`.
std::string printed(Value value, std::size_t limit_bytes);

/// What a member adds to a tensor's name: Python's `str` of its key, or else its label.
std::string name_of(const Member& member);
/// The Python that reaches it from its owner, such as "['model']" or ".weight"; nothing if that is not known.
std::optional<std::string> python_step(const Member& member);

/// Text, a number, or a short list of either is kept as that, and all else as JSON. The attribute shares the graph.
Attribute attribute_of(std::string name, Value value, std::size_t shown_bytes);

}  // namespace loupe::pickle
