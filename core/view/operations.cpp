#include "core/view/operations.h"

namespace loupe {
namespace {

/// The narrowest of NumPy's floats that holds every value of an integer type.
DType float_for(DType integer) {
    if (integer.item_bytes() == 1) return DType::Float16;
    return integer.item_bytes() == 2 ? DType::Float32 : DType::Float64;
}

}  // namespace

Conversion Conversion::part_of(DType input, Kind kind) {
    require_numbers(input);
    if (kind == Kind::Phase && input == DType::Bool) return {kind, DType::Float64};
    return {kind, kind == Kind::Phase && input.is_integer() ? float_for(input) : input.component()};
}

DType Reduction::result(DType input) const {
    require_numbers(input);
    if (picks_one(kind)) return input;
    if (input != DType::Bool && !input.is_integer()) return kind == Kind::Std ? input.component() : input;
    if (kind != Kind::Sum) return DType::Float64;
    return input.kind() == DType::Kind::Unsigned ? DType::UInt64 : DType::Int64;
}

void require_numbers(DType dtype) {
    if (!dtype.is_numeric()) throw_invalid("this needs numbers, not " + dtype.name());
}

void require_reinterpretable(DType from, DType to) {
    for (const DType dtype : {from, to}) {
        if (dtype.has_handles())
            throw_invalid(dtype.name() + " has values of variable length, and so no bytes to view");
    }
    if (from.item_bytes() == 0 || to.item_bytes() == 0 ||
        (from.item_bytes() % to.item_bytes() != 0 && to.item_bytes() % from.item_bytes() != 0)) {
        throw_invalid("the size of " + from.name() + " is no multiple or part of that of " + to.name() +
                      ": view it as uint8 first");
    }
}

}  // namespace loupe
