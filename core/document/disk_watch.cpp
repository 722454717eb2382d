#include "core/document/disk_watch.h"

#include <algorithm>

#include "core/document/provenance.h"
#include "core/formats/live/session.h"
#include "core/io/io_error.h"
#include "core/io/save/places.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

std::optional<platform::FileStatus> status_if_any(const fs::path& path) {
    try {
        return platform::status_of(path);
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

DiskState state_of_file(const File& file) {
    const platform::FileStatus own = attempt_io(file.name(), "inspect", [&] { return file.handle().status(); });
    if (own.size_bytes < file.size_bytes()) return DiskState::Truncated;
    if (file.was_written()) return DiskState::Changed;
    const auto at_path = status_if_any(file.path());
    if (!at_path) return DiskState::Deleted;
    return at_path->is_same_file(own) ? DiskState::Same : DiskState::Replaced;
}

bool has_repository_part(const fs::path& path) {
    bool follows_repository = false;
    for (const fs::path& part : path) {
        const std::string name = path_text(part);
        if (follows_repository && (name == "blobs" || name == "snapshots")) return true;
        follows_repository =
            name.starts_with("models--") || name.starts_with("datasets--") || name.starts_with("spaces--");
    }
    return false;
}

}  // namespace

DiskWatch::DiskWatch(InputPtr input) : input_(std::move(input)) {
    add_tensor("");
}

void DiskWatch::add_tensor(const std::string& name) {
    const fs::path store = store_folder(*input_);
    if (store.empty() || !(name.empty() || is_plain_key(name))) return;
    for (const char* file_name : {"zarr.json", ".zarray", ".zgroup", ".zattrs"}) {
        const fs::path path = store / path_from_text(name) / file_name;
        const auto status = status_if_any(path);
        const std::lock_guard lock(mutex_);
        if (status || name.empty()) metadata_.try_emplace(path, status);
    }
}

DiskState DiskWatch::state() const {
    // A server is not polled. A read notices its changes.
    if (input_->remote()) return DiskState::Same;
    if (const auto& session = input_->live()) {
        const live::Session::State state = session->state();
        if (state == live::Session::State::Current) return DiskState::Same;
        return state == live::Session::State::Updated ? DiskState::Changed : DiskState::Deleted;
    }
    DiskState worst = DiskState::Same;
    for (const auto& file : input_->files()) worst = std::max(worst, state_of_file(*file));
    const fs::path store = store_folder(*input_);
    if (store.empty()) return worst;
    if (!status_if_any(store)) return DiskState::Deleted;
    const std::lock_guard lock(mutex_);
    const auto is_same = [](const auto& watched) { return status_if_any(watched.first) == watched.second; };
    return std::ranges::all_of(metadata_, is_same) ? worst : std::max(worst, DiskState::Changed);
}

bool is_in_hugging_face_cache(const fs::path& path) {
    std::error_code unknown;
    return has_repository_part(path) || has_repository_part(fs::weakly_canonical(path, unknown));
}

}  // namespace loupe
