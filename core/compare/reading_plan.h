#pragma once

#include <array>
#include <vector>

#include "core/compare/cells.h"

namespace loupe::compare {

/// How one side likes to be read.
struct Grain {
    Shape chunk;
    std::int64_t item_bytes = 1;
    /// Whether a read decodes whole chunks. If not, `chunk` only tells which reads are fast.
    bool is_chunked = true;
};

/// How to read a cell so that each side's chunks are decoded about once. Both grids start at the tensor's origin.
struct ReadingPlan {
    /// The chunks that a tile touches fit the cache together.
    Shape tile;
    /// What one thread reads and compares at a time, within a tile.
    Shape block;
    /// The axes in the order of the storage, the fastest last.
    std::vector<int> order;
    /// So many blocks fit in memory at once.
    std::int64_t most_threads = 1;
};

/// It takes a side for not chunked if the cell shows it to lie in memory or in a plain file.
ReadingPlan plan_reading(const Shape& shape, std::array<Grain, 2> grains, const Cell& cell, std::int64_t cache_bytes);

}  // namespace loupe::compare
