#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

namespace loupe {

/// A two's complement integer of 128 bits, for compilers without one. It wraps, and divides towards zero.
class PortableInt128 {
public:
    constexpr PortableInt128() = default;
    template <std::integral Integer>
    constexpr PortableInt128(Integer value)  // NOLINT(google-explicit-constructor)
        : high_(value < Integer{} ? -1 : 0), low_(static_cast<std::uint64_t>(value)) {}

    template <std::integral Integer>
    constexpr explicit operator Integer() const {
        return static_cast<Integer>(low_);
    }
    /// Rounds to nearest.
    constexpr explicit operator double() const {
        PortableInt128 rest = magnitude();
        double scale = high_ < 0 ? -1 : 1;
        // The bits that drop out stick to the last one, which is far below those that a double keeps.
        for (; rest.high_ != 0; scale *= 2) {
            const auto high = static_cast<std::uint64_t>(rest.high_);
            rest = {high >> 1, high << 63 | rest.low_ >> 1 | (rest.low_ & 1)};
        }
        return scale * static_cast<double>(rest.low_);
    }

    friend constexpr std::strong_ordering operator<=>(const PortableInt128&, const PortableInt128&) = default;

    friend constexpr PortableInt128 operator+(PortableInt128 a, PortableInt128 b) {
        const std::uint64_t low = a.low_ + b.low_;
        return {a.high_bits() + b.high_bits() + (low < a.low_ ? 1 : 0), low};
    }
    friend constexpr PortableInt128 operator-(PortableInt128 a) { return PortableInt128(~a.high_bits(), ~a.low_) + 1; }
    friend constexpr PortableInt128 operator-(PortableInt128 a, PortableInt128 b) { return a + -b; }
    friend constexpr PortableInt128 operator*(PortableInt128 a, PortableInt128 b) {
        constexpr std::uint64_t half = 0xffffffff;
        const std::uint64_t lowest = (a.low_ & half) * (b.low_ & half);
        const std::uint64_t first = (a.low_ >> 32) * (b.low_ & half) + (lowest >> 32);
        const std::uint64_t second = (a.low_ & half) * (b.low_ >> 32) + (first & half);
        const std::uint64_t carry = (a.low_ >> 32) * (b.low_ >> 32) + (first >> 32) + (second >> 32);
        return {carry + a.high_bits() * b.low_ + a.low_ * b.high_bits(), a.low_ * b.low_};
    }
    /// Neither may be the lowest value.
    friend constexpr PortableInt128 operator/(PortableInt128 a, PortableInt128 b) {
        const PortableInt128 quotient = quotient_of(a.magnitude(), b.magnitude());
        return (a.high_ < 0) != (b.high_ < 0) ? -quotient : quotient;
    }
    friend constexpr PortableInt128 operator%(PortableInt128 a, PortableInt128 b) { return a - a / b * b; }
    friend constexpr PortableInt128 operator<<(PortableInt128 a, int bits) {
        if (bits >= 64) return {a.low_ << (bits - 64), 0};
        return bits == 0 ? a : PortableInt128(a.high_bits() << bits | a.low_ >> (64 - bits), a.low_ << bits);
    }

    constexpr PortableInt128& operator*=(PortableInt128 other) { return *this = *this * other; }
    constexpr PortableInt128& operator/=(PortableInt128 other) { return *this = *this / other; }
    constexpr PortableInt128& operator++() { return *this = *this + 1; }
    constexpr PortableInt128& operator--() { return *this = *this - 1; }

private:
    constexpr PortableInt128(std::uint64_t high, std::uint64_t low)
        : high_(static_cast<std::int64_t>(high)), low_(low) {}

    constexpr std::uint64_t high_bits() const { return static_cast<std::uint64_t>(high_); }
    constexpr PortableInt128 magnitude() const { return high_ < 0 ? -*this : *this; }

    static constexpr PortableInt128 quotient_of(PortableInt128 rest, PortableInt128 divisor) {
        if (rest.high_ == 0 && divisor.high_ == 0) return rest.low_ / divisor.low_;
        int shift = 0;
        while ((divisor << shift) <= rest - (divisor << shift)) ++shift;
        PortableInt128 quotient;
        for (; shift >= 0; --shift) {
            quotient = quotient << 1;
            if ((divisor << shift) > rest) continue;
            rest = rest - (divisor << shift);
            ++quotient;
        }
        return quotient;
    }

    std::int64_t high_ = 0;
    std::uint64_t low_ = 0;
};

// Clang for Microsoft's runtime has the type, but not the library that divides it.
#if defined(__SIZEOF_INT128__) && !defined(_WIN32)
__extension__ using Int128 = __int128;
#else
using Int128 = PortableInt128;
#endif

/// Stores the low 64 bits, and says whether they are not the whole value.
constexpr bool narrowing_overflows(Int128 exact, std::int64_t& result) {
    result = static_cast<std::int64_t>(exact);
    return result != exact;
}

constexpr bool sum_overflows(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return narrowing_overflows(Int128{a} + b, result);
}

constexpr bool difference_overflows(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return narrowing_overflows(Int128{a} - b, result);
}

constexpr bool product_overflows(std::int64_t a, std::int64_t b, std::int64_t& result) {
    return narrowing_overflows(Int128{a} * b, result);
}

}  // namespace loupe
