#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/tensor/compare_kernels.h"
#include "core/tensor/tensor.h"

/// What a comparison finds, worked out one element at a time in long double. Values are in host memory.
namespace loupe::test {

struct PlainGap {
    std::complex<long double> a;
    std::complex<long double> b;
    /// Both are NaN where just one side is.
    double absolute = 0;
    double relative = 0;
    bool is_mismatch = false;
    bool is_finite = false;
    std::uint64_t ulps = 0;
};

/// In row-major order.
std::vector<PlainGap> plain_gaps(const ConstTensorView& a, const ConstTensorView& b, compare::Tolerance tolerance);

/// What `found` has wrong about them, or nothing.
std::string discrepancy_fault(const std::vector<PlainGap>& gaps, const Layout& places,
                              const compare::Discrepancy& found);

/// `values` in another dtype, with none, a few or all of them changed.
Tensor random_partner(const ConstTensorView& values, DType dtype, std::mt19937_64& random);
compare::Tolerance random_tolerance(std::mt19937_64& random);

/// Compares two seeded random blocks in the memory of `device`. Returns what went wrong, or nothing.
std::string compare_kernels_fault(const compare::Kernels& kernels, Device device, std::uint64_t seed);

}  // namespace loupe::test
