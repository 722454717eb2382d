#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// Zarr 2 and 3: a folder, a file of metadata in one, or a zip archive.
Format zarr_format();

}  // namespace loupe
