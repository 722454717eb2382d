#include "core/io/save/save.h"

#include <algorithm>

#include "core/io/io_error.h"
#include "core/io/save/commit_journal.h"
#include "core/io/save/kinds.h"
#include "core/io/save/patch_journal.h"
#include "core/io/save/places.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// Without a slash or "." at its end.
fs::path absolute_place(const fs::path& path) {
    if (path.empty()) throw_invalid("the name of the file to write is empty");
    fs::path place = fs::absolute(path);
    while (place.has_relative_path() && (!place.has_filename() || place.filename() == ".")) place = place.parent_path();
    return place.filename() == ".." ? fs::weakly_canonical(place) : place;
}

/// A store's metadata file stands for the store.
fs::path saved_whole(const fs::path& path) {
    const fs::path place = absolute_place(path);
    return is_store_marker(path_text(place.filename())) ? place.parent_path() : place;
}

/// A store may lack metadata of its own, and hold only the folders of arrays.
bool is_saved_as_store(const fs::path& path) {
    if (is_zarr_store(path)) return true;
    if (!fs::is_directory(path)) return false;
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        const std::string name = path_text(entry.path().filename());
        if (name.ends_with(".safetensors") || name.ends_with(".index.json")) return false;
    }
    const fs::recursive_directory_iterator below(path, fs::directory_options::skip_permission_denied);
    return std::any_of(begin(below), end(below), [](const fs::directory_entry& entry) {
        return is_store_marker(path_text(entry.path().filename()));
    });
}

/// For a target that is replaced whole: only a save that is still running stands in the way.
void settle_before_replacing(const fs::path& target) {
    try {
        finish_interrupted_save(target);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Conflict) throw;
    }
}

}  // namespace

void PendingSave::prepare() {
    if (!is_prepared_) attempt_io(name_, "write", [&] { do_prepare(); });
    is_prepared_ = true;
}

std::shared_ptr<const File> PendingSave::commit() {
    throw_if_stopped(progress_.stop());
    prepare();
    throw_if_stopped(progress_.stop());
    try {
        return attempt_io(name_, "write", [&] { return do_commit(); });
    } catch (const Error& error) {
        if (!is_unfinished_) throw;
        throw Error(error.kind(), std::string(error.what()) +
                                      "; the rest of the save is in a journal, and opening the file again finishes it");
    }
}

std::unique_ptr<PendingSave> begin_export(const fs::path& target, bool is_folder, Progress& progress) {
    const std::string name = path_text(target);
    return attempt_io(name, "write", [&] {
        if (!is_folder && !target.empty() && !target.has_filename())
            throw Error(ErrorKind::Io, name + ": cannot write: this is a folder");
        const fs::path place = absolute_place(target);
        settle_before_replacing(target);
        return is_folder ? begin_folder_save({}, place, name, progress) : begin_files_save({}, place, name, progress);
    });
}

std::unique_ptr<PendingSave> begin_save(const fs::path& origin, const fs::path& target, std::string name,
                                        Progress& progress) {
    return attempt_io(name, "write", [&] {
        const fs::path from = saved_whole(origin);
        const bool is_folder = fs::is_directory(from);
        const fs::path to = is_folder ? saved_whole(target) : absolute_place(target);
        settle_before_replacing(target);
        if (!is_folder) return begin_files_save(from, to, name, progress);
        if (!is_same_place(from, to)) return begin_folder_save(from, to, name, progress);
        return is_saved_as_store(from) ? begin_store_save(from, name, progress)
                                       : begin_files_save(from, from, name, progress);
    });
}

std::unique_ptr<PendingSave> begin_patch(const fs::path& origin, std::string name, Progress& progress) {
    if (attempt_io(name, "write", [&] { return is_saved_as_store(saved_whole(origin)); }))
        return begin_save(origin, origin, std::move(name), progress);
    finish_interrupted_save(origin);
    return begin_patch_save(std::move(name), progress);
}

std::string finish_interrupted_save(const fs::path& path) {
    std::error_code unknown;
    // What cannot be looked at is left for the open to report.
    const fs::file_status status = fs::status(path, unknown);
    if (path.empty() || !fs::status_known(status)) return "";
    const std::string name = path_text(path);
    return attempt_io(name, "finish an interrupted save", [&]() -> std::string {
        const fs::path place = saved_whole(path);
        const bool is_folder = fs::is_directory(place);
        std::string note;
        // A save of several files keeps its journal where the user opened them, which a link may lead away from.
        const fs::path real = follow_links(place);
        if (!fs::exists(status) && restore_set_aside(real)) note = "an interrupted save was rolled back";
        const fs::path home = is_folder ? store_root(place) : place.parent_path();
        if (finish_interrupted_commit(home, is_folder ? home : place, name) ||
            (!is_folder && real != place && finish_interrupted_commit(real.parent_path(), real, name))) {
            note = "an interrupted save was finished";
        }
        if (!is_folder && fs::is_regular_file(status)) {
            if (std::string patch_note = finish_interrupted_patch(real, name); !patch_note.empty()) return patch_note;
        }
        return note;
    });
}

}  // namespace loupe
