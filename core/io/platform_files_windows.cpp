#include <bit>

#include "core/io/platform_files.h"
#include "core/io/windows_calls.h"

namespace loupe::platform {
namespace {

/// A lock keeps others from reading its bytes, so ours lie where no file reaches. HDF5's lock covers them too.
constexpr std::int64_t lock_offset_bytes = std::int64_t{1} << 62;
/// Whoever holds the lock holds this byte as well. Only its holder can unlock a byte, which is how it knows itself.
constexpr std::int64_t proof_offset_bytes = lock_offset_bytes + 1;

DWORD lock_byte(HANDLE file, std::int64_t offset_bytes) {
    return run_at(file, offset_bytes, [&](OVERLAPPED* operation) {
        return ::LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, operation);
    });
}

bool unlock_byte(HANDLE file, std::int64_t offset_bytes) {
    return ::UnlockFile(file, static_cast<DWORD>(offset_bytes), static_cast<DWORD>(offset_bytes >> 32), 1, 0) != FALSE;
}

}  // namespace

std::optional<FileStatus> status_of_entry(const std::filesystem::path& path) {
    return status_of_path(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

Lock try_lock(const Handle& file) {
    const HANDLE handle = to_handle(file.native());
    const DWORD cause = lock_byte(handle, lock_offset_bytes);
    if (cause != ERROR_SUCCESS && cause != ERROR_LOCK_VIOLATION) return Lock::Unsupported;
    if (cause == ERROR_LOCK_VIOLATION && !unlock_byte(handle, proof_offset_bytes)) return Lock::Busy;
    lock_byte(handle, proof_offset_bytes);
    return Lock::Taken;
}

bool make_folder(const std::filesystem::path& path, bool /*owner_only*/) {
    announce({.kind = FileCall::Kind::MakeFolder, .path = &path});
    // A private folder would hide nothing, since Windows checks only the last part of a path. What is made in it would
    // inherit its access list, though, and stay private after it has been moved out.
    const std::wstring name = system_path(path);
    const DWORD cause = cause_unless(::CreateDirectoryW(name.c_str(), nullptr));
    if (cause != ERROR_SUCCESS && cause != ERROR_ALREADY_EXISTS) throw_windows_error(cause);
    return cause == ERROR_SUCCESS;
}

void sync_folder(const std::filesystem::path& path) {
    announce({.kind = FileCall::Kind::SyncFolder, .path = &path});
    const OwnedHandle folder = try_open(path, FILE_APPEND_DATA);
    const DWORD cause = folder ? cause_unless(::FlushFileBuffers(folder.get())) : ::GetLastError();
    if (means_missing(cause) || cause == ERROR_DISK_FULL || cause == ERROR_IO_DEVICE || cause == ERROR_CRC)
        throw_windows_error(cause);
}

bool try_sync_volume(const Handle& /*file*/) {
    // Only an administrator may.
    return false;
}

void set_modified(const Handle& file, std::int64_t modified_ns) {
    announce({.kind = FileCall::Kind::SetMetadata, .file = &file});
    const auto time = std::bit_cast<FILETIME>(modified_ns / tick_ns + ticks_at_1970);
    require(::SetFileTime(to_handle(file.native()), nullptr, nullptr, &time));
}

std::int64_t file_size_limit_bytes() {
    return INT64_MAX;
}

}  // namespace loupe::platform
