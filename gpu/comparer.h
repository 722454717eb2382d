#pragma once

#include "core/tensor/compare_kernels.h"
#include "gpu/partial_results.h"

namespace loupe::gpu {

/// As compare::Kernels::compare, whose contract holds here.
compare::Discrepancy compare_on_gpu(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                    compare::Tolerance tolerance, const RunPlan& run);

}  // namespace loupe::gpu
