#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// Its one array has the name "". Several are "arr_0", "arr_1" and so on, and "" is then the first too.
Format npy_format();

}  // namespace loupe
