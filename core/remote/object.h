#pragma once

#include "core/remote/location.h"
#include "core/remote/transfer.h"

namespace loupe::remote {

/// Asks for about so many bytes from the start, which also tells the file's size and version.
Reply first_reply(const Location& location, std::int64_t first_bytes);

/// The file that such a reply begins. It is read in blocks, which stay in the cache; that may be null.
/// Throws NoRanges, or the site's refusal.
BytesPtr object_from(const Location& location, const Reply& first, const std::shared_ptr<ChunkCache>& cache);

}  // namespace loupe::remote
