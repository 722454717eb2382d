#pragma once

#include "core/tensor/source.h"

namespace loupe {

class ChunkCache;

/// A slice across the last axis of a file takes one element from each line of the processor's cache, or even from each
/// page, and the next slices take the rest of the same lines. So once tiles are seen to step along that axis, this
/// reads a group of slices in one pass, and keeps it in the cache. Any source but a FileSource comes back as it is.
SourcePtr keeping_neighbours(const SourcePtr& storage, std::shared_ptr<ChunkCache> cache);

}  // namespace loupe
