#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// HDF5, and what is built on it: netCDF-4, MATLAB 7.3, NeXus.
Format hdf5_format();

}  // namespace loupe
