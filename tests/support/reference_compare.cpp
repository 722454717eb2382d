#include "tests/support/reference_compare.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "tests/support/reference_scan.h"

namespace loupe::test {
namespace {

using Exact = std::complex<long double>;

constexpr double endless = std::numeric_limits<double>::infinity();

bool has_nan(Exact value) {
    return std::isnan(value.real()) || std::isnan(value.imag());
}

bool has_finite_parts(Exact value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
}

long double steps_apart(long double a, long double b, DType dtype) {
    if (dtype.kind() != DType::Kind::Float) return std::abs(a - b);
    int digits = std::numeric_limits<long double>::digits;
    long double smallest_normal = std::numeric_limits<long double>::min();
    if (const auto format = dtype.small_float_format()) {
        digits = format->mantissa_bits + 1;
        smallest_normal = format->decode(dtype == DType::Float8E8M0Fnu ? 0 : 1U << format->mantissa_bits);
    } else if (dtype != DType::LongDouble) {
        digits = dtype == DType::Float32 ? 24 : 53;
        smallest_normal =
            dtype == DType::Float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    }
    // The whole doublings above the smallest normal value, and the steps beyond those.
    const auto count = [&](long double value) {
        const int exponent = std::ilogb(std::max(std::abs(value), smallest_normal));
        const long double whole =
            std::ldexp(static_cast<long double>(exponent - std::ilogb(smallest_normal)), digits - 1);
        const long double steps = std::ldexp(std::abs(value), digits - 1 - exponent);
        return std::pair(std::copysign(whole, value), std::copysign(std::nearbyint(steps), value));
    };
    return std::abs((count(a).first - count(b).first) + (count(a).second - count(b).second));
}

PlainGap plain_gap(Exact a, Exact b, compare::Tolerance tolerance, DType step_dtype, bool has_long_doubles) {
    PlainGap gap{a, b};
    gap.is_finite = has_finite_parts(a) && has_finite_parts(b);
    if (a == b || (has_nan(a) && has_nan(b))) return gap;
    gap.is_mismatch = true;
    gap.absolute = gap.relative = has_nan(a) || has_nan(b) ? NAN : endless;
    if (!gap.is_finite) return gap;
    gap.ulps = convert_element<std::uint64_t>(
        std::max(steps_apart(a.real(), b.real(), step_dtype), steps_apart(a.imag(), b.imag(), step_dtype)));
    const long double error = std::abs(a - b);
    gap.absolute = std::max(static_cast<double>(error), std::numeric_limits<double>::denorm_min());
    if (std::isinf(has_long_doubles ? error : gap.absolute)) return gap;
    gap.relative = static_cast<double>(error / std::abs(b));
    const long double allowed = tolerance.absolute + tolerance.relative * std::abs(b);
    gap.is_mismatch = has_long_doubles ? error > allowed : gap.absolute > static_cast<double>(allowed);
    return gap;
}

bool is_near(long double found, long double wanted, long double scale) {
    return found == wanted || std::abs(found - wanted) <= 1e-12L * scale;
}

long double value_of(const compare::WideSum& sum) {
    return std::ldexp(static_cast<long double>(sum.value), static_cast<int>(sum.level) * compare::WideSum::level_bits);
}

using PlacedGaps = std::vector<std::pair<std::int64_t, const PlainGap*>>;

/// Whether it is the largest of the errors above 0, at a place before which those two values do not meet.
bool is_largest(const compare::Largest& found, const PlacedGaps& gaps,
                const std::function<double(const PlainGap&)>& error_of) {
    double largest = 0;
    for (const auto& [place, gap] : gaps) largest = std::fmax(largest, error_of(*gap));
    if (largest == 0) return !found.is_found();
    const auto at = std::ranges::find(gaps, found.place, &PlacedGaps::value_type::first);
    if (at == gaps.end()) return false;
    const double scale = std::isinf(largest) ? 0 : std::max(largest, 1e-310);
    return is_near(found.value, largest, scale) && is_near(error_of(*at->second), largest, scale) &&
           std::none_of(gaps.begin(), at, [&](const auto& earlier) {
               return earlier.second->a == at->second->a && earlier.second->b == at->second->b;
           });
}

bool has_sums(const compare::Discrepancy& found, const std::vector<PlainGap>& gaps) {
    long double errors = 0;
    long double of_a = 0;
    long double of_b = 0;
    long double products = 0;
    for (const PlainGap& gap : gaps) {
        if (!gap.is_finite) continue;
        // Long doubles count as the nearest doubles.
        const auto nearest = [](long double part) -> long double {
            return std::clamp(static_cast<double>(part), std::numeric_limits<double>::lowest(),
                              std::numeric_limits<double>::max());
        };
        const Exact a(nearest(gap.a.real()), nearest(gap.a.imag()));
        const Exact b(nearest(gap.b.real()), nearest(gap.b.imag()));
        errors += static_cast<long double>(gap.absolute) * gap.absolute;
        of_a += a.real() * a.real() + a.imag() * a.imag();
        of_b += b.real() * b.real() + b.imag() * b.imag();
        products += a.real() * b.real() + a.imag() * b.imag();
    }
    return is_near(value_of(found.squared_errors), errors, std::isinf(errors) ? 0 : std::max(errors, 1e-620L)) &&
           is_near(value_of(found.squares_of_a), of_a, of_a) && is_near(value_of(found.squares_of_b), of_b, of_b) &&
           is_near(value_of(found.products), products, std::sqrt(of_a * of_b));
}

/// The same values on `device`, with another order of the axes, a gap after each row, or a flip.
ConstTensorView laid_out(const Tensor& values, Device device, std::mt19937_64& random, Tensor& room) {
    const std::int64_t rows = values.shape()[0];
    const std::int64_t columns = values.shape()[1];
    const std::array<Layout, 5> layouts{Layout::row_major(values.shape()), Layout::row_major(values.shape()),
                                        Layout::column_major(values.shape()), Layout(values.shape(), {columns + 1, 1}),
                                        Layout(values.shape(), {columns, -1}, columns - 1)};
    const Layout& layout = layouts[random() % layouts.size()];
    Tensor host = Tensor::zeros({rows * (columns + 1)}, values.dtype());
    values.view().copy_to(host.view().with_layout(layout));
    room = host.to(device);
    return room.view().with_layout(layout);
}

}  // namespace

std::vector<PlainGap> plain_gaps(const ConstTensorView& a, const ConstTensorView& b, compare::Tolerance tolerance) {
    const DType step_dtype = compare::step_dtype(a.dtype(), b.dtype());
    const bool has_long_doubles =
        a.dtype().component() == DType::LongDouble || b.dtype().component() == DType::LongDouble;
    const std::vector<Exact> ones = a.to_vector<Exact>();
    const std::vector<Exact> others = b.to_vector<Exact>();
    std::vector<PlainGap> gaps;
    for (std::size_t i = 0; i < ones.size(); ++i)
        gaps.push_back(plain_gap(ones[i], others[i], tolerance, step_dtype, has_long_doubles));
    return gaps;
}

std::string discrepancy_fault(const std::vector<PlainGap>& gaps, const Layout& places,
                              const compare::Discrepancy& found) {
    PlacedGaps placed;
    compare::Discrepancy wanted;
    for (const PlainGap& gap : gaps) {
        const std::int64_t place = places.position_of(places.shape().unravel(std::ssize(placed)));
        placed.emplace_back(place, &gap);
        wanted.finite += gap.is_finite ? 1 : 0;
        wanted.ulps = std::max(wanted.ulps, gap.ulps);
        if (!gap.is_mismatch) continue;
        ++wanted.mismatches;
        wanted.first_mismatch = std::min(wanted.first_mismatch, place);
        if (!std::isnan(gap.absolute)) continue;
        ++wanted.nan_mismatches;
        wanted.first_nan_mismatch = std::min(wanted.first_nan_mismatch, place);
    }
    std::ranges::sort(placed);
    const auto mismatches = [](bool of_rounding) {
        return [of_rounding](const PlainGap& gap) {
            return gap.is_mismatch && (gap.is_finite && gap.ulps == 0) == of_rounding ? gap.absolute : 0;
        };
    };
    if (found.mismatches != wanted.mismatches || found.first_mismatch != wanted.first_mismatch) return "mismatches";
    if (found.nan_mismatches != wanted.nan_mismatches || found.first_nan_mismatch != wanted.first_nan_mismatch)
        return "NaN";
    if (found.finite != wanted.finite) return "finite count";
    if (found.ulps != wanted.ulps) return std::to_string(found.ulps) + " ULPs for " + std::to_string(wanted.ulps);
    if (!is_largest(found.absolute, placed, &PlainGap::absolute)) return "absolute error";
    if (!is_largest(found.relative, placed, &PlainGap::relative)) return "relative error";
    if (!is_largest(found.beyond_rounding, placed, mismatches(false))) return "worst mismatch";
    if (!is_largest(found.within_rounding, placed, mismatches(true))) return "worst rounding";
    return has_sums(found, gaps) ? "" : "sums";
}

Tensor random_partner(const ConstTensorView& values, DType dtype, std::mt19937_64& random) {
    Tensor partner = random_values(values.shape(), dtype, random);
    const std::uint64_t kind = random() % 5;
    if (kind == 0 || values.empty()) return partner;
    const Tensor noise = partner.view().make_contiguous();
    values.copy_to(partner.view());
    for (std::uint64_t left = kind == 1 ? 0 : 1 + random() % 4; left > 0; --left) {
        const auto position = static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(values.size()));
        const Region element = Region::element(values.shape().unravel(position));
        if (kind == 2) {
            noise.view().slice(element).copy_to(partner.view().slice(element));
        } else {
            *partner.view().slice(element).data() ^= std::byte{1};
        }
    }
    return partner;
}

compare::Tolerance random_tolerance(std::mt19937_64& random) {
    const std::array<compare::Tolerance, 6> choices{{{}, {}, {1, 0}, {0, 0x1p-7}, {0x1p-10, 0x1p-20}, {0, 2}}};
    return choices[random() % choices.size()];
}

std::string compare_kernels_fault(const compare::Kernels& kernels, Device device, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto any_dtype = [&] {
        constexpr std::array<DType, 4> common{DType::Float32, DType::BFloat16, DType::Float64, DType::Int64};
        const DType dtype = DType::numeric()[random() % DType::numeric().size()];
        return random() % 2 == 0 && kernels.compares(dtype) ? dtype : common[random() % common.size()];
    };
    const bool is_large = seed % 16 == 0;
    const Shape shape{1 + random() % 8, 1 + random() % (is_large ? 5000 : 40)};
    const Tensor a = random_values(shape, any_dtype(), random);
    const Tensor b = random_partner(a.view(), random() % 3 == 0 ? a.dtype() : any_dtype(), random);
    const compare::Tolerance tolerance = random_tolerance(random);
    const Layout places =
        random() % 2 == 0 ? Layout::row_major(shape) : Layout(shape, {-1, shape[0]}, std::int64_t{1} << 40);
    Tensor room_a;
    Tensor room_b;
    const ConstTensorView one = laid_out(a, device, random, room_a);
    const ConstTensorView other = laid_out(b, device, random, room_b);
    const std::string fault = discrepancy_fault(plain_gaps(a.view(), b.view(), tolerance), places,
                                                kernels.compare(one, other, places, tolerance));
    if (fault.empty()) return "";
    return "seed " + std::to_string(seed) + ", " + a.dtype().name() + " and " + b.dtype().name() + ": " + fault + "\n";
}

}  // namespace loupe::test
