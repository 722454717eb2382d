#pragma once

#include "core/formats/formats.h"

namespace loupe {

Format onnx_format();

}  // namespace loupe
