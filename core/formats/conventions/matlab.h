#pragma once

#include "core/formats/conventions/node.h"

namespace loupe::conventions {

/// A variable of a MAT 7.3 file as MATLAB has it. Nothing where that is what the file stores.
std::optional<Meaning> matlab_meaning(const Node& variable);

}  // namespace loupe::conventions
