#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "core/io/platform.h"

namespace loupe::platform {

/// What the SIGBUS handler knows about one mapping. The handler takes no lock, so guards are reused and never freed.
struct Mapping::Guard {
    /// Null while the guard is unused.
    std::atomic<std::byte*> data = nullptr;
    std::atomic<std::size_t> size_bytes = 0;
    std::atomic<bool> lost = false;
    Guard* next = nullptr;
};

namespace {

std::mutex registration_mutex;
std::atomic<Mapping::Guard*> first_guard = nullptr;
struct sigaction earlier_action;

bool cover_with_zeros(std::byte* data, std::size_t size_bytes) {
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
#ifdef __linux__
    // The bare call is safe in a handler even where a library wraps mmap.
    return ::syscall(SYS_mmap, data, size_bytes, long{PROT_READ}, long{flags}, -1L, 0L) != -1;
#else
    return ::mmap(data, size_bytes, PROT_READ, flags, -1, 0) != MAP_FAILED;
#endif
}

bool rescue(std::uintptr_t address) {
    for (Mapping::Guard* guard = first_guard; guard != nullptr; guard = guard->next) {
        std::byte* const data = guard->data;
        const std::size_t size_bytes = guard->size_bytes;
        // Reading `data` again shows that the guard was not reused between the two reads.
        if (data == nullptr || address - reinterpret_cast<std::uintptr_t>(data) >= size_bytes || guard->data != data) {
            continue;
        }
        guard->lost = true;
        return cover_with_zeros(data, size_bytes);
    }
    return false;
}

/// A kernel may be reading on many threads, so jumping out is no option. It runs on over zeros instead.
void on_bus_error(int signal, siginfo_t* info, void* context) {
    const int saved_errno = errno;
    const bool rescued = info->si_code > 0 && rescue(reinterpret_cast<std::uintptr_t>(info->si_addr));
    errno = saved_errno;
    if (rescued) return;
    if ((earlier_action.sa_flags & SA_SIGINFO) != 0) return earlier_action.sa_sigaction(signal, info, context);
    ::sigaction(SIGBUS, &earlier_action, nullptr);
    ::raise(SIGBUS);
}

/// Checked for every mapping, since a test framework or an interpreter may have put its own handler in place.
void install_handler() {
    struct sigaction current {};
    ::sigaction(SIGBUS, nullptr, &current);
    if (current.sa_sigaction == on_bus_error) return;
    earlier_action = current;
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigemptyset(&action.sa_mask);
    ::sigaction(SIGBUS, &action, nullptr);
}

Mapping::Guard& unused_guard() {
    for (Mapping::Guard* guard = first_guard; guard != nullptr; guard = guard->next) {
        if (guard->data == nullptr) return *guard;
    }
    first_guard = new Mapping::Guard{.next = first_guard};
    return *first_guard;
}

}  // namespace

std::unique_ptr<const Mapping> Mapping::create(const Handle& file, std::int64_t size_bytes) {
    const std::scoped_lock lock(registration_mutex);
    install_handler();
    Guard& guard = unused_guard();
    const auto size = static_cast<std::size_t>(size_bytes);
    void* const data = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, static_cast<int>(file.native()), 0);
    if (data == MAP_FAILED) return nullptr;
    guard.lost = false;
    guard.size_bytes = size;
    guard.data = static_cast<std::byte*>(data);
    return std::unique_ptr<const Mapping>(new Mapping(guard));
}

Mapping::~Mapping() {
    const std::size_t size_bytes = guard_.size_bytes;
    ::munmap(guard_.data.exchange(nullptr), size_bytes);
}

const std::byte* Mapping::data() const {
    return guard_.data;
}

bool Mapping::is_lost() const {
    return guard_.lost;
}

}  // namespace loupe::platform
