#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/tensor/source.h"

namespace loupe {

/// What a user means by `text` as the value of an attribute. One that exists keeps its dtype, `old_dtype`, and throws
/// if that cannot hold the value. A new one is the first that the format `can_hold` of: True or False, integers, floats
/// and a list of quoted texts; else it is text. In quotes it is always text.
SourcePtr parse_attribute(const std::string& text, std::optional<DType> old_dtype,
                          const std::function<bool(const SourcePtr&)>& can_hold);

}  // namespace loupe
