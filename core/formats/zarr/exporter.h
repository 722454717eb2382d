#pragma once

#include "core/formats/exporter.h"

namespace loupe::zarr {

/// Writes a folder of version 3: an array for a lone tensor without a name, and otherwise a group.
const Exporter& zarr_exporter();

}  // namespace loupe::zarr
