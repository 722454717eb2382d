#pragma once

#include "core/formats/formats.h"

namespace loupe {

Format gguf_format();

}  // namespace loupe
