#include "core/edit/change.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace loupe {
namespace {

/// The size of the narrowest of float32, float64 and long double that NumPy computes with this dtype in.
std::int64_t work_bytes_for(DType dtype) {
    if (dtype.is_integer()) return dtype.item_bytes() <= 2 ? 4 : 8;
    return std::max<std::int64_t>(dtype.component().item_bytes(), 4);
}

}  // namespace

DType Operand::dtype_for(DType cell, Operator op, std::optional<DType> array) {
    using Kind = DType::Kind;
    if (op == Operator::Assign || cell.is_integer()) return cell;
    const bool shifts = op == Operator::Add || op == Operator::Subtract;
    if (shifts && (cell.kind() == Kind::DateTime || cell.kind() == Kind::TimeDelta))
        return DType::timedelta(cell.time_unit());
    if (cell.kind() == Kind::TimeDelta) return DType::Int64;
    if (cell.component().kind() != Kind::Float)
        throw_invalid(fmt::format("{} has no '{}': values can only be assigned", cell.name(), symbol_of(op)));

    // NumPy rounds a number to its own floats, but computes with those of ml_dtypes in float32.
    if (!array) return cell != DType::Float16 && cell.item_bytes() < 4 ? DType::Float32 : cell;
    if (array->kind() == Kind::Complex && cell.kind() != Kind::Complex)
        throw_invalid(cell.name() + " cannot hold the results of complex values; take their .real");
    const std::int64_t bytes = std::max(work_bytes_for(cell), work_bytes_for(array->underlying()));
    if (cell.kind() == Kind::Complex)
        return bytes == 4 ? DType::Complex64 : (bytes == 8 ? DType::Complex128 : DType::ComplexLongDouble);
    return bytes == 4 ? DType::Float32 : (bytes == 8 ? DType::Float64 : DType::LongDouble);
}

std::string_view symbol_of(Operator op) {
    constexpr std::array<std::string_view, 5> symbols{"=", "+=", "-=", "*=", "/="};
    return symbols.at(static_cast<std::size_t>(op));
}

void require_broadcast(const Shape& from, const Shape& to, Operator op) {
    const int extra = from.ndim() - to.ndim();
    bool fits = extra <= 0 || op == Operator::Assign;
    for (int axis = 0; axis < from.ndim(); ++axis)
        fits = fits && (from[axis] == 1 || (axis >= extra && from[axis] == to[axis - extra]));
    if (!fits) {
        throw_invalid(
            fmt::format("values of the shape {} do not broadcast to the shape {}", from.to_string(), to.to_string()));
    }
}

}  // namespace loupe
