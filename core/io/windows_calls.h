#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <functional>
#include <string>
#include <string_view>

#include "core/io/platform.h"

/// What the platform's Windows files share.
namespace loupe::platform {

/// The code compares equal to the std::errc that POSIX has for that cause, and its message is in UTF-8.
[[noreturn]] void throw_windows_error(DWORD cause = ::GetLastError());

inline void require(BOOL succeeded) {
    if (succeeded == FALSE) throw_windows_error();
}

inline DWORD cause_unless(BOOL succeeded) {
    return succeeded != FALSE ? DWORD{ERROR_SUCCESS} : ::GetLastError();
}

bool means_missing(DWORD cause);
/// This file system, or this version of Windows, lacks the call.
bool means_unsupported(DWORD cause);

// What is not valid text becomes U+FFFD.
std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// Absolute, and in the form that is free of the limit of 260 characters.
std::wstring system_path(const std::filesystem::path& path);

class OwnedHandle {
public:
    OwnedHandle() = default;
    /// Takes either of Windows' two invalid values as none.
    explicit OwnedHandle(HANDLE handle) : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
    OwnedHandle(OwnedHandle&& other) noexcept : handle_(other.release()) {}
    OwnedHandle& operator=(OwnedHandle other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~OwnedHandle() {
        if (handle_ != nullptr) ::CloseHandle(handle_);
    }

    /// Throws the last error for an invalid one.
    static OwnedHandle checked(HANDLE handle);

    explicit operator bool() const { return handle_ != nullptr; }
    HANDLE get() const { return handle_; }
    HANDLE release() { return std::exchange(handle_, nullptr); }

private:
    HANDLE handle_ = nullptr;
};

inline HANDLE to_handle(std::intptr_t native) {
    return reinterpret_cast<HANDLE>(native);
}

inline std::intptr_t to_native(HANDLE handle) {
    return reinterpret_cast<std::intptr_t>(handle);
}

/// As on POSIX, an open file keeps nobody from reading, writing, renaming or removing it.
constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// Opens a file or a folder. If it cannot, the last error says why; a file that waits to be deleted counts as missing.
OwnedHandle try_open(const std::filesystem::path& path, DWORD access, DWORD flags = 0);

// File times count ticks from the year 1601.
constexpr std::int64_t tick_ns = 100;
constexpr std::int64_t ticks_at_1970 = 116'444'736'000'000'000;

/// A call takes its size in 32 bits, and some network drives refuse much more than this.
constexpr std::size_t longest_transfer_bytes = 16 << 20;

FileStatus status_of_handle(HANDLE file);
/// `flags` is 0 or FILE_FLAG_OPEN_REPARSE_POINT.
std::optional<FileStatus> status_of_path(const std::filesystem::path& path, DWORD flags);

/// Starts an overlapped operation and waits for it. Files are opened for those since Windows lets the threads of a
/// plain handle read only one at a time. Returns the cause of a failure.
DWORD run_at(HANDLE file, std::int64_t offset_bytes, const std::function<BOOL(OVERLAPPED*)>& start,
             DWORD* moved_bytes = nullptr);
std::size_t read_at(HANDLE file, std::int64_t offset_bytes, std::span<std::byte> bytes);

/// A security descriptor that lets only this user in.
PSECURITY_DESCRIPTOR owner_only_access();

/// One argument of a command line, so that the program reads back exactly this text.
std::wstring quoted_argument(std::wstring_view text);

/// A process that ends when its job's handle closes, as it does when this process dies.
struct TiedProcess {
    OwnedHandle job;
    OwnedHandle process;
};
TiedProcess start_tied(const std::filesystem::path& program, const std::wstring& arguments, DWORD creation_flags,
                       DWORD job_flags, STARTUPINFOW& startup);

}  // namespace loupe::platform
