#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace loupe {

/// Uninitialised memory, aligned to a cache line, and in huge pages if it is large. Throws OutOfMemory.
std::shared_ptr<std::byte> allocate_host_memory(std::int64_t size_bytes);

}  // namespace loupe
