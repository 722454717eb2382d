#pragma once

#include "core/formats/exporter.h"

namespace loupe::safetensors {

const Exporter& exporter();

}  // namespace loupe::safetensors
