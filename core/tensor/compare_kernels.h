#pragma once

#include "backend.h"
#include "compare_data.h"
#include "tensor_view.h"

namespace loupe::compare {

/// Of two numeric dtypes, the one in whose steps they are compared: the real float with fewer digits, or else the
/// wider integer.
DType step_dtype(DType a, DType b);
/// Of such a dtype. A long double has those of a double.
Steps steps_of(DType dtype);

/// The comparison on one device. A Backend offers it by also deriving from this.
class Kernels {
public:
    virtual ~Kernels() = default;

    /// Whether `compare` takes this numeric dtype, on either side.
    virtual bool compares(DType dtype) const = 0;

    /// `a` and `b` are on that device, have the shape of `places` and any strides, and are not empty. It returns when
    /// the work is done, and is safe to call from several threads.
    virtual Discrepancy compare(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                Tolerance tolerance) const = 0;
};

/// Null unless both lie on one device that has kernels for them.
const Kernels* kernels_of(const ConstTensorView& a, const ConstTensorView& b);

}  // namespace loupe::compare
