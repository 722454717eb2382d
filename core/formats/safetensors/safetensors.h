#pragma once

#include "core/formats/formats.h"

namespace loupe {

Format safetensors_format();

}  // namespace loupe
