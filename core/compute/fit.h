#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "core/tensor/tensor_view.h"

namespace loupe {

/// Tells whether rounding to a float dtype has kept a value, which only the loss of low digits does.
class FloatRange {
public:
    explicit FloatRange(DType dtype);

    template <class Real>
    bool keeps(Real exact, Real rounded) const {
        if (std::isfinite(exact)) return std::isfinite(rounded) && !(saturates_ && std::abs(exact) >= limit_);
        return std::isnan(exact) ? std::isnan(rounded) : rounded == exact;
    }

private:
    /// Whether the dtype turns magnitudes from `limit_` on into its largest, for want of Inf and NaN.
    bool saturates_ = false;
    double limit_ = 0;
};

/// The row-major position of the first number that `copy_to` did not keep in `converted`, by the rules of
/// `Scalar::cast`. Both are in host memory, and hold numbers, enums or times.
std::optional<std::int64_t> first_misfit(const ConstTensorView& values, const ConstTensorView& converted);

/// Whether every value of `from` is known to fit `to` by those rules.
bool always_fits(DType from, DType to);

}  // namespace loupe
