#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "backend.h"
#include "scan_data.h"
#include "tensor_view.h"

/// Arithmetic and masks in place. Every device follows these rules, and so gives the same bits:
/// - A float is computed in float32 or a wider type, and then rounded to its own. A NaN keeps its bits, and a new NaN
///   is the dtype's usual one.
/// - An integer whose result is out of range, or not whole, keeps its value.
namespace loupe {

enum class Operator : std::uint8_t { Assign, Add, Subtract, Multiply, Divide };

/// Exact arithmetic within a range. Values are in two's complement.
struct IntegerRange {
    /// Negative exactly if the values are signed.
    std::int64_t lowest = 0;
    std::uint64_t highest = 0;

    static constexpr IntegerRange of(bool is_signed, int bits) {
        const std::uint64_t half = std::uint64_t{1} << (bits - 1);
        if (!is_signed) return {0, half | (half - 1)};
        return {static_cast<std::int64_t>(0 - half), half - 1};
    }

    /// For two values in the range. Returns false, and leaves `value`, if the result is not one of it.
    constexpr bool update(Operator op, std::uint64_t& value, std::uint64_t operand) const {
        const bool is_negative = lowest < 0 && static_cast<std::int64_t>(value) < 0;
        const bool other_is_negative = lowest < 0 && static_cast<std::int64_t>(operand) < 0;
        const std::uint64_t a = is_negative ? 0 - value : value;
        const std::uint64_t b = other_is_negative ? 0 - operand : operand;
        constexpr std::uint64_t largest = ~std::uint64_t{0};
        bool negative = is_negative != other_is_negative;
        std::uint64_t magnitude = 0;
        if (op == Operator::Multiply) {
            if (((a | b) >> 32) != 0 && a != 0 && b > largest / a) return false;
            magnitude = a * b;
        } else if (op == Operator::Divide) {
            if (b == 0 || a % b != 0) return false;
            magnitude = a / b;
        } else if (negative == (op == Operator::Subtract)) {
            if (b > largest - a) return false;
            magnitude = a + b;
            negative = is_negative;
        } else {
            magnitude = a < b ? b - a : a - b;
            negative = is_negative != (a < b);
        }
        if (magnitude > (negative ? 0 - static_cast<std::uint64_t>(lowest) : highest)) return false;
        value = negative ? 0 - magnitude : magnitude;
        return true;
    }
};

/// The bits of the NaN that arithmetic leaves in a real float dtype.
inline Scalar usual_nan(DType dtype) {
    return dispatch(dtype, []<class T>(std::type_identity<T>) {
        return Scalar(convert_element<T>(std::numeric_limits<double>::quiet_NaN()));
    });
}

/// A Backend offers these by also deriving from this. They return when the work is done, and are safe to call from
/// several threads.
class UpdateKernels {
public:
    virtual ~UpdateKernels() = default;

    /// Whether `update` takes values of this dtype.
    virtual bool updates(DType dtype) const = 0;

    /// Applies `operand` to the values that pass `test`, or to all. They are on this device, and none comes twice.
    /// The operand has their dtype; for arithmetic on a narrower float it may also be a float32.
    virtual void update(const TensorView& values, Operator op, const Scalar& operand,
                        const std::optional<scan::Test>& test) const = 0;

    /// Null if the device has none for this dtype.
    static const UpdateKernels* of(Device device, DType dtype) {
        const auto* kernels = dynamic_cast<const UpdateKernels*>(&device.backend());
        return kernels != nullptr && kernels->updates(dtype) ? kernels : nullptr;
    }
};

}  // namespace loupe
