#pragma once

#include <functional>

#include "core/tensor/source.h"

namespace loupe::conventions {

/// Makes a block of results from a contiguous block of the input.
using Derive = std::function<Tensor(const ConstTensorView& input)>;

/// Each element comes from the one in its place.
SourcePtr derive_from_elements(SourcePtr input, DType dtype, Derive derive);

/// Each element comes from a whole row along the last axis, which the result lacks.
/// Throws NotImplemented if the rows are very long.
SourcePtr derive_from_rows(SourcePtr input, DType dtype, Derive derive);

/// The shape of what a block of rows gives.
Shape without_last_axis(const Shape& shape);

/// The elements at these row-major positions.
SourcePtr rearranged(const SourcePtr& input, const Layout& positions);

}  // namespace loupe::conventions
