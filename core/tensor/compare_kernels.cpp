#include "compare_kernels.h"

#include <cmath>
#include <limits>
#include <utility>

namespace loupe::compare {
namespace {

/// The bits after a float's point, and the exponent of its smallest normal value.
std::pair<int, int> precision_of(DType dtype) {
    if (const auto format = dtype.small_float_format()) {
        return {format->mantissa_bits, (format->specials == FloatFormat::PowerOfTwo ? 0 : 1) - format->bias};
    }
    return dtype == DType::Float32 ? std::pair(23, -126) : std::pair(52, -1022);
}

}  // namespace

DType step_dtype(DType a, DType b) {
    a = a.component();
    b = b.component();
    const bool is_a_float = a.kind() == DType::Kind::Float;
    if (is_a_float != (b.kind() == DType::Kind::Float)) return is_a_float ? a : b;
    if (!is_a_float) return a.item_bits() > b.item_bits() || b == DType::Bool ? a : b;
    if (a == DType::LongDouble || b == DType::LongDouble) return a == DType::LongDouble ? b : a;
    const auto [a_bits, a_exponent] = precision_of(a);
    const auto [b_bits, b_exponent] = precision_of(b);
    return a_bits < b_bits || (a_bits == b_bits && a_exponent > b_exponent) ? a : b;
}

Steps steps_of(DType dtype) {
    if (dtype.kind() != DType::Kind::Float) return {};
    const auto [mantissa_bits, exponent] = precision_of(dtype);
    const int dropped_bits = std::numeric_limits<double>::digits - 1 - mantissa_bits;
    const double smallest_normal = std::ldexp(1.0, exponent);
    return {smallest_normal, std::ldexp(smallest_normal, dropped_bits), dropped_bits,
            (std::bit_cast<std::uint64_t>(smallest_normal) >> dropped_bits) - (std::uint64_t{1} << mantissa_bits)};
}

const Kernels* kernels_of(const ConstTensorView& a, const ConstTensorView& b) {
    if (a.device() != b.device() || !a.dtype().is_numeric() || !b.dtype().is_numeric()) return nullptr;
    const auto* kernels = dynamic_cast<const Kernels*>(&a.device().backend());
    return kernels != nullptr && kernels->compares(a.dtype()) && kernels->compares(b.dtype()) ? kernels : nullptr;
}

}  // namespace loupe::compare
