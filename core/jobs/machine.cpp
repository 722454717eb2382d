#include "core/jobs/machine.h"

#ifdef __linux__
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#elif defined(__APPLE__)
#include <mach/mach.h>
#elif defined(_WIN32)
#include <windows.h>
#endif

#include <algorithm>
#include <fstream>
#include <limits>
#include <new>
#include <string>
#include <thread>

namespace loupe::platform {

int usable_cores() {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::int64_t free_memory_bytes() {
#ifdef _WIN32
    MEMORYSTATUSEX memory{.dwLength = sizeof memory};
    if (::GlobalMemoryStatusEx(&memory) != FALSE) return static_cast<std::int64_t>(memory.ullAvailPhys);
#elif defined(__APPLE__)
    static const mach_port_t host = ::mach_host_self();
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) == KERN_SUCCESS) {
        return (std::int64_t{pages.free_count} + pages.inactive_count) * static_cast<std::int64_t>(vm_page_size);
    }
#else
    std::ifstream report("/proc/meminfo");
    report.imbue(std::locale::classic());
    std::int64_t kibibytes = 0;
    for (std::string word; report >> word;) {
        if (word == "MemAvailable:" && report >> kibibytes) return kibibytes * 1024;
    }
#endif
    return std::numeric_limits<std::int64_t>::max();
}

// A huge page takes one fault and one TLB entry in place of 512, which a transposition feels most. A mapping of its
// own also goes back to the system when it is freed.
std::shared_ptr<std::byte> try_huge_pages([[maybe_unused]] std::size_t size_bytes) {
#ifdef __linux__
    constexpr std::size_t huge_page_bytes = 2 << 20;
    // Below this the heap wins, as it hands out pages that are already there.
    if (size_bytes < 4 * huge_page_bytes) return nullptr;
    const std::size_t mapped_bytes = size_bytes + huge_page_bytes;
    void* mapping = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    void* start = mapping;
    std::size_t room_bytes = mapped_bytes;
    std::align(huge_page_bytes, size_bytes, start, room_bytes);
    madvise(start, size_bytes, MADV_HUGEPAGE);  // Only advice: small pages work too.
    return {static_cast<std::byte*>(start), [=](std::byte*) { munmap(mapping, mapped_bytes); }};
#else
    return nullptr;
#endif
}

void keep_freed_pages() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

void use_one_heap() {
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace loupe::platform
