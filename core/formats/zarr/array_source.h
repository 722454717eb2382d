#pragma once

#include "core/formats/zarr/array.h"
#include "core/source/chunk_cache.h"

namespace loupe::zarr {

/// The values of the array at `path`, by way of the cache. Errors start with `subject`.
SourcePtr array_source(StorePtr store, std::string path, Array array, std::string subject,
                       std::shared_ptr<ChunkCache> cache);

}  // namespace loupe::zarr
