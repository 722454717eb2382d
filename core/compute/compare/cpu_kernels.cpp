#include "core/compute/compare/cpu_kernels.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <vector>

#include "core/compute/compare/paired_runs.h"
#include "core/compute/scan/runs.h"

namespace loupe::compare {
namespace {

/// The doubles nearest to a long double, with the side on which it lies. What is finite stays so.
Value<double> narrowed(const Value<long double>& value) {
    const auto nearest = [](long double part) {
        constexpr long double largest = std::numeric_limits<double>::max();
        return static_cast<double>(std::isfinite(part) ? std::clamp(part, -largest, largest) : part);
    };
    const double real = nearest(value.real);
    const long double rest = value.real - real + value.rest;
    return {real, nearest(value.imag), rest > 0 ? 1.0 : (rest < 0 ? -1.0 : 0.0)};
}

std::uint64_t long_double_steps(long double a, long double b) {
    using Limits = std::numeric_limits<long double>;
    const auto exponent_of = [](long double x) {
        return std::max(x == 0 ? Limits::min_exponent - 1 : std::ilogb(x), Limits::min_exponent - 1);
    };
    const auto from_to = [&](long double low, long double high) {
        // Each doubling has the same number of steps. In units of that, a mantissa lies below 2.
        const long double doublings = exponent_of(high) - exponent_of(low);
        return std::ldexp(doublings + (std::ldexp(high, -exponent_of(high)) - std::ldexp(low, -exponent_of(low))),
                          Limits::digits - 1);
    };
    const auto [low, high] = std::minmax({std::abs(a), std::abs(b)});
    return convert_element<std::uint64_t>((a < 0) == (b < 0) ? from_to(low, high) : from_to(0, low) + from_to(0, high));
}

/// Takes the runs of two blocks: with the vector loops where those suffice, and otherwise one element at a time.
class RunComparer {
public:
    using Run = PairedRuns::Run;

    RunComparer(const Loops& loops, const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance)
        : runs_(a, b),
          loops_(runs_.carrier() == DType(DType::Float32) ? loops.floats : loops.doubles),
          tolerance_(tolerance),
          step_dtype_(step_dtype(a.dtype(), b.dtype())),
          steps_(steps_of(step_dtype_)),
          has_wide_integers_(runs_.has_wide_integers()) {}

    /// Calls `measured(run, figures)` or else `exactly(run)` for each run.
    template <class Measured, class Exactly>
    void for_each_run(Measured measured, Exactly exactly) {
        Run next = runs_[0];
        for (std::int64_t number = 0, count = runs_.size(); number < count; ++number) {
            const Run run = next;
            if (number + 1 < count) next = runs_[number + 1];
            const std::optional<RunFigures> figures = measure(run, next);
            figures ? measured(run, *figures) : exactly(run);
        }
    }

    /// Of the run that was just measured, if that has an error.
    const RunErrors& errors() const { return errors_; }

    /// Calls `visit(a, b)` with the values of a run.
    template <class Visit>
    void with_values(const Run& run, Visit visit) {
        if (runs_.has_long_doubles())
            return visit(runs_.values(run, 0, long_values_[0]), runs_.values(run, 1, long_values_[1]));
        visit(runs_.values(run, 0, values_[0]), runs_.values(run, 1, values_[1]));
    }

    void add(const Value<double>& a, const Value<double>& b, std::int64_t place, Discrepancy& found) const {
        const Gap gap = gap_between(a, b, tolerance_);
        const bool has_steps = gap.absolute > 0 && a.is_finite() && b.is_finite();
        found.add(a, b, gap, has_steps ? steps_.between(a, b) : 0, place);
    }

    void add(const Value<long double>& a, const Value<long double>& b, std::int64_t place, Discrepancy& found) const {
        std::uint64_t steps = 0;
        if (a.is_finite() && b.is_finite()) {
            steps = step_dtype_ == DType::LongDouble
                        ? std::max(long_double_steps(a.real, b.real), long_double_steps(a.imag, b.imag))
                        : steps_.between(narrowed(a), narrowed(b));
        }
        found.add(narrowed(a), narrowed(b), gap_between(a, b, tolerance_), steps, place);
    }

private:
    std::optional<RunFigures> measure(const Run& run, const Run& next) {
        if (!runs_.carrier()) return std::nullopt;
        const RealRuns reals = runs_.reals(run, next);
        std::optional<RunFigures> figures;
        if (expects_same_) figures = loops_.measure_same(reals);
        if (!figures) figures = loops_.measure(reals, tolerance_, steps_, errors_);
        expects_same_ = figures && figures->absolute == 0 && figures->finite == run.count;
        // Below this every integer is under 2^52.
        constexpr double most_exact_squares = 0x1p103;
        if (figures && has_wide_integers_ && figures->squares_of_a + figures->squares_of_b > most_exact_squares)
            return std::nullopt;
        return figures;
    }

    PairedRuns runs_;
    const RealLoops& loops_;
    Tolerance tolerance_;
    DType step_dtype_;
    Steps steps_;
    bool has_wide_integers_;
    bool expects_same_ = true;
    RunErrors errors_;
    std::array<std::vector<Value<double>>, 2> values_;
    std::array<std::vector<Value<long double>>, 2> long_values_;
};

/// Finds in a run's errors the places that its figures lack, where they count.
void add_measured(const RunFigures& figures, const RunErrors& errors, const scan::Places& places,
                  const scan::RawRuns::Run& run, Discrepancy& found) {
    found.mismatches += figures.mismatches;
    found.finite += figures.finite;
    found.ulps = std::max(found.ulps, figures.ulps);
    found.squared_errors.merge({figures.squared_errors});
    found.squares_of_a.merge({figures.squares_of_a});
    found.squares_of_b.merge({figures.squares_of_b});
    found.products.merge({figures.products});
    if (figures.absolute == 0) return;

    const std::int64_t lowest = places.lowest_in(run);
    const auto raise = [&](Largest& largest, const RunErrors::Column& column, double wanted) {
        if (wanted == 0 || std::abs(wanted) < largest.value) return;
        if (std::abs(wanted) > largest.value) largest = {std::abs(wanted)};
        if (lowest >= largest.place) return;
        places.for_each_before(run, largest.place, [&](std::int64_t i, std::int64_t place) {
            if (column[i] == wanted) largest.place = place;
        });
    };
    raise(found.absolute, errors.absolute, figures.absolute);
    raise(found.relative, errors.relative, figures.relative);
    raise(found.beyond_rounding, errors.mismatch, figures.beyond_rounding);
    raise(found.within_rounding, errors.mismatch, -figures.within_rounding);
    if (figures.mismatches == 0 || lowest >= found.first_mismatch) return;
    places.for_each_before(run, found.first_mismatch, [&](std::int64_t i, std::int64_t place) {
        if (errors.mismatch[i] != 0) found.first_mismatch = place;
    });
}

/// A tensor of what `from_column` or else `from_gap` makes of each element.
template <class Result, class FromColumn, class FromGap>
Tensor map_gaps(const Loops& loops, const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance,
                FromColumn from_column, FromGap from_gap) {
    Tensor results = Tensor::uninitialized(a.shape(), DType::of<Result>());
    Result* const to = results.view().as<Result>();
    RunComparer comparer(loops, a, b, tolerance);
    comparer.for_each_run(
        [&](const PairedRuns::Run& run, const RunFigures& figures) {
            if (figures.absolute == 0) return void(std::fill_n(to + run.first, run.count, Result{}));
            for (std::int64_t i = 0; i < run.count; ++i) to[run.first + i] = from_column(comparer.errors(), i);
        },
        [&](const PairedRuns::Run& run) {
            comparer.with_values(run, [&](auto one, auto other) {
                for (std::int64_t i = 0; i < run.count; ++i)
                    to[run.first + i] = from_gap(gap_between(one[i], other[i], tolerance));
            });
        });
    return results;
}

template <class Real>
void subtract_reals(const RealRuns& runs, double* to) {
    const auto* const a = reinterpret_cast<const Real*>(runs.a);
    const auto* const b = reinterpret_cast<const Real*>(runs.b);
    for (std::size_t i = 0; i < runs.count; ++i) to[i] = same_value(a[i], b[i]) ? 0 : double{a[i]} - b[i];
}

template <class Real>
Tensor subtract_exactly(PairedRuns& runs, const Shape& shape) {
    Tensor results = Tensor::uninitialized(shape, DType::of<std::complex<Real>>());
    std::byte* to = results.view().data();
    std::array<std::vector<Value<Real>>, 2> rooms;
    for (std::int64_t number = 0; number < runs.size(); ++number) {
        const auto a = runs.values(runs[number], 0, rooms[0]);
        const auto b = runs.values(runs[number], 1, rooms[1]);
        for (std::size_t i = 0; i < a.size(); ++i, to += sizeof(std::complex<Real>)) {
            const Value<Real> apart = difference(a[i], b[i]);
            store_element(to, std::complex<Real>(apart.real, apart.imag));
        }
    }
    return results;
}

/// In any dtype that holds them.
Tensor subtract_runs(PairedRuns& runs, const Shape& shape) {
    if (runs.has_long_doubles()) return subtract_exactly<long double>(runs, shape);
    if (!runs.carrier() || runs.has_wide_integers()) return subtract_exactly<double>(runs, shape);
    Tensor results = Tensor::uninitialized(shape, DType::Float64);
    auto* const to = results.view().as<double>();
    const auto subtract = runs.carrier() == DType(DType::Float32) ? subtract_reals<float> : subtract_reals<double>;
    for (std::int64_t number = 0; number < runs.size(); ++number) {
        const PairedRuns::Run run = runs[number];
        subtract(runs.reals(run, run), to + run.first);
    }
    return results;
}

}  // namespace

DType difference_dtype(DType a, DType b) {
    const bool is_long = a.component() == DType::LongDouble || b.component() == DType::LongDouble;
    if (a.kind() == DType::Kind::Complex || b.kind() == DType::Kind::Complex)
        return is_long ? DType::ComplexLongDouble : DType::Complex128;
    if (is_long) return DType::LongDouble;
    const auto is_narrow_integer = [](DType dtype) {
        return dtype.kind() != DType::Kind::Float && dtype.item_bytes() <= 4;
    };
    return is_narrow_integer(a) && is_narrow_integer(b) ? DType::Int64 : DType::Float64;
}

Discrepancy CpuKernels::compare(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                Tolerance tolerance) const {
    std::vector<int> axes(static_cast<std::size_t>(a.rank()));
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return std::abs(a.strides()[axis]); });
    RunComparer comparer(loops_, a.transposed(axes), b.transposed(axes), tolerance);
    const scan::Places ordered(places.transposed(axes));
    Discrepancy found;
    comparer.for_each_run(
        [&](const PairedRuns::Run& run, const RunFigures& figures) {
            add_measured(figures, comparer.errors(), ordered, {nullptr, run.first, run.count}, found);
        },
        [&](const PairedRuns::Run& run) {
            comparer.with_values(run, [&](auto one, auto other) {
                ordered.for_each_before(
                    {nullptr, run.first, run.count}, scan::nowhere,
                    [&](std::int64_t i, std::int64_t place) { comparer.add(one[i], other[i], place, found); });
            });
        });
    return found;
}

Tensor CpuKernels::differences(const ConstTensorView& a, const ConstTensorView& b) {
    PairedRuns runs(a, b);
    Tensor results = subtract_runs(runs, a.shape());
    const DType dtype = difference_dtype(a.dtype(), b.dtype());
    if (results.dtype() == dtype) return results;
    Tensor converted = Tensor::uninitialized(a.shape(), dtype);
    results.view().copy_to(converted.view());
    return converted;
}

Tensor CpuKernels::relative_errors(const ConstTensorView& a, const ConstTensorView& b) const {
    return map_gaps<double>(
        loops_, a, b, {}, [](const RunErrors& errors, std::int64_t i) { return errors.relative[i]; },
        [](const Gap& gap) { return gap.relative; });
}

Tensor CpuKernels::mismatches(const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance) const {
    return map_gaps<bool>(
        loops_, a, b, tolerance, [](const RunErrors& errors, std::int64_t i) { return errors.mismatch[i] != 0; },
        [](const Gap& gap) { return gap.is_mismatch; });
}

}  // namespace loupe::compare
