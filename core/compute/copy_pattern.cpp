#include "core/compute/copy_pattern.h"

#include <cstring>
#include <vector>

#include "core/compute/block_grid.h"

namespace loupe {
namespace {

constexpr std::int64_t most_pattern_items = 1024;
/// The two axes of a transposition with fewer items than this do not pay for the vector kernel's call.
constexpr std::int64_t few_items = 64;
constexpr std::int64_t fewest_repeats = 16;
constexpr std::int64_t items_per_block = 1 << 14;

/// For each item of a packed run of the output, how far into the input it lies.
using Pattern = std::vector<std::int64_t>;

template <std::size_t Bytes>
void repeat(const Pattern& pattern, Extent extent, InputPlane from, OutputPlane to) {
    const std::int64_t* const offsets = pattern.data();
    const std::size_t count = pattern.size();
    for (std::int64_t row = 0; row < extent.rows; ++row) {
        for (std::int64_t column = 0; column < extent.columns; ++column) {
            const std::byte* const in = from.at(row, column);
            std::byte* const out = to.at(row, column);
#pragma GCC unroll 4
            for (std::size_t item = 0; item < count; ++item) std::memcpy(out + item * Bytes, in + offsets[item], Bytes);
        }
    }
}

}  // namespace

bool try_copy_by_pattern(StridedLoop<2> loop, std::int64_t item_bytes, const std::byte* from, std::byte* to) {
    const auto copy = item_bytes == 1   ? repeat<1>
                      : item_bytes == 2 ? repeat<2>
                      : item_bytes == 4 ? repeat<4>
                      : item_bytes == 8 ? repeat<8>
                                        : nullptr;
    const int densest = loop.rank > 2 ? loop.densest_axis(1) : 0;
    if (copy == nullptr || densest == 0 || loop.axes[0].size * loop.axes[densest].size >= few_items) return false;

    const std::int64_t most_items = std::min(most_pattern_items, loop.num_elements() / fewest_repeats);
    Pattern pattern{0};
    int taken = 0;
    for (; loop.rank > 1; ++taken, loop.drop_innermost()) {
        const auto& [size, strides_bytes] = loop.axes[0];
        const std::int64_t inner = std::ssize(pattern);
        if (strides_bytes[0] != inner * item_bytes || size > most_items / inner) break;
        for (std::int64_t item = inner; item < inner * size; ++item)
            pattern.push_back(pattern[item - inner] + strides_bytes[1]);
    }
    // Otherwise it would use only a part of each line that it reads.
    if (taken <= densest) return false;

    const std::int64_t repeats = items_per_block / std::ssize(pattern);
    BlockGrid<2>(loop, repeats, repeats).for_each(std::ssize(pattern) * item_bytes, [&](const auto& block) {
        copy(pattern, block.extent, block.plane(1, from), block.plane(0, to));
    });
    return true;
}

}  // namespace loupe
