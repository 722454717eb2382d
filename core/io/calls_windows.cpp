#include <algorithm>
#include <array>
#include <bit>
#include <system_error>

#include "core/io/windows_calls.h"

namespace loupe::platform {
namespace {

std::optional<std::errc> posix_cause(DWORD cause) {
    using enum std::errc;
    if (means_missing(cause)) return no_such_file_or_directory;
    switch (cause) {
        case ERROR_ACCESS_DENIED: return permission_denied;
        case ERROR_ALREADY_EXISTS:
        case ERROR_FILE_EXISTS: return file_exists;
        case ERROR_DISK_FULL:
        case ERROR_HANDLE_DISK_FULL: return no_space_on_device;
        case ERROR_FILE_TOO_LARGE: return file_too_large;
        case ERROR_WRITE_PROTECT: return read_only_file_system;
        case ERROR_DIRECTORY: return not_a_directory;
        case ERROR_DIR_NOT_EMPTY: return directory_not_empty;
        case ERROR_FILENAME_EXCED_RANGE: return filename_too_long;
        case ERROR_CANT_RESOLVE_FILENAME: return too_many_symbolic_link_levels;
        case ERROR_NOT_SAME_DEVICE: return cross_device_link;
        case ERROR_BROKEN_PIPE:
        case ERROR_NO_DATA:
        case ERROR_PIPE_NOT_CONNECTED: return broken_pipe;
        case ERROR_LOCK_VIOLATION:
        case ERROR_SHARING_VIOLATION:
        case ERROR_USER_MAPPED_FILE: return device_or_resource_busy;
        case ERROR_NOT_ENOUGH_MEMORY:
        case ERROR_OUTOFMEMORY: return not_enough_memory;
        default: return std::nullopt;
    }
}

/// std::system_category gives its messages in the user's code page.
class WindowsCategory final : public std::error_category {
public:
    const char* name() const noexcept override { return "windows"; }

    std::error_condition default_error_condition(int code) const noexcept override {
        const auto cause = posix_cause(static_cast<DWORD>(code));
        return cause ? std::error_condition(*cause) : std::error_condition(code, *this);
    }

    std::string message(int code) const override {
        const auto cause = posix_cause(static_cast<DWORD>(code));
        if (cause == std::errc::device_or_resource_busy)
            return "another program is using the file; close it there, and try again";
        if (cause) return std::make_error_code(*cause).message();
        std::array<wchar_t, 512> room{};
        const DWORD length = ::FormatMessageW(
            FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
            static_cast<DWORD>(code), 0, room.data(), static_cast<DWORD>(room.size()), nullptr);
        const std::string text = to_utf8({room.data(), length});
        if (text.empty()) return "Windows error " + std::to_string(code);
        return text.substr(0, text.find_last_not_of(". \r\n") + 1);
    }
};

/// Windows reports a file that waits to be deleted as forbidden. Only the kernel's own status tells the two apart.
LONG last_kernel_status() {
    using Function = LONG(NTAPI*)();
    static const auto function = reinterpret_cast<Function>(
        reinterpret_cast<void (*)()>(::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "RtlGetLastNtStatus")));
    return function != nullptr ? function() : 0;
}

bool is_link(HANDLE entry) {
    FILE_ATTRIBUTE_TAG_INFO facts{};
    require(::GetFileInformationByHandleEx(entry, FileAttributeTagInfo, &facts, sizeof facts));
    // Other reparse points, such as a file in OneDrive, stand for themselves.
    return IsReparseTagNameSurrogate(facts.ReparseTag) != 0;
}

std::uint64_t joined(DWORD high, DWORD low) {
    return std::uint64_t{high} << 32U | low;
}

}  // namespace

void throw_windows_error(DWORD cause) {
    static const WindowsCategory category;
    throw std::system_error(static_cast<int>(cause), category);
}

bool means_missing(DWORD cause) {
    return cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND || cause == ERROR_INVALID_DRIVE ||
           cause == ERROR_DELETE_PENDING;
}

bool means_unsupported(DWORD cause) {
    return cause == ERROR_INVALID_PARAMETER || cause == ERROR_INVALID_FUNCTION || cause == ERROR_NOT_SUPPORTED ||
           cause == ERROR_CALL_NOT_IMPLEMENTED || cause == ERROR_INVALID_LEVEL;
}

OwnedHandle OwnedHandle::checked(HANDLE handle) {
    if (handle == nullptr || handle == INVALID_HANDLE_VALUE) throw_windows_error();
    return OwnedHandle(handle);
}

OwnedHandle try_open(const std::filesystem::path& path, DWORD access, DWORD flags) {
    constexpr auto delete_pending = static_cast<LONG>(0xc0000056);
    // Its first call looks the function up, which must not come between the failure and the question.
    last_kernel_status();
    HANDLE file = INVALID_HANDLE_VALUE;
    DWORD cause = ERROR_SUCCESS;
    {
        const std::wstring name = system_path(path);
        file = ::CreateFileW(name.c_str(), access, share_everything, nullptr, OPEN_EXISTING,
                             flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr);
        cause = ::GetLastError();
        if (cause == ERROR_ACCESS_DENIED && last_kernel_status() == delete_pending) cause = ERROR_DELETE_PENDING;
    }
    ::SetLastError(cause);
    return OwnedHandle(file);
}

FileStatus status_of_handle(HANDLE file) {
    using Type = FileStatus::Type;
    if (::GetFileType(file) != FILE_TYPE_DISK) return {.type = Type::Special};
    BY_HANDLE_FILE_INFORMATION facts{};
    require(::GetFileInformationByHandle(file, &facts));
    std::uint64_t number = joined(facts.nFileIndexHigh, facts.nFileIndexLow);
    // On ReFS, it takes 128 bits to tell files apart.
    if (FILE_ID_INFO id{}; ::GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id) != FALSE) {
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(id.FileId);
        number = halves[0] + halves[1] * 0x9e3779b97f4a7c15;
    }
    const std::uint64_t ticks = joined(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
    const bool is_special = (facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link(file);
    const Type plain_type = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Type::Folder : Type::Regular;
    return {.type = is_special ? Type::Special : plain_type,
            .volume = facts.dwVolumeSerialNumber,
            .number = number,
            .size_bytes = static_cast<std::int64_t>(joined(facts.nFileSizeHigh, facts.nFileSizeLow)),
            .modified_ns = static_cast<std::int64_t>((ticks - ticks_at_1970) * tick_ns)};
}

std::optional<FileStatus> status_of_path(const std::filesystem::path& path, DWORD flags) {
    // Opening a device or a pipe, even just to look, would disturb it.
    if (system_path(path).starts_with(LR"(\\.\)")) return FileStatus{.type = FileStatus::Type::Special};
    const OwnedHandle entry = try_open(path, FILE_READ_ATTRIBUTES, flags);
    if (entry) return status_of_handle(entry.get());
    const DWORD cause = ::GetLastError();
    if (means_missing(cause) || cause == ERROR_INVALID_NAME || cause == ERROR_DIRECTORY) return std::nullopt;
    throw_windows_error(cause);
}

DWORD run_at(HANDLE file, std::int64_t offset_bytes, const std::function<BOOL(OVERLAPPED*)>& start,
             DWORD* moved_bytes) {
    const OwnedHandle done = OwnedHandle::checked(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
    OVERLAPPED operation{};
    operation.Offset = static_cast<DWORD>(offset_bytes);
    operation.OffsetHigh = static_cast<DWORD>(offset_bytes >> 32);
    operation.hEvent = done.get();
    const DWORD cause = cause_unless(start(&operation));
    if (cause != ERROR_SUCCESS && cause != ERROR_IO_PENDING) return cause;
    DWORD unwanted = 0;
    return cause_unless(
        ::GetOverlappedResult(file, &operation, moved_bytes != nullptr ? moved_bytes : &unwanted, TRUE));
}

std::size_t read_at(HANDLE file, std::int64_t offset_bytes, std::span<std::byte> bytes) {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const auto size = static_cast<DWORD>(std::min(bytes.size() - done, longest_transfer_bytes));
        DWORD count = 0;
        const DWORD cause = run_at(
            file, offset_bytes + static_cast<std::int64_t>(done),
            [&](OVERLAPPED* operation) { return ::ReadFile(file, &bytes[done], size, nullptr, operation); }, &count);
        if (cause != ERROR_SUCCESS && cause != ERROR_HANDLE_EOF) throw_windows_error(cause);
        if (count == 0) break;
        done += count;
    }
    return done;
}

}  // namespace loupe::platform
