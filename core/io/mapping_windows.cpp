#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "core/io/windows_calls.h"

namespace loupe::platform {

/// What the exception handler knows about one mapping.
struct Mapping::Guard {
    std::byte* data = nullptr;
    std::size_t size_bytes = 0;
    std::atomic<bool> lost = false;
};

namespace {

struct Guards {
    std::mutex mutex;
    std::list<Mapping::Guard> all;
};

/// Never destroyed, since the handler stays.
Guards& guards() {
    static Guards& one = *new Guards;
    return one;
}

/// Zeros for the whole file might be more than the system will promise, so they come piece by piece.
bool supply_zeros(Mapping::Guard& guard, std::size_t offset_bytes) {
    constexpr std::size_t piece_bytes = 1 << 20;
    if (!guard.lost.exchange(true)) {
        ::UnmapViewOfFile(guard.data);
        if (::VirtualAlloc(guard.data, guard.size_bytes, MEM_RESERVE, PAGE_NOACCESS) == nullptr) return false;
    }
    const std::size_t start = offset_bytes - offset_bytes % piece_bytes;
    const std::size_t size = std::min(piece_bytes, guard.size_bytes - start);
    return ::VirtualAlloc(guard.data + start, size, MEM_COMMIT, PAGE_READONLY) != nullptr;
}

/// A mapped file cannot be truncated here, but its disk or its network can go. A kernel may be reading on many threads,
/// so unwinding is no option. It runs on over zeros instead.
LONG CALLBACK on_fault(EXCEPTION_POINTERS* exception) {
    const EXCEPTION_RECORD& fault = *exception->ExceptionRecord;
    const bool is_page_lost = fault.ExceptionCode == EXCEPTION_IN_PAGE_ERROR;
    if (!is_page_lost && fault.ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
    const bool is_read = fault.NumberParameters >= 2 && fault.ExceptionInformation[0] == 0;
    if (!is_read) return EXCEPTION_CONTINUE_SEARCH;
    const std::scoped_lock lock(guards().mutex);
    for (Mapping::Guard& guard : guards().all) {
        const std::size_t offset_bytes = fault.ExceptionInformation[1] - reinterpret_cast<std::uintptr_t>(guard.data);
        if (offset_bytes < guard.size_bytes && (is_page_lost || guard.lost) && supply_zeros(guard, offset_bytes))
            return EXCEPTION_CONTINUE_EXECUTION;
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

std::unique_ptr<const Mapping> Mapping::create(const Handle& file, std::int64_t size_bytes) {
    static const bool has_handler = ::AddVectoredExceptionHandler(TRUE, on_fault) != nullptr;
    if (!has_handler || size_bytes <= 0) return nullptr;
    const OwnedHandle section(::CreateFileMappingW(to_handle(file.native()), nullptr, PAGE_READONLY, 0, 0, nullptr));
    const auto size = static_cast<std::size_t>(size_bytes);
    void* const data = section ? ::MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
    if (data == nullptr) return nullptr;
    const std::scoped_lock lock(guards().mutex);
    Guard& guard = guards().all.emplace_back();
    guard.data = static_cast<std::byte*>(data);
    guard.size_bytes = size;
    return std::unique_ptr<const Mapping>(new Mapping(guard));
}

Mapping::~Mapping() {
    std::byte* const start = guard_.data;
    const bool was_lost = guard_.lost;
    {
        const std::scoped_lock lock(guards().mutex);
        guards().all.remove_if([own = &guard_](const Guard& guard) { return &guard == own; });
    }
    was_lost ? ::VirtualFree(start, 0, MEM_RELEASE) : ::UnmapViewOfFile(start);
}

const std::byte* Mapping::data() const {
    return guard_.data;
}

bool Mapping::is_lost() const {
    return guard_.lost;
}

}  // namespace loupe::platform
