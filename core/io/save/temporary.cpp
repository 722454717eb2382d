#include "core/io/save/temporary.h"

#include <system_error>
#include <vector>

#include "core/io/platform_files.h"
#include "core/io/save/places.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;
using EntryType = platform::FileStatus::Type;

constexpr int most_creation_attempts = 8;
constexpr const char* folder_lock_name = "lock";

[[noreturn]] void throw_always_cleared() {
    throw std::system_error(make_error_code(std::errc::device_or_resource_busy));
}

void remove_litter(const fs::path& path) {
    const auto status = platform::status_of_entry(path);
    if (!status) return;
    const fs::path lock_path = status->type == EntryType::Folder ? path / folder_lock_name : path;
    // A folder that has no lock yet gets one here, so that its owner, if it lives, starts again.
    const bool lacks_lock = lock_path != path && !platform::status_of_entry(lock_path);
    const auto lock = lacks_lock ? create_locked(lock_path, true) : open_entry(lock_path);
    if (!lock || platform::try_lock(*lock) != platform::Lock::Taken) return;
    // The owner is dead, so it has either written its journal or never will.
    if (!platform::status_of_entry(commit_journal_path(path.parent_path()))) remove_tree(path);
}

void clear_litter_where(const fs::path& folder, const std::function<bool(const fs::path&)>& is_meant) {
    std::vector<fs::path> found;
    ignoring_refusal([&] {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
            if (token_of(entry.path()) && is_meant(entry.path())) found.push_back(entry.path());
        }
    });
    for (const fs::path& path : found) ignoring_refusal([&] { remove_litter(path); });
}

}  // namespace

std::optional<platform::Handle> create_locked(const fs::path& path, bool owner_only) {
    platform::Handle file = platform::Handle::create(path, owner_only);
    if (platform::try_lock(file) == platform::Lock::Busy || !is_still_at(file, path)) return std::nullopt;
    return file;
}

std::optional<platform::Handle> open_entry(const fs::path& path) {
    const auto status = platform::status_of_entry(path);
    if (!status || status->type != EntryType::Regular) return std::nullopt;
    try {
        // NFS locks only what is open for writing.
        platform::Handle file = platform::is_read_only(path) ? platform::Handle::open_for_reading(path)
                                                             : platform::Handle::open_for_writing(path);
        if (file.status().is_same_file(*status)) return file;
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
    return std::nullopt;
}

bool is_still_at(const platform::Handle& file, const fs::path& path) {
    const auto status = platform::status_of_entry(path);
    return status && status->is_same_file(file.status());
}

TemporaryFile::TemporaryFile(const fs::path& target, bool owner_only) {
    for (int attempt = 0; !handle_; ++attempt) {
        if (attempt == most_creation_attempts) throw_always_cleared();
        path_ = temporary_beside(target, new_token());
        if (auto file = create_locked(path_, owner_only)) handle_.emplace(std::move(*file));
    }
}

TemporaryFile::~TemporaryFile() {
    if (handle_) ignoring_refusal([&] { platform::remove_entry(path_); });
}

TemporaryFolder::TemporaryFolder(const fs::path& target) {
    for (int attempt = 0; !lock_; ++attempt) {
        if (attempt == most_creation_attempts) throw_always_cleared();
        path_ = temporary_beside(target, new_token());
        if (!platform::make_folder(path_, true)) continue;
        try {
            if (auto file = create_locked(path_ / folder_lock_name, true)) lock_.emplace(std::move(*file));
        } catch (const std::system_error& error) {
            if (error.code() == std::errc::file_exists || error.code() == std::errc::no_such_file_or_directory)
                continue;
            ignoring_refusal([&] { platform::remove_entry(path_); });
            throw;
        }
    }
}

TemporaryFolder::~TemporaryFolder() {
    if (!lock_) return;
    // On NFS, an open file would keep its folder from being removed.
    lock_.reset();
    ignoring_refusal([&] { remove_tree(path_); });
}

void make_folders(const fs::path& folder, bool owner_only, const std::function<void(const fs::path&)>& made) {
    if (platform::status_of(folder)) return;
    make_folders(folder.parent_path(), owner_only, made);
    if (platform::make_folder(folder, owner_only) && made) made(folder);
}

void remove_tree(const fs::path& path) {
    const auto status = platform::status_of_entry(path);
    if (status && status->type == EntryType::Folder) {
        for (const fs::directory_entry& entry : fs::directory_iterator(path)) remove_tree(entry.path());
    }
    if (status) platform::remove_entry(path);
}

void ignoring_refusal(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::system_error&) {
    }
}

void remove_if_abandoned(const fs::path& path) {
    ignoring_refusal([&] {
        const auto file = open_entry(path);
        if (file && platform::try_lock(*file) == platform::Lock::Taken) platform::remove_entry(path);
    });
}

void clear_litter(const fs::path& folder) {
    clear_litter_where(folder, [](const fs::path&) { return true; });
}

void clear_litter_beside(const fs::path& target) {
    ignoring_refusal([&] {
        const fs::path place = fs::absolute(target);
        const fs::path real = follow_links(place);
        clear_litter(place.parent_path());
        if (real == place) return;
        // The journals for other files there may lie in other folders that link to them.
        clear_litter_where(real.parent_path(),
                           [&](const fs::path& path) { return path == temporary_beside(real, *token_of(path)); });
    });
}

}  // namespace loupe
