#pragma once

#include "core/formats/pickle/tree.h"
#include "core/formats/python_loader.h"

namespace loupe::torch {

constexpr std::string_view python_caution = "# This runs code from the file, so use it only on one that you trust.\n";

/// It opens the file, since only that tells keys from fields and indices.
PythonLoader checkpoint_in_python(const PythonRequest& request);

/// Statements that take the requested part out of the unpickled object in `x`.
PythonLoader part_of_object(const pickle::Tree& tree, const PythonRequest& request);

}  // namespace loupe::torch
