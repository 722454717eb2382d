#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/io/platform.h"

/// What a save makes on its way. Each is locked while its owner lives, which tells it from the litter of a killed save.
/// A refusal is thrown as std::system_error.
namespace loupe {

/// A new file that holds its lock. Nothing if a cleaner took it for litter before it was locked.
std::optional<platform::Handle> create_locked(const std::filesystem::path& path, bool owner_only);

/// Opens a regular file for locking, without following a link. Nothing if there is no such file.
std::optional<platform::Handle> open_entry(const std::filesystem::path& path);
/// Whether `path` still names this very file.
bool is_still_at(const platform::Handle& file, const std::filesystem::path& path);

/// An empty file beside `target`, removed with this object.
class TemporaryFile {
public:
    TemporaryFile(const std::filesystem::path& target, bool owner_only);
    ~TemporaryFile();
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    const platform::Handle& handle() const { return *handle_; }
    /// Closes it, and leaves it where it is by now.
    void release() { handle_.reset(); }

private:
    std::filesystem::path path_;
    std::optional<platform::Handle> handle_;
};

/// A private folder beside `target`, removed with this object.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const std::filesystem::path& target);
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    /// A file on the same disk.
    const platform::Handle& lock() const { return *lock_; }
    void release() { lock_.reset(); }

private:
    std::filesystem::path path_;
    std::optional<platform::Handle> lock_;
};

/// Makes the folder and those on its way, unless they exist. `made` is told of each new one, the outermost first.
void make_folders(const std::filesystem::path& folder, bool owner_only,
                  const std::function<void(const std::filesystem::path&)>& made = {});

/// Follows no link.
void remove_tree(const std::filesystem::path& path);

// These do what they can, and never fail.

/// For tidying up, which the next save makes up for.
void ignoring_refusal(const std::function<void()>& action);
/// Removes a file unless it is locked.
void remove_if_abandoned(const std::filesystem::path& path);
/// Removes the temporary files and folders of killed saves, unless a journal there may still need them.
void clear_litter(const std::filesystem::path& folder);
/// The same for the folder of `target`, and for its own where its links end.
void clear_litter_beside(const std::filesystem::path& target);

}  // namespace loupe
