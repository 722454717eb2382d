#pragma once

#include <string_view>

#include "core/formats/formats.h"

namespace loupe {

/// HDF5, and what is built on it: netCDF-4, MATLAB 7.3, NeXus.
Format hdf5_format();

/// Ends the `storage_text` of a dataset whose text stands for references.
constexpr std::string_view references_as_paths = ", references shown as paths";

}  // namespace loupe
