#include "core/formats/hdf5/library/calls.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "core/formats/hdf5/library/own_filters.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

std::mutex library_mutex;
std::atomic<int> waiting_threads = 0;

std::optional<Error>& reported_cause() {
    thread_local std::optional<Error> cause;
    return cause;
}

void set_up_library() {
    // Its handler would run while other threads still read, and can crash on a file that failed to open or close.
    H5dont_atexit();
    // A plugin is code, and a file would choose which to run.
    H5PLset_loading_state(0);
    register_own_filters();
}

/// The innermost entry of the error stack holds the cause; the others only say which calls it ended.
struct Cause {
    std::array<char, 256> text{};
    hid_t minor = H5I_INVALID_HID;
};

herr_t keep_innermost(unsigned depth, const H5E_error2_t* entry, void* data) noexcept {
    if (depth != 0) return 0;
    auto& cause = *static_cast<Cause*>(data);
    if (entry->desc != nullptr) std::string_view(entry->desc).copy(cause.text.data(), cause.text.size() - 1);
    cause.minor = entry->min_num;
    return 0;
}

Error explain(const Cause& cause) {
    const std::string text = escaped(cause.text.data());
    if (cause.minor == H5E_NLINKS) return {ErrorKind::BadFile, "its links form a loop"};
    if (cause.minor == H5E_NOTFOUND) return {ErrorKind::NotFound, text};
    if (cause.minor == H5E_TRUNCATED) return {ErrorKind::BadFile, "the file is truncated (" + text + ")"};
    if (cause.minor == H5E_NOSPACE && text.find("memory") != std::string::npos) {
        return {ErrorKind::BadFile,
                "it is damaged, or needs more memory than the HDF5 library may take (" + text + ")"};
    }
    for (const char* const sign : {"bad version number", "invalid layout version", "unknown datatype class"}) {
        if (!text.starts_with(sign)) continue;
        return {ErrorKind::BadFile, fmt::format("it needs a newer HDF5 than this build's {}.{}.{}, or is damaged ({})",
                                                H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE, text)};
    }
    return {ErrorKind::BadFile, text.empty() ? "the HDF5 library failed without a reason" : text};
}

}  // namespace

Turn::Turn() {
    ++waiting_threads;
    library_mutex.lock();
    --waiting_threads;

    static bool library_is_set_up = false;
    if (!std::exchange(library_is_set_up, true)) set_up_library();
    // A thread-safe build keeps this setting for each thread.
    thread_local bool printing_is_off = false;
    if (!std::exchange(printing_is_off, true)) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    reported_cause().reset();
}

Turn::~Turn() {
    library_mutex.unlock();
}

void Turn::give_way() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (waiting_threads > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

void report_cause(const Error& cause) {
    reported_cause() = cause;
}

Error take_failure() {
    Cause cause;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    H5Eclear2(H5E_DEFAULT);
    if (auto own = std::exchange(reported_cause(), std::nullopt)) return *own;
    return explain(cause);
}

#if H5_VERSION_GE(1, 12, 0)
namespace {

haddr_t address_in(hid_t place, const H5O_token_t& token) {
    haddr_t address = 0;
    check(H5VLnative_token_to_addr(place, token, &address));
    return address;
}

}  // namespace
#endif

ObjectInfo info_of(hid_t object, unsigned fields) {
    ObjectInfo info{};
#if H5_VERSION_GE(1, 12, 0)
    check(H5Oget_info3(object, &info, fields));
#else
    check(H5Oget_info2(object, &info, fields));
#endif
    return info;
}

haddr_t address_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
    return address_in(object, info_of(object, H5O_INFO_BASIC).token);
#else
    return info_of(object, H5O_INFO_BASIC).addr;
#endif
}

haddr_t address_of([[maybe_unused]] hid_t group, const LinkInfo& link) {
#if H5_VERSION_GE(1, 12, 0)
    return address_in(group, link.u.token);
#else
    return link.u.address;
#endif
}

}  // namespace loupe::hdf5
