#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

/// The platform layer's calls about cores and memory. They lie here since core/compute comes before core/io.
namespace loupe::platform {

/// Those that this process may run on. Asking oneTBB would start it.
int usable_cores();

/// What the system could give without swapping; the largest int64 where it does not tell.
std::int64_t free_memory_bytes();

/// Uninitialised memory in huge pages, or null if the system has none for this size. Throws std::bad_alloc.
std::shared_ptr<std::byte> try_huge_pages(std::size_t size_bytes);

/// For the start of a program. Chunks and tiles come and go by the megabyte, and pages that were given back to the
/// system would have to be mapped and cleared again.
void keep_freed_pages();

/// For the start of a program whose threads take turns to fill one cache. With a heap for each, what one thread frees
/// is of no use to the next, and the process grows to several times the cache.
void use_one_heap();

}  // namespace loupe::platform
