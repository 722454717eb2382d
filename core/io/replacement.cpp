#include "core/io/replacement.h"

#include <fmt/core.h>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/copy_file.h"
#include "core/io/save/places.h"

namespace loupe {
namespace fs = std::filesystem;

std::optional<DiskRoom> disk_room(const fs::path& path) {
    std::error_code unknown;
    const fs::space_info space = fs::space(path, unknown);
    if (unknown || space.capacity == 0 || space.free > INT64_MAX / 2) return std::nullopt;
    return DiskRoom{static_cast<std::int64_t>(space.available), static_cast<std::int64_t>(space.free)};
}

void require_room(const fs::path& path, std::int64_t size_bytes, std::string_view name) {
    const auto room = disk_room(path);
    if (!room || size_bytes <= room->most_bytes) return;
    throw Error(ErrorKind::Io,
                fmt::format("{}: cannot write: the disk is too full: {} bytes are needed, and {} are free", name,
                            size_bytes, room->free_bytes));
}

Replacement::Replacement(const fs::path& target) : Replacement(target, path_text(target)) {}

Replacement::Replacement(const fs::path& target, std::string name) : target_(target), name_(std::move(name)) {
    if (target.empty()) throw_invalid("the name of the file to write is empty");
    attempt_io(name_, "write", [&] {
        real_target_ = follow_links(fs::absolute(target));
        const bool exists = check_target();
        clear_litter_beside(target);
        // The old file may be private, so its successor is too until it takes over the permissions.
        attempt_io(name_, "create a file in its folder", [&] { temporary_.emplace(real_target_, exists); });
    });
}

/// Returns whether the target exists.
bool Replacement::check_target() const {
    using Type = platform::FileStatus::Type;
    const auto refuse = [&](const char* cause) { throw Error(ErrorKind::Io, name_ + ": cannot write: " + cause); };
    const auto status = platform::status_of(target_);
    if (!status) return false;
    if (status->type == Type::Folder) refuse("this is a folder");
    if (status->type == Type::Special) refuse("this is a pipe or a device, not a file");
    if (platform::is_read_only(target_)) refuse("the file is read-only; save under another name");
    return true;
}

void Replacement::require_space(std::int64_t size_bytes) const {
    require_room(real_target_.parent_path(), size_bytes, name_);
}

void Replacement::clone(const File& original, Progress& progress) {
    progress.expect(original.size_bytes());
    attempt_io(name_, "write",
               [&] { copy_content(original, temporary_->handle(), temporary_path(), name_, progress); });
    is_synced_ = false;
}

void Replacement::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) {
    attempt_io(name_, "write", [&] { temporary_->handle().write(offset_bytes, bytes); });
    is_synced_ = false;
}

void Replacement::sync() {
    attempt_io(name_, "write", [&] {
        if (check_target()) temporary_->handle().adopt_access_of(real_target_);
        temporary_->handle().sync();
    });
    is_synced_ = true;
}

std::shared_ptr<const File> Replacement::open_result() const {
    return attempt_io(name_, "write", [&] {
        return std::make_shared<const File>(target_, name_, platform::Handle::open_for_reading(temporary_path()));
    });
}

std::shared_ptr<const File> Replacement::commit() {
    if (!is_synced_) sync();
    // Opened first, so that it is this file whatever happens to the path afterwards.
    auto file = open_result();
    attempt_io(name_, "write", [&] {
        check_target();
        platform::replace_file(temporary_path(), real_target_);
    });
    release();
    // It belonged to the file that is gone.
    remove_if_abandoned(patch_journal_path(real_target_));
    return file;
}

}  // namespace loupe
