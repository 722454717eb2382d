#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// Its one tensor has the name "".
Format npy_format();

}  // namespace loupe
