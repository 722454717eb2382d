#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// Its tensors have the keys that `np.load` gives them.
Format npz_format();

}  // namespace loupe
