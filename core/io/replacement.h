#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "core/io/file.h"
#include "core/io/save/temporary.h"
#include "core/jobs/progress.h"

namespace loupe {

struct DiskRoom {
    /// What users are told is free.
    std::int64_t free_bytes = 0;
    /// With the superuser's reserve. Only what exceeds this is sure not to fit.
    std::int64_t most_bytes = 0;
};

/// Of the disk that holds `path`, if it says.
std::optional<DiskRoom> disk_room(const std::filesystem::path& path);
/// Throws Io, about `name`, unless that disk has room for this many more bytes.
void require_room(const std::filesystem::path& path, std::int64_t size_bytes, std::string_view name);

/// Replaces a file atomically: whatever fails, the target is whole, and old or new.
/// A symbolic link is followed and kept, and so are the target's permissions. Errors start with the target's name.
class Replacement {
public:
    /// Creates an empty temporary file beside the target. Refuses a target that is read-only or not a regular file.
    explicit Replacement(const std::filesystem::path& target);
    /// The same, with the name that the user knows the target by.
    Replacement(const std::filesystem::path& target, std::string name);

    /// It is removed with this object, unless it was committed or released.
    const std::filesystem::path& temporary_path() const { return temporary_->path(); }
    /// Where the target's links end.
    const std::filesystem::path& real_target() const { return real_target_; }

    /// Throws unless the disk has room for this many more bytes.
    void require_space(std::int64_t size_bytes) const;

    /// Fills the temporary file with `original`'s bytes, by the cheapest means, and keeps its holes.
    void clone(const File& original, Progress& progress);

    /// Safe from several threads.
    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes);

    /// Waits until the temporary file is on the disk. That is the slow part of `commit`, so a caller that has last
    /// checks to make does it first, after its last write.
    void sync();

    /// Syncs the temporary file, renames it over the target and syncs the folder.
    /// Returns the new file, opened for reading under the target's name.
    std::shared_ptr<const File> commit();

    // For a caller that commits through a journal.
    std::shared_ptr<const File> open_result() const;
    void release() { temporary_->release(); }

private:
    bool check_target() const;

    std::filesystem::path target_;
    std::string name_;
    std::filesystem::path real_target_;
    std::optional<TemporaryFile> temporary_;
    std::atomic<bool> is_synced_ = false;
};

}  // namespace loupe
