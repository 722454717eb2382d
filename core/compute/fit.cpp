#include "core/compute/fit.h"

#include <complex>
#include <vector>

namespace loupe {
namespace {

bool rounds(DType dtype) {
    return dtype.component().kind() == DType::Kind::Float;
}

template <class Carried>
std::optional<std::int64_t> first_misfit_as(const ConstTensorView& values, const ConstTensorView& converted) {
    const std::vector<Carried> before = values.to_vector<Carried>();
    const std::vector<Carried> after = converted.to_vector<Carried>();
    const bool may_round = rounds(converted.dtype());
    const bool loses_imaginary = converted.dtype().kind() != DType::Kind::Complex;
    const FloatRange range(converted.dtype().component());
    // Where a long double is only a double, the largest 64-bit integer equals the float that was too large for it.
    const DType to = converted.dtype().underlying();
    const bool saturates = rounds(values.dtype()) && to.is_integer() && to.item_bytes() == 8;
    const double too_large = to.kind() == DType::Kind::Signed ? 0x1p63 : 0x1p64;
    for (std::size_t i = 0; i < before.size(); ++i) {
        if (before[i] == after[i] && !(saturates && std::real(before[i]) >= too_large)) continue;
        bool is_kept = may_round && range.keeps(std::real(before[i]), std::real(after[i]));
        if constexpr (ComplexType<Carried>) {
            is_kept &= loses_imaginary ? before[i].imag() == 0 : range.keeps(before[i].imag(), after[i].imag());
        }
        if (!is_kept) return static_cast<std::int64_t>(i);
    }
    return std::nullopt;
}

}  // namespace

FloatRange::FloatRange(DType dtype) {
    const auto format = dtype.small_float_format();
    if (!format || format->specials != FloatFormat::Saturating) return;
    const double largest = format->decode(format->largest());
    saturates_ = true;
    limit_ = largest + (largest - format->decode(format->largest() - 1)) / 2;
}

std::optional<std::int64_t> first_misfit(const ConstTensorView& values, const ConstTensorView& converted) {
    const DType from = values.dtype().underlying();
    const DType to = converted.dtype().underlying();
    if (from.kind() == DType::Kind::Complex) return first_misfit_as<std::complex<long double>>(values, converted);
    const auto exceeds_double = [](DType dtype) {
        return dtype.component() == DType::LongDouble || (dtype.is_integer() && dtype.item_bytes() == 8);
    };
    if (exceeds_double(from) || exceeds_double(to)) return first_misfit_as<long double>(values, converted);
    return first_misfit_as<double>(values, converted);
}

bool always_fits(DType from, DType to) {
    if (from == to) return true;
    if (!from.is_numeric() || !to.is_numeric()) return false;
    if (from.kind() == DType::Kind::Complex && to.kind() != DType::Kind::Complex) return false;
    if (rounds(to)) {
        const std::int64_t part_bytes = to.component().item_bytes();
        return part_bytes >= 4 && (!rounds(from) || from.component().item_bytes() <= part_bytes);
    }
    if (rounds(from) || to == DType::Bool) return false;
    return from == DType::Bool ||
           (from.item_bits() < to.item_bits() && (from.kind() == to.kind() || to.kind() == DType::Kind::Signed));
}

}  // namespace loupe
