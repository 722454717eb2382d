#pragma once

namespace loupe::compare {

/// Two numbers match if |a − b| ≤ absolute + relative · |b|, so B is the reference. Both are finite and not negative,
/// and the default is exact. Whatever they are, NaN matches only NaN, and an infinity only itself.
struct Tolerance {
    double absolute = 0;
    double relative = 0;

    friend constexpr bool operator==(Tolerance, Tolerance) = default;
};

}  // namespace loupe::compare
