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

}  // namespace loupe::platform
