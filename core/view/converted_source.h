#pragma once

#include <string>
#include <vector>

#include "core/tensor/source.h"
#include "core/view/operations.h"

namespace loupe {

/// `input` with the conversions applied in order, as it is read.
SourcePtr make_converted(SourcePtr input, std::vector<Conversion> conversions);

/// The bytes of `input` as elements of another size. A narrower dtype adds a last axis over the parts of each element.
/// A wider one uses up the last axis, which must hold one element of it.
SourcePtr make_regrouped(SourcePtr input, DType dtype);

/// A field of records that is a subarray, with its axes after those of `input`.
SourcePtr make_subarray_field(SourcePtr input, std::string name);

}  // namespace loupe
