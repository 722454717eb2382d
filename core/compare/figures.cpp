#include "core/compare/figures.h"

#include <algorithm>
#include <cmath>

#include "core/compare/elements.h"
#include "core/compare/pass.h"
#include "core/tensor/compare_kernels.h"

namespace loupe::compare {
namespace {

/// A number as `fraction` times 2^`exponent`, with an even exponent and a fraction near 1.
struct Split {
    double fraction = 0;
    int exponent = 0;

    explicit Split(const WideSum& sum) {
        if (sum.value != 0 && std::isfinite(sum.value)) exponent = std::ilogb(sum.value) / 2 * 2;
        fraction = std::ldexp(sum.value, -exponent);
        exponent += static_cast<int>(sum.level) * WideSum::level_bits;
    }
};

double root_mean_square(const Discrepancy& found) {
    const Split squares(found.squared_errors);
    return std::ldexp(std::sqrt(squares.fraction / static_cast<double>(found.finite)), squares.exponent / 2);
}

double cosine_of(const Discrepancy& found) {
    const Split a(found.squares_of_a);
    const Split b(found.squares_of_b);
    const Split products(found.products);
    if (a.fraction == 0 || b.fraction == 0) return std::numeric_limits<double>::quiet_NaN();
    const double fraction = products.fraction / std::sqrt(a.fraction * b.fraction);
    return std::clamp(std::ldexp(fraction, products.exponent - (a.exponent + b.exponent) / 2), -1.0, 1.0);
}

Largest worst_of(const Discrepancy& found) {
    if (found.nan_mismatches > 0) return {std::numeric_limits<double>::infinity(), found.first_nan_mismatch};
    return found.beyond_rounding.is_found() ? found.beyond_rounding : found.within_rounding;
}

}  // namespace

Figures figures_from(const Findings& findings, const Source& a, const Source& b) {
    const Shape& shape = a.shape();
    const Discrepancy& found = findings.discrepancy;
    Figures figures{.count = shape.num_elements(),
                    .mismatches = found.mismatches,
                    .nan_mismatches = found.nan_mismatches,
                    .unreadable = findings.losses.count,
                    .error = findings.losses.error,
                    .has_numbers = are_numbers(a.dtype(), b.dtype())};
    if (found.mismatches > 0) {
        const Largest worst = worst_of(found);
        figures.first_mismatch = shape.unravel(found.first_mismatch);
        figures.worst_mismatch = shape.unravel(worst.place);
        figures.worst_error = worst.value;
        figures.is_only_rounding = found.nan_mismatches == 0 && !found.beyond_rounding.is_found();
    }
    if (!figures.has_numbers) return figures;

    if (found.absolute.is_found()) figures.max_abs = Peak{found.absolute.value, shape.unravel(found.absolute.place)};
    if (found.relative.is_found()) figures.max_rel = Peak{found.relative.value, shape.unravel(found.relative.place)};
    if (found.finite > 0) figures.rms = root_mean_square(found);
    figures.cosine = cosine_of(found);
    figures.max_ulps = found.ulps;
    figures.ulp_dtype = step_dtype(a.dtype().underlying(), b.dtype().underlying());
    return figures;
}

Figures figures_of(const Source& a, const Source& b, const Settings& settings, Progress& progress) {
    require_comparable(a, b, settings.tolerance);
    progress.expect(a.shape().num_elements());
    return figures_from(run_pass(a, b, settings, progress), a, b);
}

}  // namespace loupe::compare
