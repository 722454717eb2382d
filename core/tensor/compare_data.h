#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "scan_data.h"
#include "tolerance.h"

/// What two elements add to a comparison, as plain data and code that a GPU's kernels use too.
namespace loupe::compare {

/// Any number, exactly. Real is a double, unless a side is a long double.
template <class Real>
struct Value {
    Real real = 0;
    Real imag = 0;
    /// What `real` lacks of a 64-bit integer.
    Real rest = 0;

    /// `whole` is in two's complement.
    static constexpr Value of_integer(std::uint64_t whole, bool is_signed) {
        Value value{is_signed ? static_cast<Real>(static_cast<std::int64_t>(whole)) : static_cast<Real>(whole)};
        value.rest = static_cast<Real>(static_cast<std::int64_t>(whole - value.as_integer()));
        return value;
    }

    /// In two's complement, for a value that came from an integer.
    constexpr std::uint64_t as_integer() const {
        const auto low = static_cast<std::uint64_t>(static_cast<std::int64_t>(rest));
        if (real < 0) return static_cast<std::uint64_t>(static_cast<std::int64_t>(real)) + low;
        return real >= 0x1p64 ? low : static_cast<std::uint64_t>(real) + low;
    }

    constexpr bool is_nan() const { return real != real || imag != imag; }
    constexpr bool is_finite() const {
        return std::abs(real) <= std::numeric_limits<Real>::max() && std::abs(imag) <= std::numeric_limits<Real>::max();
    }
};

/// A product that is not negative, rounded before it is added: compilers fuse the two steps on some processors only.
template <class Real>
constexpr Real unfused(Real product) {
    return product > 0 ? product : 0;
}

template <class Real>
constexpr Real magnitude(Real real, Real imag) {
    if (imag == 0) return std::abs(real);
    if constexpr (sizeof(Real) > sizeof(double)) {
        return std::hypot(real, imag);
    } else {
        const Real scale = scan::magnitude_scale(std::abs(real) + std::abs(imag));
        return std::sqrt(unfused((real * scale) * (real * scale)) + unfused((imag * scale) * (imag * scale))) / scale;
    }
}

/// a − b: 0 where they are equal or both NaN.
template <class Real>
constexpr Value<Real> difference(const Value<Real>& a, const Value<Real>& b) {
    if (a.is_nan() && b.is_nan()) return {};
    return {(a.real == b.real ? 0 : a.real - b.real) + (a.rest - b.rest), a.imag == b.imag ? 0 : a.imag - b.imag};
}

/// How far one element is from its reference. Both errors are NaN where just one side is.
struct Gap {
    double absolute = 0;
    double relative = 0;
    bool is_mismatch = false;
};

template <class Real>
constexpr Gap gap_between(const Value<Real>& a, const Value<Real>& b, Tolerance tolerance) {
    using Limits = std::numeric_limits<double>;
    const Value<Real> apart = difference(a, b);
    if (apart.real == 0 && apart.imag == 0) return {};
    if (a.is_nan() || b.is_nan()) return {Limits::quiet_NaN(), Limits::quiet_NaN(), true};
    const Real error = magnitude(apart.real, apart.imag);
    if (error > std::numeric_limits<Real>::max() || !b.is_finite())
        return {Limits::infinity(), Limits::infinity(), true};
    // The magnitude of a complex value may leave the range of its parts.
    Real scale = 1;
    if (apart.imag != 0 || b.imag != 0) {
        const Real size = std::abs(b.real) + std::abs(b.imag);
        scale = size > 0x1p900 ? 0.25 : (size < 0x1p-900 || error < 0x1p-900 ? 0x1p100 : 1);
    }
    const Real reference = magnitude(b.real * scale, b.imag * scale);
    const Real scaled_error = scale == 1 ? error : magnitude(apart.real * scale, apart.imag * scale);
    const Real share = tolerance.relative * reference;
    // The error of long doubles may be too small for a double, and is still an error.
    return {error < Limits::denorm_min() ? Limits::denorm_min() : static_cast<double>(error),
            reference == 0 ? Limits::infinity() : static_cast<double>(scaled_error / reference),
            error > tolerance.absolute + unfused(scale == 1 ? share : share / scale)};
}

/// Numbers the magnitudes that a type holds, from 0, as if its exponent had no upper end. The default is the integers.
struct Steps {
    /// Below this the steps are even, and adding `rounder` leaves their number in the low bits.
    double smallest_normal = std::numeric_limits<double>::infinity();
    double rounder = 0x1p52;
    /// From there on, a double has so many bits too many, and its other bits are `offset` too high.
    int dropped_bits = 0;
    std::uint64_t offset = 0;

    constexpr bool are_integers() const { return smallest_normal > std::numeric_limits<double>::max(); }
    /// What rounding to nearest even adds to the bits: this, and the lowest bit that is kept if any is dropped.
    /// Without a mantissa, ties round up.
    constexpr std::uint64_t under_half() const { return (std::uint64_t{1} << dropped_bits) / 2 - odd_bit(); }
    constexpr std::uint64_t odd_bit() const { return dropped_bits > 0 && dropped_bits < 52 ? 1 : 0; }

    /// For floats. The sign of `rest` tells on which side of `value` the true number lies.
    constexpr std::uint64_t number_of(double value, double rest) const {
        auto bits = std::bit_cast<std::uint64_t>(value) & ~scan::top_bit;
        if (rest != 0 && value != 0 && dropped_bits > 0 && bits % 2 == 0)
            bits = (rest > 0) == (value > 0) ? bits + 1 : bits - 1;
        if (const auto size = std::bit_cast<double>(bits); size < smallest_normal) {
            return std::bit_cast<std::uint64_t>(size + rounder) - std::bit_cast<std::uint64_t>(rounder);
        }
        return ((bits + under_half() + (bits >> dropped_bits & odd_bit())) >> dropped_bits) - offset;
    }

    /// For finite values: the steps between them once both are rounded, in the part where those are more.
    constexpr std::uint64_t between(const Value<double>& a, const Value<double>& b) const {
        if (are_integers()) return difference(a, b).real > 0 ? down_to(a, b) : down_to(b, a);
        const std::uint64_t real = between_parts(a.real, a.rest, b.real, b.rest);
        const std::uint64_t imag = a.imag == b.imag ? 0 : between_parts(a.imag, 0, b.imag, 0);
        return real > imag ? real : imag;
    }

private:
    static constexpr std::uint64_t down_to(const Value<double>& high, const Value<double>& low) {
        const std::uint64_t distance = high.as_integer() - low.as_integer();
        return high.real > 0 && low.real < 0 && distance < high.as_integer() ? ~std::uint64_t{0} : distance;
    }

    constexpr std::uint64_t between_parts(double a, double a_rest, double b, double b_rest) const {
        const std::uint64_t one = number_of(a, a_rest);
        const std::uint64_t other = number_of(b, b_rest);
        if ((a < 0) != (b < 0)) return one + other;
        return one > other ? one - other : other - one;
    }
};

/// A sum of products of doubles that neither overflows nor vanishes: `value` times 2^(600 · `level`).
struct WideSum {
    static constexpr int level_bits = 600;

    double value = 0;
    std::int64_t level = 0;

    constexpr void add_product(double x, double y) {
        const WideSum one = leveled(x);
        const WideSum other = leveled(y);
        merge({one.value * other.value, one.level + other.level});
    }

    constexpr void merge(WideSum other) {
        if (other.value == 0) return;
        if (value == 0) level = other.level;
        for (; level < other.level; ++level) value *= 0x1p-600;
        for (; other.level < level; ++other.level) other.value *= 0x1p-600;
        value += other.value;
    }

private:
    static constexpr WideSum leveled(double x) {
        const double size = x < 0 ? -x : x;
        if (size > 0x1p400) return {x * 0x1p-600, 1};
        return size < 0x1p-400 ? WideSum{x * 0x1p600, -1} : WideSum{x, 0};
    }
};

/// The largest of some errors, at the lowest place that has it.
struct Largest {
    double value = 0;
    std::int64_t place = scan::nowhere;

    constexpr bool is_found() const { return place != scan::nowhere; }
    constexpr void merge(const Largest& other) {
        if (other.value == value ? other.place < place : other.value > value) *this = other;
    }
};

/// All that is known of how some elements differ. It has no padding.
struct Discrepancy {
    std::int64_t mismatches = 0;
    std::int64_t nan_mismatches = 0;
    std::int64_t first_mismatch = scan::nowhere;
    std::int64_t first_nan_mismatch = scan::nowhere;
    Largest absolute;
    Largest relative;
    /// The absolute errors of the mismatches without NaN: of those that are steps apart, and of the others.
    Largest beyond_rounding;
    Largest within_rounding;

    // Of the elements that are finite on both sides.
    std::int64_t finite = 0;
    std::uint64_t ulps = 0;
    WideSum squared_errors;
    WideSum squares_of_a;
    WideSum squares_of_b;
    WideSum products;

    /// One element. `steps_apart` counts only if both sides are finite.
    constexpr void add(const Value<double>& a, const Value<double>& b, const Gap& gap, std::uint64_t steps_apart,
                       std::int64_t place) {
        const bool is_finite = a.is_finite() && b.is_finite();
        if (gap.is_mismatch) add_mismatch(gap.absolute, is_finite && steps_apart == 0, place);
        if (gap.absolute > 0) absolute.merge({gap.absolute, place});
        if (gap.relative > 0) relative.merge({gap.relative, place});
        if (!is_finite) return;
        ++finite;
        ulps = steps_apart > ulps ? steps_apart : ulps;
        squared_errors.add_product(gap.absolute, gap.absolute);
        add_parts(a.real, b.real);
        if (a.imag != 0 || b.imag != 0) add_parts(a.imag, b.imag);
    }

    constexpr void add_mismatch(double error, bool is_rounding, std::int64_t place) {
        ++mismatches;
        if (place < first_mismatch) first_mismatch = place;
        if (error != error) {
            ++nan_mismatches;
            if (place < first_nan_mismatch) first_nan_mismatch = place;
        } else if (is_rounding) {
            within_rounding.merge({error, place});
        } else {
            beyond_rounding.merge({error, place});
        }
    }

    constexpr void merge(const Discrepancy& other) {
        mismatches += other.mismatches;
        nan_mismatches += other.nan_mismatches;
        if (other.first_mismatch < first_mismatch) first_mismatch = other.first_mismatch;
        if (other.first_nan_mismatch < first_nan_mismatch) first_nan_mismatch = other.first_nan_mismatch;
        absolute.merge(other.absolute);
        relative.merge(other.relative);
        beyond_rounding.merge(other.beyond_rounding);
        within_rounding.merge(other.within_rounding);
        finite += other.finite;
        ulps = other.ulps > ulps ? other.ulps : ulps;
        squared_errors.merge(other.squared_errors);
        squares_of_a.merge(other.squares_of_a);
        squares_of_b.merge(other.squares_of_b);
        products.merge(other.products);
    }

private:
    constexpr void add_parts(double a, double b) {
        squares_of_a.add_product(a, a);
        squares_of_b.add_product(b, b);
        products.add_product(a, b);
    }
};

}  // namespace loupe::compare
