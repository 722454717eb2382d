#pragma once

#include "core/formats/hdf5/library/references.h"
#include "core/formats/hdf5/library/types.h"

namespace loupe::hdf5 {

// These read only the dataset's header, and need a Turn.
DatasetInfo describe_dataset(hid_t dataset, References& references);
std::vector<Mapping> read_mappings(hid_t dataset);

}  // namespace loupe::hdf5
