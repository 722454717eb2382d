#include "core/compute/host_memory.h"

#include <fmt/core.h>

#include <new>

#include "core/jobs/machine.h"
#include "core/tensor/error.h"

namespace loupe {

std::shared_ptr<std::byte> allocate_host_memory(std::int64_t size_bytes) {
    if (size_bytes < 0) throw_invalid(fmt::format("cannot allocate {} bytes", size_bytes));
    const auto size = static_cast<std::size_t>(size_bytes);
    const auto refusal = [size] {
        return Error(ErrorKind::OutOfMemory, fmt::format("there is not enough memory for {} bytes", size));
    };
    try {
        if (auto pages = platform::try_huge_pages(size)) return pages;
    } catch (const std::bad_alloc&) {
        throw refusal();
    }
    // Before glibc 2.38, an aligned allocation never reuses one of the same size, so a cache of them fragments the
    // heap.
    constexpr std::size_t least_padded_bytes = 16 << 10;
    if (std::size_t room = size + 64; size >= least_padded_bytes) {
        void* const padded = ::operator new(room, std::nothrow);
        if (padded == nullptr) throw refusal();
        void* start = padded;
        std::align(64, size, start, room);
        return {static_cast<std::byte*>(start), [padded](std::byte*) { ::operator delete(padded); }};
    }
    static constexpr std::align_val_t cache_line{64};
    void* memory = ::operator new(size, cache_line, std::nothrow);
    if (memory == nullptr) throw refusal();
    return {static_cast<std::byte*>(memory), [](std::byte* start) { ::operator delete(start, cache_line); }};
}

}  // namespace loupe
