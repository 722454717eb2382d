#pragma once

#include "core/formats/hdf5/sources.h"

namespace loupe::hdf5 {

/// For a dataset that is contiguous, in its own file or in external ones, and whose type does not need the library.
Values flat_values(const Found& dataset);

}  // namespace loupe::hdf5
