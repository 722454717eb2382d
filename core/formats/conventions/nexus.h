#pragma once

#include "core/formats/conventions/node.h"

namespace loupe::conventions {

/// The signal that the `default` attributes lead to, or without them that of the first NXdata in the first NXentry.
std::optional<std::string> nexus_default(const Node& top);

/// Sets the axes that its NXdata group, or its own `axes`, give a tensor. Bin edges become the centres between them.
void add_nexus_axes(const Node& tensor, const Shape& shape, std::vector<AxisInfo>& axes);

}  // namespace loupe::conventions
