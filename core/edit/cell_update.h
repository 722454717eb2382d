#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "core/tensor/update_kernels.h"

namespace loupe {

/// Arithmetic with one value on one element in host memory. It gives the bits that `Update` does, in nanoseconds.
class CellUpdate {
public:
    /// One that stands for an assignment, and cannot be applied.
    CellUpdate() = default;

    /// For integers, and real floats of up to 64 bits. The operand has the dtype that `Operand::dtype_for` names.
    static std::optional<CellUpdate> of(DType dtype, Operator op, const Scalar& operand);

    bool is_arithmetic() const { return apply_ != nullptr; }
    void apply(std::byte* element) const { apply_(op_, operand_.data(), element); }

private:
    void (*apply_)(Operator op, const std::byte* operand, std::byte* element) = nullptr;
    /// In the type that is computed in.
    std::array<std::byte, 8> operand_{};
    Operator op_ = Operator::Assign;
};

}  // namespace loupe
