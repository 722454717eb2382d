#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/io/platform.h"

/// The system calls that only saving needs. A refusal is thrown as std::system_error.
namespace loupe::platform {

/// Does not follow a link, which is Special. Nothing if there is no such entry.
std::optional<FileStatus> status_of_entry(const std::filesystem::path& path);

/// Whether the entry belongs to this user, to the superuser, or to whoever owns `subject`.
bool has_trusted_owner(const std::filesystem::path& entry, const std::filesystem::path& subject);

enum class Lock : std::uint8_t { Taken, Busy, Unsupported };
/// Takes the exclusive lock, which lasts until the handle closes or its process dies. Handles of one process compete.
Lock try_lock(const Handle& file);

/// Replaces a file or an empty folder at `to`. Neither this nor the next three is durable before `sync_folder`.
void rename_entry(const std::filesystem::path& from, const std::filesystem::path& to);
/// Fails if `to` exists.
void rename_to_new(const std::filesystem::path& from, const std::filesystem::path& to);
/// Returns false if there is one already.
bool make_folder(const std::filesystem::path& path, bool owner_only);
/// A file, a link or an empty folder, if it is there.
void remove_entry(const std::filesystem::path& path);

/// Makes the folder's entries durable. A file system that has no such thing does not fail.
void sync_folder(const std::filesystem::path& path);
/// Makes everything on the file's disk durable, if the system has a call for that.
bool try_sync_volume(const Handle& file);

void set_modified(const Handle& file, std::int64_t modified_ns);

/// The offset beyond which this process may not write.
std::int64_t file_size_limit_bytes();

/// A file operation that is about to happen.
struct FileCall {
    enum class Kind : std::uint8_t {
        Open,
        Create,
        Read,
        Write,
        Copy,
        Resize,
        SetMetadata,
        Sync,
        SyncFolder,
        SyncVolume,
        Rename,
        MakeFolder,
        Remove,
    };

    Kind kind = Kind::Open;
    /// It has one of these two.
    const Handle* file = nullptr;
    const std::filesystem::path* path = nullptr;
    /// Of Rename.
    const std::filesystem::path* destination = nullptr;
    /// Of Write. A hook may lower it.
    std::size_t size_bytes = 0;
};

/// For tests: `hook` sees every file operation first, on any thread, and may throw in the system's place.
void set_file_hook(void (*hook)(FileCall& call));
/// Shows a call to the hook. Returns its size.
std::size_t announce(FileCall call);

}  // namespace loupe::platform
