#pragma once

#include "core/tensor/compare_data.h"
#include "core/tensor/source.h"

// Comparing values that are at hand, of any two dtypes without an obstacle.
namespace loupe::compare {

/// Throws InvalidArgument for an obstacle, different shapes or a bad tolerance.
void require_comparable(const Source& a, const Source& b, Tolerance tolerance);
void require_valid(Tolerance tolerance);

/// An enum as its integer.
ConstTensorView as_numbers(const ConstTensorView& values);

/// On the device that holds both, if it can, and otherwise on the calling thread. The blocks are not empty.
Discrepancy discrepancy_of(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                           Tolerance tolerance, const std::stop_token& stop);
/// Where every place has the same two values.
Discrepancy discrepancy_of(const Scalar& a, const Scalar& b, const Layout& places, Tolerance tolerance);

/// Bools, for row-major blocks in host memory.
Tensor mismatches_of(const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance);

}  // namespace loupe::compare
