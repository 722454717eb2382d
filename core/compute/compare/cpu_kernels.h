#pragma once

#include "core/compute/vector/compare_loops.h"
#include "core/tensor/compare_kernels.h"
#include "core/tensor/tensor.h"

namespace loupe::compare {

/// The dtype of a − b: int64 for integers of up to 32 bits, and otherwise float64, or complex or a long double if a
/// side is.
DType difference_dtype(DType a, DType b);

/// Each call works on the calling thread. `a` and `b` hold numbers in host memory, have one shape and are not empty.
class CpuKernels final : public Kernels {
public:
    /// Tests choose the loops, to reach every instruction set.
    explicit CpuKernels(const Loops& loops = supported_loops().front()) : loops_(loops) {}

    bool compares(DType /*dtype*/) const override { return true; }
    Discrepancy compare(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                        Tolerance tolerance) const override;

    // For each element, what `difference` and `gap_between` give.
    static Tensor differences(const ConstTensorView& a, const ConstTensorView& b);
    Tensor relative_errors(const ConstTensorView& a, const ConstTensorView& b) const;
    Tensor mismatches(const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance) const;

private:
    const Loops& loops_;
};

}  // namespace loupe::compare
