#pragma once

#include <cstdint>
#include <optional>

#include "core/tensor/update_kernels.h"

namespace loupe {

/// What is done to each value of a block in host memory, by the rules of UpdateKernels. It takes a few times the
/// block's size in memory. Times count as their integers, and NaT as a NaN.
struct Update {
    Operator op = Operator::Assign;
    /// One value, or one for each. To assign, and for integers, they have the dtype of the values; for floats, any
    /// that is complex if they are. The wider of the two is the type that is computed in.
    ConstTensorView operands;
    /// Only for values that are numbers underneath.
    std::optional<scan::Test> test;

    void apply(const TensorView& values) const;

    /// The row-major position of the first value whose result the dtype cannot hold: an integer that is out of range
    /// or not whole, or a float that is not finite although both operands are.
    std::optional<std::int64_t> first_fault(const ConstTensorView& values) const;
};

}  // namespace loupe
