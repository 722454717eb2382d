#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include "core/io/platform_files.h"
#include "core/io/save/places.h"
#include "core/io/windows_calls.h"

namespace loupe::platform {
namespace {

namespace fs = std::filesystem;

// The calls with POSIX semantics, which NTFS has. Not every SDK names them.
constexpr auto disposition_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
constexpr auto rename_with_flags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
constexpr DWORD replace_or_delete = 0x1;
constexpr DWORD posix_semantics = 0x2;
constexpr DWORD delete_if_read_only = 0x10;

/// Virus scanners and indexers hold a new file for a moment, so a refusal counts only if it lasts.
void persist(const std::function<DWORD()>& attempt) {
    using namespace std::chrono_literals;
    for (auto pause = 1ms;; pause *= 2) {
        const DWORD cause = attempt();
        if (cause == ERROR_SUCCESS) return;
        const bool may_pass = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
        if (!may_pass || pause > 1s) throw_windows_error(cause);
        std::this_thread::sleep_for(pause);
    }
}

OwnedHandle open_to_move(const fs::path& path, DWORD flags = 0) {
    return try_open(path, DELETE | FILE_READ_ATTRIBUTES, flags | FILE_FLAG_OPEN_REPARSE_POINT);
}

bool is_folder(const OwnedHandle& entry) {
    return status_of_handle(entry.get()).type == FileStatus::Type::Folder;
}

DWORD give_name(const OwnedHandle& entry, const fs::path& path, DWORD flags) {
    const std::wstring name = system_path(path);
    const std::size_t name_bytes = name.size() * sizeof(wchar_t);
    std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_bytes);
    FILE_RENAME_INFO start{};
    start.FileNameLength = static_cast<DWORD>(name_bytes);
    std::memcpy(request.data(), &start, sizeof start);
    // The older form of the call reads the first of these bits as its BOOLEAN.
    std::memcpy(request.data(), &flags, sizeof flags);
    std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], name.data(), name_bytes);
    const auto form = (flags & posix_semantics) != 0 ? rename_with_flags : FileRenameInfo;
    return cause_unless(
        ::SetFileInformationByHandle(entry.get(), form, request.data(), static_cast<DWORD>(request.size())));
}

/// Without POSIX semantics, a deleted file keeps its name until all have closed it. So it first gets a name that nobody
/// needs, under which the next save would clear it if this failed.
DWORD discard_file(const OwnedHandle& file, const fs::path& path) {
    const fs::path litter = token_of(path) ? path : temporary_beside(path, new_token());
    if (const DWORD cause = litter == path ? DWORD{ERROR_SUCCESS} : give_name(file, litter, 0)) return cause;
    // Unlike the other ways to delete, this one is not refused for a mapped file.
    if (open_to_move(litter, FILE_FLAG_DELETE_ON_CLOSE)) return ERROR_SUCCESS;
    ::SetFileAttributesW(system_path(litter).c_str(), FILE_ATTRIBUTE_NORMAL);
    open_to_move(litter, FILE_FLAG_DELETE_ON_CLOSE);
    return ERROR_SUCCESS;
}

/// A file that is open can always be renamed, even where it cannot be replaced.
DWORD replace_in_two_steps(const OwnedHandle& successor, const fs::path& from, const OwnedHandle& old,
                           const fs::path& to) {
    const fs::path aside = set_aside_path(to);
    if (const DWORD cause = give_name(old, aside, replace_or_delete)) return cause;
    try {
        announce({.kind = FileCall::Kind::Rename, .path = &from, .destination = &to});
        persist([&] { return give_name(successor, to, 0); });
    } catch (...) {
        give_name(old, to, 0);
        throw;
    }
    discard_file(old, aside);
    return ERROR_SUCCESS;
}

DWORD try_replace(const fs::path& from, const fs::path& to) {
    const OwnedHandle entry = open_to_move(from);
    if (!entry) return ::GetLastError();
    DWORD cause = give_name(entry, to, replace_or_delete | posix_semantics);
    if (means_unsupported(cause)) cause = give_name(entry, to, replace_or_delete);
    if (cause != ERROR_ACCESS_DENIED && cause != ERROR_ALREADY_EXISTS) return cause;

    OwnedHandle old = open_to_move(to);
    if (!old) return means_missing(::GetLastError()) ? cause : ::GetLastError();
    if (is_folder(entry) != is_folder(old)) return is_folder(entry) ? DWORD{ERROR_DIRECTORY} : cause;
    if (!is_folder(old)) return replace_in_two_steps(entry, from, old, to);
    old = OwnedHandle();
    const std::wstring folder = system_path(to);
    return ::RemoveDirectoryW(folder.c_str()) != FALSE ? give_name(entry, to, 0) : ::GetLastError();
}

DWORD try_remove(const fs::path& path) {
    const OwnedHandle entry = open_to_move(path);
    if (!entry) return means_missing(::GetLastError()) ? DWORD{ERROR_SUCCESS} : ::GetLastError();
    DWORD flags = replace_or_delete | posix_semantics | delete_if_read_only;
    const DWORD cause =
        cause_unless(::SetFileInformationByHandle(entry.get(), disposition_with_flags, &flags, sizeof flags));
    if (!means_unsupported(cause) && cause != ERROR_ACCESS_DENIED) return cause;
    if (status_of_handle(entry.get()).type == FileStatus::Type::Regular) return discard_file(entry, path);
    FILE_DISPOSITION_INFO disposition{TRUE};
    return cause_unless(
        ::SetFileInformationByHandle(entry.get(), FileDispositionInfo, &disposition, sizeof disposition));
}

}  // namespace

void rename_entry(const fs::path& from, const fs::path& to) {
    announce({.kind = FileCall::Kind::Rename, .path = &from, .destination = &to});
    persist([&] { return try_replace(from, to); });
}

void rename_to_new(const fs::path& from, const fs::path& to) {
    announce({.kind = FileCall::Kind::Rename, .path = &from, .destination = &to});
    persist([&] {
        const OwnedHandle entry = open_to_move(from);
        return entry ? give_name(entry, to, 0) : ::GetLastError();
    });
}

void remove_entry(const fs::path& path) {
    announce({.kind = FileCall::Kind::Remove, .path = &path});
    persist([&] { return try_remove(path); });
}

}  // namespace loupe::platform
