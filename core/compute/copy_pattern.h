#pragma once

#include "core/tensor/strided_loop.h"

namespace loupe {

/// For a copy whose innermost axes are all too short for a loop of their own, such as many 3×3 transpositions: it works
/// out their pattern once, and repeats it. Returns false, with nothing done, for any other.
bool try_copy_by_pattern(StridedLoop<2> loop, std::int64_t item_bytes, const std::byte* from, std::byte* to);

}  // namespace loupe
