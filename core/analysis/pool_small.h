#pragma once

#include <optional>

#include "core/analysis/pool.h"

namespace loupe {

/// As `pool`, several times as fast, for what a tile of a screen-sized plane is: few real values, in small blocks that
/// are a power of two wide. Nothing for any other region, and for one with unwritten or unreadable elements.
std::optional<Pooled> try_pool_small(const Source& matrix, const Region& region, std::int64_t row_step,
                                     std::int64_t column_step, const std::stop_token& stop);

}  // namespace loupe
