#include "core/compute/vector/compare_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <vector>

#include "core/compute/vector/targets.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/vector/compare_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::compare::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Words = hn::RebindToUnsigned<Doubles>;
using Integers = hn::RebindToSigned<Doubles>;
using DoubleVector = hn::Vec<Doubles>;
using WordVector = hn::Vec<Words>;

constexpr std::size_t lanes = hn::MaxLanes(Doubles());

HWY_INLINE void prefetch(const RealRuns& runs, std::size_t done) {
    for (const scan::Upcoming& upcoming : {runs.after_a, runs.after_b}) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        hwy::Prefetch(reinterpret_cast<const char*>(upcoming.address + done * upcoming.item_bytes));
    }
}

/// The vector of a run that starts at element `first`.
template <class Real>
HWY_INLINE DoubleVector load_doubles(const std::byte* run, std::size_t first) {
    const Real* const values = reinterpret_cast<const Real*>(run) + first;
    if constexpr (sizeof(Real) == sizeof(double)) {
        return hn::LoadU(Doubles(), values);
    } else {
        return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), values));
    }
}

/// The same for fewer elements than a vector has, which zeros follow.
template <class Real>
HWY_INLINE DoubleVector load_last_doubles(const std::byte* run, std::size_t first, std::size_t end) {
    std::array<Real, lanes> padded{};
    std::memcpy(padded.data(), run + first * sizeof(Real), (end - first) * sizeof(Real));
    return load_doubles<Real>(reinterpret_cast<const std::byte*>(padded.data()), 0);
}

HWY_INLINE double sum_of(DoubleVector values) {
    return hn::GetLane(hn::SumOfLanes(Doubles(), values));
}

HWY_INLINE double largest_of(DoubleVector values) {
    return hn::GetLane(hn::MaxOfLanes(Doubles(), values));
}

HWY_INLINE WordVector bits_of(DoubleVector values) {
    return hn::BitCast(Words(), values);
}

/// Whether a sum of squares has lost nothing that counts. `seen` has every bit that one of the values has.
HWY_INLINE bool is_in_range(double squares, DoubleVector seen) {
    if (squares < 0x1p-800) return hn::AllTrue(Doubles(), hn::Eq(seen, hn::Zero(Doubles())));
    return squares <= 0x1p800;
}

template <class Real>
std::optional<RunFigures> measure_same(const RealRuns& runs) {
    constexpr std::size_t chains = 4;
    const Doubles doubles;
    std::array<DoubleVector, chains> squares;
    squares.fill(hn::Zero(doubles));
    auto seen = hn::Zero(doubles);
    auto unlike = hn::Zero(doubles);
    const auto take = [&](DoubleVector a, DoubleVector b, DoubleVector& sum) HWY_ATTR {
        unlike = hn::Or(unlike, hn::Xor(a, b));
        seen = hn::Or(seen, a);
        sum = hn::MulAdd(a, a, sum);
    };
    std::size_t done = 0;
    for (; done + chains * lanes <= runs.count; done += chains * lanes) {
        HWY_UNROLL(4)
        for (std::size_t chain = 0; chain < chains; ++chain) {
            const std::size_t first = done + chain * lanes;
            if (chain * lanes * sizeof(Real) % 64 == 0) prefetch(runs, first);
            take(load_doubles<Real>(runs.a, first), load_doubles<Real>(runs.b, first), squares[chain]);
        }
    }
    auto total = hn::Add(hn::Add(squares[0], squares[1]), hn::Add(squares[2], squares[3]));
    for (; done < runs.count; done += lanes) {
        const std::size_t end = std::min(done + lanes, runs.count);
        take(load_last_doubles<Real>(runs.a, done, end), load_last_doubles<Real>(runs.b, done, end), total);
    }
    const double sum = sum_of(total);
    if (!hn::AllTrue(Words(), hn::Eq(bits_of(unlike), hn::Zero(Words()))) || !is_in_range(sum, seen)) return {};
    return RunFigures{
        .finite = static_cast<std::int64_t>(runs.count), .squares_of_a = sum, .squares_of_b = sum, .products = sum};
}

/// Steps::number_of
HWY_INLINE WordVector step_number(DoubleVector size, const Steps& steps) {
    const Words words;
    const auto rounder = hn::Set(Doubles(), steps.rounder);
    const auto small = hn::Sub(bits_of(hn::Add(size, rounder)), bits_of(rounder));
    const auto odd = hn::And(hn::ShiftRightSame(bits_of(size), steps.dropped_bits), hn::Set(words, steps.odd_bit()));
    const auto rounded = hn::Add(hn::Add(bits_of(size), hn::Set(words, steps.under_half())), odd);
    const auto normal = hn::Sub(hn::ShiftRightSame(rounded, steps.dropped_bits), hn::Set(words, steps.offset));
    return hn::IfThenElse(hn::RebindMask(words, hn::Lt(size, hn::Set(Doubles(), steps.smallest_normal))), small,
                          normal);
}

HWY_INLINE WordVector steps_between(DoubleVector a, DoubleVector b, const Steps& steps) {
    const auto one = step_number(hn::Abs(a), steps);
    const auto other = step_number(hn::Abs(b), steps);
    const auto near = hn::BitCast(Words(), hn::Abs(hn::BitCast(Integers(), hn::Sub(one, other))));
    const auto are_opposed = hn::BitCast(Words(), hn::BroadcastSignBit(hn::BitCast(Integers(), hn::Xor(a, b))));
    return hn::IfThenElse(hn::MaskFromVec(are_opposed), hn::Add(one, other), near);
}

/// Adds 1 in each lane where `mask` holds.
HWY_INLINE WordVector counted(WordVector counts, hn::Mask<Doubles> mask) {
    return hn::Sub(counts, bits_of(hn::VecFromMask(Doubles(), mask)));
}

HWY_INLINE std::int64_t total_of(WordVector counts) {
    return static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(Words(), counts)));
}

template <class Real>
std::optional<RunFigures> measure(const RealRuns& given_runs, Tolerance tolerance, const Steps& given_steps,
                                  RunErrors& errors) {
    // Copies, which the stores below cannot touch, so that their values stay in registers.
    const RealRuns runs = given_runs;
    const Steps steps = given_steps;
    const Doubles doubles;
    const auto zero = hn::Zero(doubles);
    const auto infinity = hn::Set(doubles, std::numeric_limits<double>::infinity());
    auto squared_errors = zero;
    auto squares_of_a = zero;
    auto squares_of_b = zero;
    auto products = zero;
    auto seen_in_a = zero;
    auto seen_in_b = zero;
    auto absolute = zero;
    auto relative = zero;
    auto highest_mismatch = zero;
    auto lowest_mismatch = zero;
    auto ulps = hn::Zero(Words());
    auto mismatches = ulps;
    auto left_out = ulps;

    for (std::size_t done = 0; done < runs.count; done += lanes) {
        prefetch(runs, done);
        const bool is_whole = done + lanes <= runs.count;
        auto a = is_whole ? load_doubles<Real>(runs.a, done) : load_last_doubles<Real>(runs.a, done, runs.count);
        auto b = is_whole ? load_doubles<Real>(runs.b, done) : load_last_doubles<Real>(runs.b, done, runs.count);
        auto error = hn::Abs(hn::Sub(a, b));
        if (const auto is_finite = hn::Lt(error, infinity); HWY_UNLIKELY(!hn::AllTrue(doubles, is_finite))) {
            const auto are_nan = hn::Not(hn::Or(hn::Eq(a, a), hn::Eq(b, b)));
            if (!hn::AllTrue(doubles, hn::Or(is_finite, hn::Or(hn::Eq(a, b), are_nan)))) return {};
            left_out = counted(left_out, hn::Not(is_finite));
            a = hn::IfThenElseZero(is_finite, a);
            b = hn::IfThenElseZero(is_finite, b);
            error = hn::IfThenElseZero(is_finite, error);
        }
        squared_errors = hn::MulAdd(error, error, squared_errors);
        squares_of_a = hn::MulAdd(a, a, squares_of_a);
        squares_of_b = hn::MulAdd(b, b, squares_of_b);
        products = hn::MulAdd(a, b, products);
        if constexpr (sizeof(Real) == sizeof(double)) {
            seen_in_a = hn::Or(seen_in_a, a);
            seen_in_b = hn::Or(seen_in_b, b);
        }

        const auto ratio = hn::IfThenElseZero(hn::Gt(error, zero), hn::Div(error, hn::Abs(b)));
        // As in `unfused`.
        const auto share = hn::Max(hn::Mul(hn::Set(doubles, tolerance.relative), hn::Abs(b)), zero);
        const auto is_mismatch = hn::Gt(error, hn::Add(hn::Set(doubles, tolerance.absolute), share));
        const auto distance = steps_between(a, b, steps);
        const auto is_rounding = hn::RebindMask(doubles, hn::Eq(distance, hn::Zero(Words())));
        const auto sign = hn::IfThenElseZero(is_rounding, hn::SignBit(doubles));
        const auto mismatch = hn::IfThenElseZero(is_mismatch, hn::Or(error, sign));
        hn::Store(error, doubles, errors.absolute.data() + done);
        hn::Store(ratio, doubles, errors.relative.data() + done);
        hn::Store(mismatch, doubles, errors.mismatch.data() + done);

        absolute = hn::Max(absolute, error);
        relative = hn::Max(relative, ratio);
        highest_mismatch = hn::Max(highest_mismatch, mismatch);
        lowest_mismatch = hn::Min(lowest_mismatch, mismatch);
        ulps = hn::Max(ulps, distance);
        mismatches = counted(mismatches, is_mismatch);
    }

    const RunFigures figures{.mismatches = total_of(mismatches),
                             .finite = static_cast<std::int64_t>(runs.count) - total_of(left_out),
                             .absolute = largest_of(absolute),
                             .relative = largest_of(relative),
                             .beyond_rounding = largest_of(highest_mismatch),
                             .within_rounding = largest_of(hn::Abs(lowest_mismatch)),
                             .ulps = hn::GetLane(hn::MaxOfLanes(Words(), ulps)),
                             .squared_errors = sum_of(squared_errors),
                             .squares_of_a = sum_of(squares_of_a),
                             .squares_of_b = sum_of(squares_of_b),
                             .products = sum_of(products)};
    const bool is_sound = is_in_range(figures.squares_of_a, seen_in_a) &&
                          is_in_range(figures.squares_of_b, seen_in_b) && is_in_range(figures.squared_errors, absolute);
    return is_sound ? std::optional(figures) : std::nullopt;
}

constexpr Loops compare_loops{{measure_same<float>, measure<float>}, {measure_same<double>, measure<double>}};

}  // namespace
}  // namespace loupe::compare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::compare {

std::span<const Loops> supported_loops() {
    static const std::vector<Loops> supported = [] {
        std::vector<Loops> found;
        for (const Loops* version : LOUPE_SUPPORTED_TARGETS(compare_loops)) found.push_back(*version);
        return found;
    }();
    return supported;
}

}  // namespace loupe::compare
#endif
