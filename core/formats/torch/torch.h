#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// What torch.save, torch.jit.save and pickle.dump write.
Format torch_format();

}  // namespace loupe
