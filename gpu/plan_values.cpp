#include <cstring>

#include "core/tensor/backend.h"
#include "gpu/box.h"
#include "gpu/plan.h"

namespace loupe::gpu {
namespace {

std::optional<NumberFormat::Kind> kind_of(DType real) {
    if (real == DType::Bool) return NumberFormat::Bool;
    if (real.is_integer()) return real.kind() == DType::Kind::Signed ? NumberFormat::Signed : NumberFormat::Unsigned;
    if (real == DType::Float32) return NumberFormat::Single;
    if (real == DType::Float64) return NumberFormat::Double;
    if (real.is_numeric() && real.small_float_format()) return NumberFormat::Small;
    return std::nullopt;
}

/// With the halves of a complex value as items of their own.
Box as_parts(Box box, const NumberFormat& format) {
    box.axes.insert(box.axes.begin(), {format.parts, {format.part_bytes, box.from != nullptr ? format.part_bytes : 0}});
    return box;
}

std::uint64_t bits_of(const Scalar& value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, value.bytes().data(), value.bytes().size());
    return bits;
}

}  // namespace

bool has_format(DType dtype) {
    return kind_of(dtype.component()).has_value();
}

NumberFormat format_of(DType dtype) {
    const DType real = dtype.component();
    const std::optional<NumberFormat::Kind> kind = kind_of(real);
    if (!kind) throw Error(ErrorKind::NotImplemented, "the GPU can move " + dtype.name() + ", but not compute with it");
    return {.kind = *kind,
            .parts = real == dtype ? 1 : 2,
            .part_bytes = static_cast<int>(real.item_bytes()),
            .integer_bits = static_cast<int>(real.item_bits()),
            .small_float = real.small_float_format().value_or(FloatFormat{})};
}

Plan plan_convert(const Shape& shape, DType from_dtype, const StridedInput& from, DType to_dtype,
                  const StridedOutput& to) {
    const NumberFormat from_format = format_of(from_dtype);
    const NumberFormat to_format = format_of(to_dtype);
    Plan plan;
    Box::of(shape, to, from).for_each_launch([&](const Box& box) {
        plan.push_back(
            Convert{blocks_for<Convert>(box.count()), box.to, box.from, to_format, from_format, indexer_of(box.axes)});
    });
    return plan;
}

Plan plan_swap_bytes(const Shape& shape, DType dtype, const StridedOutput& values) {
    const NumberFormat format = format_of(dtype);
    Plan plan;
    as_parts(Box::of(shape, values), format).for_each_launch([&](const Box& box) {
        plan.push_back(SwapBytes{blocks_for<SwapBytes>(box.count()), box.to, format.part_bytes, indexer_of(box.axes)});
    });
    return plan;
}

Plan plan_compare(const Shape& shape, DType dtype, const StridedInput& a, const StridedInput& b, std::byte* differ) {
    const NumberFormat format = format_of(dtype);
    Plan plan;
    as_parts(Box::of(shape, as_leading(a), b), format).for_each_launch([&](const Box& box) {
        plan.push_back(FindDifference{blocks_for<FindDifference>(box.count()), box.to, box.from, differ, format,
                                      indexer_of(box.axes)});
    });
    return plan;
}

Plan plan_update(const Shape& shape, DType dtype, const StridedOutput& values, Operator op, const Scalar& operand,
                 const std::optional<scan::Test>& test) {
    // Every value lies outside the empty interval of a default test.
    UpdateValues kernel{.format = format_of(dtype), .op = op, .test = test.value_or(scan::Test{.wants_outside = true})};
    if (op == Operator::Assign) {
        kernel.operand = bits_of(operand);
    } else if (dtype.is_integer()) {
        kernel.operand = operand.to<std::uint64_t>();
        kernel.range = IntegerRange::of(dtype.kind() == DType::Kind::Signed, kernel.format.integer_bits);
    } else {
        kernel.operand = bits_of(operand.to<double>());
        kernel.nan = bits_of(usual_nan(dtype));
    }
    Plan plan;
    Box::of(shape, values).for_each_launch([&](const Box& box) {
        kernel.blocks = blocks_for<UpdateValues>(box.count());
        kernel.values = box.to;
        kernel.items = indexer_of(box.axes);
        plan.push_back(kernel);
    });
    return plan;
}

}  // namespace loupe::gpu
