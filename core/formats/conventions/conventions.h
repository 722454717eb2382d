#pragma once

#include <memory>

#include "core/formats/container.h"
#include "core/formats/input.h"

namespace loupe {

/// `stored`, with what MATLAB, netCDF, CF and NeXus mean by their attributes: interpretations beside the entries,
/// axes, and the default tensor. Its entries keep their names, dtypes and values.
/// It reads nothing until it is asked, and of a file without conventions only the attributes of the first few entries.
std::unique_ptr<Container> with_conventions(std::unique_ptr<Container> stored, const Input& input);

/// For a format's `python_loader`. Throws NotImplemented for the name of an interpretation, which no library knows.
void require_stored_name(const std::string& name);

}  // namespace loupe
