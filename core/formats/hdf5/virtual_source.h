#pragma once

#include "core/formats/hdf5/slabs.h"
#include "core/tensor/source.h"

namespace loupe::hdf5 {

/// The two pick equally many elements.
struct VirtualPart {
    SourcePtr source;
    Picking in_source;
    Picking in_virtual;
};

/// Later parts lie over earlier ones. What no part covers, and what its source lacks, reads as `fill_value` and counts
/// as unwritten.
SourcePtr virtual_source(Shape shape, const Scalar& fill_value, std::vector<VirtualPart> parts);

}  // namespace loupe::hdf5
