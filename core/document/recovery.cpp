#include "core/document/recovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "core/document/history.h"
#include "core/document/history_text.h"
#include "core/document/recovery_format.h"
#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/places.h"
#include "core/io/save/save.h"
#include "core/io/save/temporary.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

constexpr const char* recovery_extension = ".recovery";

std::string step_records(std::span<const std::shared_ptr<const StepRecord>> steps) {
    std::string bytes;
    for (const auto& record : steps)
        bytes += recovery_record::step(record->step, record->loaded ? record->loaded->provenance : Provenance{});
    return bytes;
}

}  // namespace

struct RecoveryFile::State {
    fs::path path;
    std::mutex mutex;
    bool is_discarded = false;
    /// Its handle holds the lock, also once it is renamed to `path`.
    std::unique_ptr<TemporaryFile> file;

    // What the file holds. Nothing is appended to one whose `base` is empty.
    std::string base;
    std::vector<std::weak_ptr<const StepRecord>> steps;
    std::int64_t undone_count = 0;
    std::int64_t size_bytes = 0;
    /// At which it is written anew, without the steps that were undone.
    std::int64_t limit_bytes = 0;

    void remove() {
        if (!file) return;
        base.clear();
        platform::remove_entry(path);
        platform::sync_folder(path.parent_path());
        file.reset();
    }

    void write_anew(const std::string& bytes) {
        make_folders(path.parent_path(), true, [](const fs::path& made) { platform::sync_folder(made.parent_path()); });
        clear_litter(path.parent_path());
        auto next = std::make_unique<TemporaryFile>(path, true);
        next->handle().write(0, std::as_bytes(std::span(bytes)));
        next->handle().sync();
        platform::rename_entry(next->path(), path);
        file = std::move(next);
        platform::sync_folder(path.parent_path());
        size_bytes = std::ssize(bytes);
        limit_bytes = 4 * size_bytes + (1 << 20);
    }

    void append(const std::string& bytes) {
        if (bytes.empty()) return;
        file->handle().write(size_bytes, std::as_bytes(std::span(bytes)));
        file->handle().sync();
        size_bytes += std::ssize(bytes);
    }

    void update(const HistoryCopy& history) {
        const auto unsaved = std::span(history.steps).subspan(static_cast<std::size_t>(history.saved_count));
        if (unsaved.empty()) return remove();
        const Input& input = *history.input;
        std::string new_base = recovery_record::start(input.path(), input.options()) +
                               recovery_record::base(Provenance::of(input, history.opened_ns));
        // After a failure, the file may end in half a record.
        const bool appends = std::exchange(base, "") == new_base && size_bytes < limit_bytes;
        // A step belongs to one history, so lists that share one share all before it.
        std::size_t kept = appends ? std::min(steps.size(), unsaved.size()) : 0;
        while (kept > 0 && steps[kept - 1].lock() != unsaved[kept - 1]) --kept;
        std::string bytes;
        if (!appends || kept < steps.size() || undone_count != history.undone_count)
            bytes = recovery_record::cut(static_cast<std::int64_t>(kept), history.undone_count);
        bytes += step_records(unsaved.subspan(kept));
        appends ? append(bytes) : write_anew(new_base + bytes);
        steps.resize(kept);
        steps.insert(steps.end(), unsaved.begin() + static_cast<std::ptrdiff_t>(kept), unsaved.end());
        undone_count = history.undone_count;
        base = std::move(new_base);
    }
};

RecoveryFile::RecoveryFile(fs::path folder) : state_(std::make_unique<State>()) {
    state_->path = fs::absolute(folder /= new_token() + recovery_extension);
}

RecoveryFile::~RecoveryFile() = default;

void RecoveryFile::update(const Document& document) {
    // Only a local file is still there to take the steps after a crash.
    if (!document.input()->is_local()) return;
    const std::lock_guard lock(state_->mutex);
    if (state_->is_discarded) return;
    attempt_io(path_text(state_->path), "keep the unsaved edits", [&] { state_->update(document.copy_history()); });
}

void RecoveryFile::discard() {
    const std::lock_guard lock(state_->mutex);
    state_->is_discarded = true;
    ignoring_refusal([&] { state_->remove(); });
}

std::vector<Recoverable> list_recoverable(const fs::path& folder) {
    std::vector<Recoverable> found;
    const auto consider = [&](const fs::path& path) {
        auto handle = open_entry(path);
        if (!handle || !platform::has_trusted_owner(path, {}) || platform::try_lock(*handle) == platform::Lock::Busy ||
            !is_still_at(*handle, path)) {
            return;
        }
        Recoverable& one = found.emplace_back(Recoverable{.file = path, .written_ns = handle->status().modified_ns});
        try {
            const auto content = RecoveryContent::parse(File(path, path_text(path), std::move(*handle)));
            one.document_path = content.path;
            one.step_count = std::ssize(content.steps);
        } catch (const Error&) {
            // Restoring it says why.
        }
    };
    ignoring_refusal([&] {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
            if (entry.path().extension() == recovery_extension) ignoring_refusal([&] { consider(entry.path()); });
        }
    });
    std::ranges::sort(found, std::greater(), &Recoverable::written_ns);
    return found;
}

Restored restore(const fs::path& file, std::shared_ptr<ChunkCache> cache, bool accepts_changes) {
    RecoveryContent content = RecoveryContent::parse(*File::open(file));
    const auto require_same = [&](const Provenance& provenance) {
        const std::string what = accepts_changes ? "" : provenance.what_changed();
        if (!what.empty()) throw Error(ErrorKind::Conflict, what + " since these edits were made, so they may not fit");
    };
    // If this finishes a save, the file has changed: it holds the steps already.
    finish_interrupted_save(content.path);
    require_same(content.base);
    content.options.cache = std::move(cache);
    Restored restored{Document::open(content.path, content.options)};
    for (const RecoveryContent::Entry& entry : content.steps) {
        require_same(entry.operand);
        restored.document->apply(entry.step);
    }
    if (content.undone_count > 0) {
        restored.note =
            fmt::format("Undoing {} of the saved steps could not be restored, so the file's values stand there.",
                        content.undone_count);
    }
    if (content.is_cut)
        restored.note += std::string(restored.note.empty() ? "" : " ") + "The last steps may be missing.";
    return restored;
}

std::string recovery_as_command(const fs::path& file) {
    const RecoveryContent content = RecoveryContent::parse(*File::open(file));
    std::vector<Step> steps;
    for (const RecoveryContent::Entry& entry : content.steps) steps.push_back(entry.step);
    return edit_command(content.path, content.options, steps);
}

void discard_recovery(const fs::path& file) {
    attempt_io(path_text(file), "remove", [&] {
        const auto handle = open_entry(file);
        if (handle && platform::try_lock(*handle) != platform::Lock::Busy) platform::remove_entry(file);
    });
}

}  // namespace loupe
