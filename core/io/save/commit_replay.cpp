#include <algorithm>
#include <set>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/commit_journal.h"
#include "core/io/save/journal_file.h"
#include "core/io/save/places.h"
#include "core/io/save/temporary.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;
using StepKind = CommitStep::Kind;

bool is_real_folder(const fs::path& path) {
    const auto status = platform::status_of_entry(path);
    return status && status->type == platform::FileStatus::Type::Folder;
}

/// A journal against what is on the disk. Whether a step was taken shows in its staged entry, so a replay may be
/// interrupted and repeated at any point.
class CommitReplay {
public:
    CommitReplay(const CommitJournal& journal, const fs::path& root)
        : steps_(journal.steps),
          root_(fs::canonical(root)),
          staging_(temporary_beside(CommitJournal::staging_target(root_), journal.token)) {}

    /// A journal may come from anywhere. Outside a store it can only exchange files whose very version it knows.
    bool is_allowed() const {
        const auto names_its_file = [](const CommitStep& step) {
            return step.kind != StepKind::Move && step.before.size_bytes != FileStamp::unchecked;
        };
        const bool is_store = is_zarr_store(root_);
        const auto is_in_store = [&](const std::string& key) {
            fs::path folder = path_from_text(key).parent_path();
            while (!is_store && !folder.empty() && !is_zarr_store(root_ / folder)) folder = folder.parent_path();
            return is_store || !folder.empty();
        };
        // A link may lead into a shared folder, where anyone can put a successor.
        const auto is_planted = [&](const CommitStep& step) {
            return step.kind == StepKind::Replace && !is_taken(step) &&
                   !platform::has_trusted_owner(staged(step), place(step));
        };
        return is_real_folder(staging_) && std::ranges::none_of(steps_, is_planted) &&
               std::ranges::all_of(steps_, [&](const CommitStep& step) {
                   return names_its_file(step) || (step.kind != StepKind::Replace && is_in_store(step.key) &&
                                                   (step.kind != StepKind::Move || is_in_store(step.other)));
               });
    }

    /// A step that died halfway on Windows is then one that was not taken.
    void restore_files_set_aside() const {
        for (const CommitStep& step : steps_) {
            const bool replaces = step.kind == StepKind::Replace || step.kind == StepKind::Put;
            if (replaces && !is_taken(step)) restore_set_aside(place(step));
        }
    }

    struct Survey {
        bool has_begun = false;
        /// The key of a step that is still to come, and no longer fits.
        std::optional<std::string> disturbed;
    };

    Survey survey() const {
        Survey found;
        for (const CommitStep& step : steps_) {
            const bool is_checked = step.before.size_bytes != FileStamp::unchecked;
            const bool is_unchanged = !is_checked || FileStamp::of_entry(place(step)) == step.before;
            const bool is_gone = is_taken(step);
            // A successor that has vanished has not taken the place.
            const bool is_lost = is_gone && is_checked && is_unchanged && step.kind != StepKind::Remove;
            found.has_begun |= is_gone && !is_lost;
            if (is_lost || (!is_gone && !is_unchanged)) found.disturbed = step.key;
            // A move is marked only after it is made.
            found.has_begun |= step.kind == StepKind::Move && !platform::status_of_entry(place(step));
        }
        return found;
    }

    /// What would make a step fail is better found before the first.
    void check_writable() const {
        std::set<fs::path> checked;
        const std::uint64_t volume = platform::status_of(staging_).value().volume;
        for (const CommitStep& step : steps_) {
            if (step.kind == StepKind::Replace) continue;
            for (const std::string& key : {step.key, step.kind == StepKind::Move ? step.other : step.key}) {
                const fs::path path = root_ / path_from_text(key);
                if (!checked.insert(path.parent_path()).second) continue;
                const fs::path folder = nearest_folder_inside(path);
                if (platform::is_read_only(folder)) refuse(key, "lies in a read-only folder");
                if (platform::status_of(folder).value().volume != volume) refuse(key, "lies on another disk");
            }
        }
    }

    void take_steps() {
        for (const CommitStep& step : steps_) {
            // Later steps build on one that moves a whole folder, so it must not be reordered by a power cut.
            const bool is_barrier =
                step.kind == StepKind::Move || is_real_folder(place(step)) || is_real_folder(staged(step));
            if (is_barrier) sync_changed();
            if (!is_taken(step)) take(step);
            changed_.insert(place(step).parent_path());
            if (step.kind == StepKind::Move) changed_.insert((root_ / path_from_text(step.other)).parent_path());
            if (is_barrier) sync_changed();
        }
        sync_changed();
    }

    void remove_journal() const {
        platform::remove_entry(commit_journal_path(root_));
        platform::sync_folder(root_);
        for (const CommitStep& step : steps_) {
            if (step.kind == StepKind::Replace) platform::remove_entry(staged(step));
        }
        if (is_real_folder(staging_)) remove_tree(staging_);
    }

private:
    [[noreturn]] static void refuse(const std::string& key, std::string_view cause) {
        throw Error(ErrorKind::Io, "cannot write: '" + key + "' " + std::string(cause) + "; save under another name");
    }

    fs::path place(const CommitStep& step) const {
        const fs::path path = root_ / path_from_text(step.key);
        return step.kind == StepKind::Replace ? follow_links(path) : path;
    }

    fs::path staged(const CommitStep& step) const {
        if (step.kind == StepKind::Replace) return temporary_beside(place(step), step.other);
        return staging_ / std::to_string(&step - steps_.data());
    }

    bool is_taken(const CommitStep& step) const {
        const bool leaves_entry = step.kind == StepKind::Remove || step.kind == StepKind::Move;
        return platform::status_of_entry(staged(step)).has_value() == leaves_entry;
    }

    /// The innermost folder on the way to `path` that exists. Throws if links lead it out of the root.
    fs::path nearest_folder_inside(const fs::path& path) const {
        fs::path folder = path.parent_path();
        while (!platform::status_of_entry(folder)) folder = folder.parent_path();
        folder = fs::canonical(folder);
        if (!key_within(root_, folder)) refuse(*key_within(root_, path), "lies behind a link that leaves the folder");
        return folder;
    }

    void rename_into(const fs::path& from, const fs::path& to) {
        nearest_folder_inside(to);
        make_folders(to.parent_path(), false, [&](const fs::path& made) { changed_.insert(made.parent_path()); });
        platform::rename_entry(from, to);
    }

    void take(const CommitStep& step) {
        const fs::path path = place(step);
        if (step.kind == StepKind::Replace) return platform::rename_entry(staged(step), path);
        if (step.kind == StepKind::Put) return rename_into(staged(step), path);
        if (platform::status_of_entry(path)) {
            nearest_folder_inside(path);
            if (step.kind == StepKind::Remove) return platform::rename_entry(path, staged(step));
            const fs::path destination = root_ / path_from_text(step.other);
            rename_into(path, destination);
            changed_.insert({path.parent_path(), destination.parent_path()});
            sync_changed();
        }
        platform::Handle::create(staged(step), true);
        changed_.insert(staging_);
    }

    void sync_changed() {
        constexpr std::size_t most_single_syncs = 64;
        if (changed_.empty()) return;
        changed_.insert(staging_);
        if (changed_.size() <= most_single_syncs ||
            !platform::try_sync_volume(platform::Handle::open_for_reading(staging_))) {
            for (const fs::path& folder : changed_) {
                if (fs::is_directory(folder)) platform::sync_folder(folder);
            }
        }
        changed_.clear();
    }

    const std::vector<CommitStep>& steps_;
    const fs::path root_;
    const fs::path staging_;
    /// Folders that wait for a sync.
    std::set<fs::path> changed_;
};

bool concerns(const CommitJournal& journal, const fs::path& root, const fs::path& subject) {
    const std::string key = path_text(subject.filename());
    return subject == root || journal.subject == key ||
           std::ranges::find(journal.steps, key, &CommitStep::key) != journal.steps.end();
}

}  // namespace

void CommitJournal::check_ready(const fs::path& root) const {
    const CommitReplay replay(*this, root);
    if (!replay.is_allowed())
        throw Error(ErrorKind::Io, "cannot write: this folder is not a Zarr group, so its arrays cannot be rearranged");
    if (const auto key = replay.survey().disturbed)
        throw Error(ErrorKind::Conflict, "another program changed '" + *key + "' during the save; open it again");
    replay.check_writable();
}

void CommitJournal::play(const fs::path& root) const {
    CommitReplay replay(*this, root);
    // The journal must outlast a power cut that any step does.
    platform::sync_folder(root);
    replay.take_steps();
    ignoring_refusal([&] { replay.remove_journal(); });
}

bool finish_interrupted_commit(const fs::path& root, const fs::path& subject, const std::string& name) {
    const fs::path path = commit_journal_path(root);
    std::error_code unknown;
    if (!fs::is_regular_file(fs::symlink_status(path, unknown))) return false;
    const auto stuck = [&](std::string_view cause, std::string_view advice) {
        return unfinishable_save(name, path, cause, advice);
    };
    const char* const by_owner = "have the journal's owner open it";
    bool is_trusted = false;
    std::optional<CommitJournal> journal;
    try {
        is_trusted = platform::has_trusted_owner(path, root);
        journal =
            CommitJournal::parse(File(path, path_text(path.filename()), platform::Handle::open_for_reading(path)));
    } catch (const std::exception& error) {
        // It has just been finished, or a stranger has dropped it into a shared folder.
        if (!is_trusted || !platform::status_of_entry(path)) return false;
        throw stuck(error.what(), "restore the files from a backup");
    }
    if (!concerns(*journal, root, subject)) return false;
    const auto claimed = claim_journal(path, name);
    if (!claimed) return false;
    if (!is_trusted) throw stuck("its journal belongs to another user", by_owner);
    journal = CommitJournal::parse(*claimed);
    CommitReplay replay(*journal, root);
    if (!replay.is_allowed()) throw stuck("its journal does not fit this folder", "restore the files from a backup");
    try {
        replay.restore_files_set_aside();
        const CommitReplay::Survey found = replay.survey();
        if (!found.disturbed) {
            journal->play(root);
            return true;
        }
        if (found.has_begun) throw Error(ErrorKind::Io, "'" + *found.disturbed + "' has changed since");
        ignoring_refusal([&] { replay.remove_journal(); });
        return false;
    } catch (const std::system_error& error) {
        throw stuck(io_error("", "write", error.code()).what(), "open it where and as a user who can write to it");
    } catch (const Error& error) {
        throw stuck(error.what(), "restore the files from a backup");
    }
}

}  // namespace loupe
