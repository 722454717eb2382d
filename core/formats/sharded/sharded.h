#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// An index of shards, or the folder of a model.
Format sharded_format();

}  // namespace loupe
