#include <cmath>

#include "tests/gpu/harness.h"
#include "tests/support/reference_compare.h"

namespace loupe::test {
namespace {

const compare::Kernels& compare_kernels() {
    return dynamic_cast<const compare::Kernels&>(tested_device().backend());
}

TEST_CASE(comparisons_match_the_reference) {
    for (int seed = 0; seed < rounds(600); ++seed) {
        const std::string fault = compare_kernels_fault(compare_kernels(), tested_device(), seed);
        now_testing(fault);
        CHECK(fault.empty());
    }
}

/// A stride of 0 makes the elements without the memory. Only a real GPU gets through more than one launch in time.
TEST_CASE(comparisons_count_and_place_many_elements) {
    const std::int64_t rows = has_time_for_large_shapes() ? std::int64_t{3} << 29 : 40'000;
    const Tensor a = Tensor::from_data_and_shape<float>({1, NAN, 3}, {3}).to(tested_device());
    const Tensor b = Tensor::from_data_and_shape<std::int8_t>({1, 2, 5}, {3}).to(tested_device());
    const Layout repeated({rows, 3}, {0, 1});
    const Layout places({rows, 3}, {-3, 1}, (rows - 1) * 3 + (std::int64_t{1} << 32));
    const compare::Discrepancy found =
        compare_kernels().compare(a.view().with_layout(repeated), b.view().with_layout(repeated), places, {});
    CHECK(found.mismatches == 2 * rows && found.nan_mismatches == rows && found.finite == 2 * rows);
    CHECK(found.first_nan_mismatch == (std::int64_t{1} << 32) + 1);
    CHECK(found.absolute.value == 2 && found.absolute.place == (std::int64_t{1} << 32) + 2);
}

}  // namespace
}  // namespace loupe::test
