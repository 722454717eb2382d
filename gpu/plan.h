#pragma once

// Chooses the kernels for the calls of a Backend, whose contracts hold here. No memory is touched, the shape must not
// be empty, and the launches of a plan may run in any order.

#include <optional>
#include <span>
#include <vector>

#include "core/tensor/backend.h"
#include "gpu/kernels/launch.h"

namespace loupe::gpu {

using Plan = std::vector<Launch>;

Plan plan_copy(const Shape& shape, std::int64_t item_bytes, const StridedInput& from, const StridedOutput& to);

/// Nothing unless the item repeats within an aligned word. Any other is filled by a copy with strides of 0.
std::optional<Plan> plan_fill(const Shape& shape, std::span<const std::byte> item, const StridedOutput& to);

/// Whether the kernels know the dtype. The next four throw NotImplemented for one that they do not.
bool has_format(DType dtype);
NumberFormat format_of(DType dtype);
Plan plan_convert(const Shape& shape, DType from_dtype, const StridedInput& from, DType to_dtype,
                  const StridedOutput& to);
Plan plan_swap_bytes(const Shape& shape, DType dtype, const StridedOutput& values);
/// Sets the byte at `differ` if two values are not equal.
Plan plan_compare(const Shape& shape, DType dtype, const StridedInput& a, const StridedInput& b, std::byte* differ);
/// As UpdateKernels::update, for a dtype that has a format and is not complex.
Plan plan_update(const Shape& shape, DType dtype, const StridedOutput& values, Operator op, const Scalar& operand,
                 const std::optional<scan::Test>& test);

/// The number of blocks for `count` items.
template <class Kernel>
std::uint32_t blocks_for(std::int64_t count) {
    return static_cast<std::uint32_t>(divide_up(count, Kernel::items_per_thread * block_threads));
}

/// Calls `visit` with the size of a word as a constant.
template <class Visit>
void with_word(int bytes, const Visit& visit) {
    switch (bytes) {
        case 1: return visit(std::integral_constant<int, 1>{});
        case 2: return visit(std::integral_constant<int, 2>{});
        case 4: return visit(std::integral_constant<int, 4>{});
        case 8: return visit(std::integral_constant<int, 8>{});
        default: return visit(std::integral_constant<int, widest_word_bytes>{});
    }
}

}  // namespace loupe::gpu
