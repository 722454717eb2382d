#pragma once

#include "core/formats/container.h"
#include "core/formats/zarr/store/store.h"

namespace loupe::zarr {

/// `structure_obstacle` is why no metadata may be edited, if there is such a reason.
std::unique_ptr<Container> open_store(InputPtr input, StorePtr store, std::string structure_obstacle);

}  // namespace loupe::zarr
