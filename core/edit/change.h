#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "core/tensor/source.h"
#include "core/tensor/update_kernels.h"
#include "core/view/condition.h"
#include "core/view/view_map.h"

namespace loupe {

/// How far values that come from the edited storage itself lean on earlier steps that did the same.
struct Lineage {
    /// The longest chain of such steps.
    std::int64_t depth = 0;
    /// At most how many reads of earlier states one read leads to.
    std::int64_t reads = 0;
};

/// The right side of a step.
struct Operand {
    /// A source broadcasts to the view, as in NumPy. It is read whenever the result is, and must never change.
    std::variant<Scalar, SourcePtr> values;
    /// Whether reading the source refuses some values; see `make_checked_cast`.
    bool may_refuse = false;
    Lineage lineage;

    /// The dtype that values of `cell` take an operand in; `array` is that of an operand that is not one number.
    /// Throws InvalidArgument if such values have no such arithmetic.
    static DType dtype_for(DType cell, Operator op, std::optional<DType> array = std::nullopt);
};

/// One undo step: `view op= operand`, for the elements that meet a condition.
struct Change {
    /// Of the storage.
    ViewMap view;
    Operator op = Operator::Assign;
    /// It is cast to `Operand::dtype_for`. With a condition it is one value.
    Operand operand;
    std::optional<Condition> condition;
    /// For the message of a check: what to call the step, and the view of the storage whose index to give.
    std::string name;
    std::optional<ViewMap> tensor;
};

/// "=", "+="
std::string_view symbol_of(Operator op);

/// Throws InvalidArgument unless NumPy lets an operand of the shape `from` meet a view of the shape `to`.
void require_broadcast(const Shape& from, const Shape& to, Operator op);

}  // namespace loupe
