#pragma once

#include "core/formats/exporter.h"

namespace loupe::hdf5 {

const Exporter& exporter();

}  // namespace loupe::hdf5
