#include "core/io/windows_calls.h"
// It needs windows.h first.
#include <winioctl.h>

#include <algorithm>

#include "core/io/platform_files.h"

namespace loupe::platform {
namespace {

std::intptr_t open_existing(const std::filesystem::path& path, DWORD access) {
    announce({.kind = FileCall::Kind::Open, .path = &path});
    OwnedHandle file = try_open(path, access, FILE_FLAG_OVERLAPPED);
    if (!file) throw_windows_error();
    return to_native(file.release());
}

/// Windows may put the new time off until the handle closes, and a file that was just saved would then seem to change
/// again. Once a handle has set the time, Windows leaves it alone.
void mark_written(HANDLE file) {
    FILETIME now{};
    ::GetSystemTimeAsFileTime(&now);
    ::SetFileTime(file, nullptr, nullptr, &now);
}

bool is_sparse(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION facts{};
    return ::GetFileInformationByHandle(file, &facts) != FALSE &&
           (facts.dwFileAttributes & FILE_ATTRIBUTE_SPARSE_FILE) != 0;
}

}  // namespace

std::optional<FileStatus> status_of(const std::filesystem::path& path) {
    return status_of_path(path, 0);
}

bool is_read_only(const std::filesystem::path& path) {
    const DWORD attributes = ::GetFileAttributesW(system_path(path).c_str());
    require(attributes != INVALID_FILE_ATTRIBUTES);
    // On a folder, the mark means that Explorer has customised it.
    if ((attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) == FILE_ATTRIBUTE_READONLY) return true;
    if (try_open(path, FILE_WRITE_DATA)) return false;
    const DWORD cause = ::GetLastError();
    return cause == ERROR_ACCESS_DENIED || cause == ERROR_WRITE_PROTECT;
}

Handle Handle::open_for_reading(const std::filesystem::path& path) {
    return Handle(open_existing(path, GENERIC_READ));
}

Handle Handle::open_for_writing(const std::filesystem::path& path) {
    return Handle(open_existing(path, GENERIC_READ | GENERIC_WRITE));
}

Handle Handle::create(const std::filesystem::path& path, bool owner_only) {
    announce({.kind = FileCall::Kind::Create, .path = &path});
    SECURITY_ATTRIBUTES security{sizeof security, owner_only ? owner_only_access() : nullptr, FALSE};
    const std::wstring name = system_path(path);
    // Without the last flag, a link that leads nowhere would be followed.
    constexpr DWORD flags = FILE_ATTRIBUTE_NORMAL | FILE_FLAG_OVERLAPPED | FILE_FLAG_OPEN_REPARSE_POINT;
    const HANDLE file = ::CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, share_everything, &security,
                                      CREATE_NEW, flags, nullptr);
    return Handle(to_native(OwnedHandle::checked(file).release()));
}

Handle::~Handle() {
    if (native_ != -1) ::CloseHandle(to_handle(native_));
}

FileStatus Handle::status() const {
    return status_of_handle(to_handle(native_));
}

std::size_t Handle::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    announce({.kind = FileCall::Kind::Read, .file = this});
    return read_at(to_handle(native_), offset_bytes, bytes);
}

void Handle::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const {
    const HANDLE file = to_handle(native_);
    // Windows takes -1 for the end of the file.
    if (offset_bytes < 0) throw_windows_error(ERROR_NEGATIVE_SEEK);
    while (!bytes.empty()) {
        const std::size_t wanted = announce({.kind = FileCall::Kind::Write, .file = this, .size_bytes = bytes.size()});
        const auto size = static_cast<DWORD>(std::min(wanted, longest_transfer_bytes));
        DWORD count = 0;
        const DWORD cause = run_at(
            file, offset_bytes,
            [&](OVERLAPPED* operation) { return ::WriteFile(file, bytes.data(), size, nullptr, operation); }, &count);
        if (cause != ERROR_SUCCESS) throw_windows_error(cause);
        mark_written(file);
        bytes = bytes.subspan(count);
        offset_bytes += count;
    }
}

void Handle::resize(std::int64_t size_bytes) const {
    announce({.kind = FileCall::Kind::Resize, .file = this});
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = size_bytes;
    require(::SetFileInformationByHandle(to_handle(native_), FileEndOfFileInfo, &end, sizeof end));
    mark_written(to_handle(native_));
}

void Handle::sync() const {
    announce({.kind = FileCall::Kind::Sync, .file = this});
    const DWORD cause = cause_unless(::FlushFileBuffers(to_handle(native_)));
    if (cause == ERROR_SUCCESS) return;
    if (cause != ERROR_ACCESS_DENIED) throw_windows_error(cause);
    // Only a handle that may write can flush.
    const auto writable = OwnedHandle::checked(::ReOpenFile(to_handle(native_), GENERIC_WRITE, share_everything, 0));
    require(::FlushFileBuffers(writable.get()));
}

void Handle::start_reading(std::span<const Extent> /*extents*/) const {}

bool Handle::is_cold(Extent /*extent*/) const {
    return false;
}

void Handle::start_sync(Extent /*extent*/) const {}

std::optional<Extent> Handle::next_data(std::int64_t offset_bytes) const {
    const HANDLE file = to_handle(native_);
    const std::int64_t rest_bytes = status().size_bytes - offset_bytes;
    if (rest_bytes <= 0) return std::nullopt;
    const Extent rest{offset_bytes, rest_bytes};
    if (!is_sparse(file)) return rest;
    FILE_ALLOCATED_RANGE_BUFFER asked{};
    asked.FileOffset.QuadPart = offset_bytes;
    asked.Length.QuadPart = rest_bytes;
    FILE_ALLOCATED_RANGE_BUFFER first{};
    const DWORD cause = run_at(file, 0, [&](OVERLAPPED* operation) {
        return ::DeviceIoControl(file, FSCTL_QUERY_ALLOCATED_RANGES, &asked, sizeof asked, &first, sizeof first,
                                 nullptr, operation);
    });
    if (cause == ERROR_SUCCESS && first.Length.QuadPart == 0) return std::nullopt;
    const std::int64_t begin = std::max<std::int64_t>(first.FileOffset.QuadPart, offset_bytes);
    const std::int64_t end = first.FileOffset.QuadPart + first.Length.QuadPart;
    return (cause == ERROR_SUCCESS || cause == ERROR_MORE_DATA) && end > begin ? Extent{begin, end - begin} : rest;
}

bool Handle::try_reflink(const Handle& original) const {
    announce({.kind = FileCall::Kind::Copy, .file = this});
    // No blocks are shared. The copy that follows can leave holes only in a file that is marked for them.
    if (!is_sparse(to_handle(original.native_))) return false;
    const HANDLE file = to_handle(native_);
    run_at(file, 0, [&](OVERLAPPED* operation) {
        return ::DeviceIoControl(file, FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, nullptr, operation);
    });
    return false;
}

std::int64_t Handle::try_copy(const Handle& /*original*/, Extent /*extent*/) const {
    return 0;
}

}  // namespace loupe::platform
