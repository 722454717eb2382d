#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// The Tensor message of Vertex AI, in JSON or protobuf, alone or within a prediction request or response.
Format vertex_format();

}  // namespace loupe
