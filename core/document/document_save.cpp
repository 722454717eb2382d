#include <algorithm>
#include <set>
#include <span>

#include "core/document/changed_regions.h"
#include "core/document/document_state.h"
#include "core/document/names.h"
#include "core/formats/live/live.h"
#include "core/formats/raw/raw.h"
#include "core/io/io_error.h"
#include "core/io/save/places.h"
#include "core/io/save/save.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;
using DocumentState = Document::State;

/// As against the folder of a model, whose files stay open.
bool is_store(const Input& input) {
    return input.file() ? !store_folder(input).empty() : input.files().empty();
}

/// All that a save writes, as it was at one moment.
struct SavePlan {
    DocumentState::Base base;
    HistoryCopy history;
    Changes changes;
    /// Of the file's storages, by their ids, and of the unsaved tensors.
    std::map<std::string, std::shared_ptr<const Snapshot>> snapshots;
    std::vector<std::shared_ptr<const Snapshot>> made;
    /// What the changes may read from before the last save.
    std::set<InputPtr> earlier_inputs;

    /// Needs the mutex.
    explicit SavePlan(const DocumentState& state) : base(state.base), history(state.history.copy()) {
        for (const auto& [id, storage] : state.storages) {
            const auto snapshot = snapshots[id] = storage.draft->snapshot();
            if (snapshot->unsaved_count() == 0) continue;
            if (snapshot->reads_original()) earlier_inputs.insert(storage.original);
            changes.values.push_back({storage.tensor_name, snapshot,
                                      [snapshot](const Region& region) { return snapshot->touches(region); }});
        }
        for (const auto& change : state.edited->edits()) {
            StructureEdit& edit = changes.structure.emplace_back(change->edit);
            if (change->made) edit.values = made.emplace_back(change->made->draft->snapshot());
        }
        for (const auto& step : unsaved_steps()) earlier_inputs.insert(step->input);
        earlier_inputs.erase(base.input);
    }

    std::span<const std::shared_ptr<const StepRecord>> unsaved_steps() const {
        return std::span(history.steps).subspan(static_cast<std::size_t>(history.saved_count));
    }
    bool has_changes() const { return !changes.values.empty() || !changes.structure.empty(); }

    void check_no_conflict(bool is_in_place, bool overwrites) const {
        const auto conflict = [&](const std::string& cause) {
            return Error(ErrorKind::Conflict, base.input->name() + ": " + cause);
        };
        const DiskState state = base.watch->state();
        // A folder is read by its paths, so whatever has left them is gone.
        if (state >= DiskState::Changed || (state != DiskState::Same && !store_folder(*base.input).empty()))
            throw conflict(
                "another program wrote to the file since it was opened, so the edits may no longer fit it; open it "
                "again");
        if (state == DiskState::Replaced && is_in_place && !overwrites)
            throw conflict("another program replaced the file since it was opened; save under another name");
        for (const InputPtr& input : earlier_inputs) {
            for (const auto& file : input->files()) {
                if (!file->was_written()) continue;
                throw Error(ErrorKind::Conflict,
                            file->name() +
                                ": another program wrote to the file since it was opened, so "
                                "the values from before the last save are lost; redo, or open the saved file again");
            }
        }
        for (const auto& step : unsaved_steps()) {
            if (step->loaded) step->loaded->require_unchanged();
        }
    }
};

/// Finds out how a format would write, and stops it there.
class PatchProbe final : public Transaction {
public:
    const FileWriter& amend(const File& file) override { stop_at(&file); }
    const FileWriter& rewrite(const File& /*file*/) override { stop_at(nullptr); }
    const FileWriter& create(const std::string& /*key*/) override { stop_at(nullptr); }
    void put(const std::string& /*key*/, std::span<const std::byte> /*content*/) override { stop_at(nullptr); }
    void remove(const std::string& /*key*/) override { stop_at(nullptr); }
    void move(const std::string& /*from_key*/, const std::string& /*to_key*/) override { stop_at(nullptr); }

    void try_saving(const Container& container, const Changes& changes) {
        try {
            Progress progress;
            container.save(changes, *this, progress);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Cancelled) failure_ = error.what();
        }
    }

    std::string obstacle() const {
        if (paths_.contains({})) return "these changes need the file written anew";
        return paths_.size() > 1 ? "the changes lie in several files" : failure_;
    }

private:
    [[noreturn]] void stop_at(const File* amended) {
        const std::lock_guard lock(mutex_);
        paths_.insert(amended != nullptr ? amended->path() : fs::path());
        throw Error(ErrorKind::Cancelled, "cancelled");
    }

    std::mutex mutex_;
    std::set<fs::path> paths_;
    std::string failure_;
};

/// A copy needs them all, and a format may open one only when a tensor asks for it.
void open_all_companions(const Container& container, const std::stop_token& stop) {
    for (const Entry& entry : all_tensors(container, stop)) {
        throw_if_stopped(stop);
        try {
            if (entry.error.empty() && !entry.is_interpretation) container.open(entry.name);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Io) throw;
        }
    }
}

void allow_replacing_companions_of(const fs::path& target, const OpenOptions& options, PendingSave& save,
                                   const std::stop_token& stop) {
    InputPtr old;
    try {
        old = Input::open(target, {.cache = options.cache});
        open_all_companions(*format_of(*old).open(old), stop);
    } catch (const Error& error) {
        // A target that is missing or damaged has no further companions.
        if (error.kind() == ErrorKind::Cancelled) throw;
    }
    if (!old) return;
    for (const auto& file : old->files()) save.allow_replacing(file->path());
}

/// Moves the drafts to the saved file, and keeps the history.
void rebase_on(DocumentState& state, DocumentState::Base saved, SavePlan& plan) {
    // Only the holder of `opening_mutex` changes the two maps.
    std::map<std::string, SourcePtr> reopened;
    for (const auto& [id, storage] : state.storages) {
        saved.watch->add_tensor(storage.tensor_name);
        reopened[id] = saved.adopt(saved.container->open(storage.tensor_name)).storage;
    }
    const std::lock_guard lock(state.mutex);
    for (const auto& [id, storage] : state.storages) {
        const SourcePtr& source = reopened.at(id);
        // Of a tensor that was opened during the save, the file has none of the edits.
        const auto taken = plan.snapshots.find(id);
        storage.draft->rebase(source, taken != plan.snapshots.end() ? *taken->second : *Draft(source).snapshot());
    }
    std::swap(state.base, saved);
    state.set_structure(state.edited->edits());
    state.history.mark_saved(plan.history.steps);
}

/// Starts anew on the saved file. A draft that fits its tensor there stays in use.
void restart_on(DocumentState& state, DocumentState::Base saved) {
    struct Survivor {
        std::string name;
        std::shared_ptr<const OpenTensor> tensor;
        StoredTensor stored;
    };
    std::vector<std::shared_ptr<TensorIdentity>> identities;
    std::vector<Survivor> survivors;
    std::unique_lock lock(state.mutex);
    for (const auto& [name, tensor] : state.opened) identities.push_back(tensor->identity);
    for (const auto& change : state.edited->edits()) {
        if (change->edit.kind == StructureEdit::Kind::Add) identities.push_back(change->made->identity);
    }
    for (const auto& identity : identities) {
        if (const auto name = state.edited->name_of(*identity)) survivors.push_back({*name, state.find_open(*name)});
    }
    lock.unlock();
    for (Survivor& one : survivors) {
        saved.watch->add_tensor(one.name);
        try {
            one.stored = saved.adopt(saved.container->open(one.name));
        } catch (const Error& error) {
            // A link, say, may have lost what it led to.
            if (error.kind() == ErrorKind::Io) throw;
        }
    }

    std::map<std::string, DocumentState::Storage> storages;
    std::map<std::string, std::shared_ptr<const OpenTensor>> opened;
    std::set<const Draft*> reused;
    StepRecords old_steps;
    lock.lock();
    for (const auto& identity : identities) identity->original_name.reset();
    for (const auto& [name, old, stored] : survivors) {
        if (!stored.storage) continue;
        OpenTensor tensor = tensor_over(name, stored, nullptr, old->identity);
        DocumentState::Storage& storage = storages[stored.storage_id];
        if (!storage.draft) {
            const bool fits = tensor.map == old->map && reused.insert(old->draft.get()).second;
            if (fits) old->draft->restart(stored.storage);
            storage = {name, fits ? old->draft : std::make_shared<Draft>(stored.storage), saved.input};
        }
        tensor.draft = storage.draft;
        tensor.identity->original_name = name;
        opened[name] = std::make_shared<OpenTensor>(std::move(tensor));
    }
    std::swap(state.base, saved);
    state.storages.swap(storages);
    state.opened.swap(opened);
    state.first_path = state.base.input->path();
    state.set_structure({});
    old_steps = state.history.restart();
    // Closing a replaced file can take long.
    lock.unlock();
}

InputPtr reopened_input(const Input& old, const fs::path& target, bool is_in_place, const OpenOptions& options) {
    std::error_code unknown;
    const fs::path given = path_from_text(old.name());
    if (!is_in_place) return Input::open(target, options);
    return Input::open(fs::absolute(given, unknown) == old.path() ? given : old.path(), options);
}

void write_and_adopt(DocumentState& state, SavePlan& plan, const SaveOptions& options, const std::string& target_name,
                     bool is_in_place, Progress& progress) {
    const Input& input = *plan.base.input;
    const fs::path target = options.target.value_or(input.path());
    plan.check_no_conflict(is_in_place, options.overwrites);
    for (const auto& [id, snapshot] : plan.snapshots) snapshot->check(progress);
    for (const auto& snapshot : plan.made) snapshot->check(progress);
    for (StorageChange& change : plan.changes.values)
        change.touches = changed_regions(std::static_pointer_cast<const Snapshot>(change.values), progress.stop());
    if (!is_in_place && store_folder(input).empty()) open_all_companions(*plan.base.container, progress.stop());

    auto save = options.patches ? begin_patch(input.path(), target_name, progress)
                                : begin_save(input.path(), target, target_name, progress);
    if (!is_in_place && input.file() && input.files().size() > 1)
        allow_replacing_companions_of(target, input.options(), *save, progress.stop());
    if (plan.has_changes()) plan.base.container->save(plan.changes, *save, progress);
    for (const auto& file : input.files()) save->keep(*file);
    save->prepare();
    plan.check_no_conflict(is_in_place, options.overwrites);

    const std::lock_guard opening(state.opening_mutex);
    bool is_committed = false;
    try {
        const std::shared_ptr<const File> file = save->commit();
        is_committed = true;
        save.reset();
        const OpenOptions opening_options = options_after_save(input.options(), plan.changes);
        auto saved =
            DocumentState::Base::of(*state.format, file ? Input::of(file, opening_options)
                                                        : reopened_input(input, target, is_in_place, opening_options));
        state.is_history_locked ? restart_on(state, std::move(saved)) : rebase_on(state, std::move(saved), plan);
    } catch (...) {
        const Error error = Error::from(std::current_exception());
        const std::lock_guard lock(state.mutex);
        state.is_stranded = is_committed ? is_in_place : is_in_place && save->is_unfinished();
        // Those steps must not be taken a second time.
        if (state.is_stranded) state.history.mark_saved(plan.history.steps);
        if (!is_committed) throw;
        throw Error(error.kind(), target_name + ": it is saved, but could not be opened again: " + error.what());
    }
}

void write_to_python(DocumentState& state, const SavePlan& plan, Progress& progress) {
    const InputPtr& input = plan.base.input;
    if (plan.base.watch->state() == DiskState::Changed)
        throw Error(ErrorKind::Conflict, "Python has updated it since; reload it, which keeps the edits");
    for (const auto& [id, snapshot] : plan.snapshots) snapshot->check(progress);
    std::unique_lock opening(state.opening_mutex, std::defer_lock);
    const auto restart = [&] { restart_on(state, DocumentState::Base::of(*state.format, input)); };
    try {
        live::write_back(*plan.base.container, plan.changes, progress, [&] { opening.lock(); });
    } catch (const Error& error) {
        // Arithmetic that has reached the array must not be done a second time.
        const auto has_arithmetic = [](const StorageChange& change) {
            const EditLog& edits = static_cast<const Snapshot&>(*change.values).edits();
            for (std::int64_t index = 0; index < edits.size(); ++index) {
                if (edits[index].operation) return true;
            }
            return false;
        };
        if (!opening || std::ranges::none_of(plan.changes.values, has_arithmetic)) throw;
        restart();
        throw Error(error.kind(), std::string(error.what()) + "; the tab now shows which of the edits it has taken");
    }
    restart();
}

}  // namespace

std::string Document::patch_obstacle() const {
    if (!input()->is_local()) return "it is no local file";
    std::unique_lock lock(state_->mutex);
    const SavePlan plan(*state_);
    lock.unlock();
    if (is_store(*plan.base.input)) return "";
    PatchProbe probe;
    for (const StorageChange& change : plan.changes.values) probe.try_saving(*plan.base.container, {{change}});
    if (!plan.changes.structure.empty()) probe.try_saving(*plan.base.container, plan.changes);
    return probe.obstacle();
}

void Document::save(const SaveOptions& options, Progress& progress) {
    const std::lock_guard one_save_at_a_time(state_->save_mutex);
    const InputPtr old = input();
    const fs::path target = options.target.value_or(old->path());
    const std::string target_name = target == old->path() ? old->name() : path_text(target);
    const fs::path store = store_folder(*old);
    const bool is_in_place = is_same_place(old->path(), target) || (!store.empty() && is_same_place(store, target));
    reporting_about(target_name, [&] {
        if (options.patches && !is_in_place)
            throw_invalid("a patch changes the file itself, so it has no other target");
        if (old->remote()) throw Error(ErrorKind::NotImplemented, std::string("cannot save: ") + behind_a_url);
        if (old->live() && target != old->path())
            throw Error(ErrorKind::NotImplemented, "export it to make a file of it");
        std::unique_lock lock(state_->mutex);
        state_->require_unlocked_history();
        SavePlan plan(*state_);
        const bool destroys_old_bytes = options.patches || old->live() || (is_in_place && is_store(*old));
        state_->is_history_locked = plan.has_changes() && (destroys_old_bytes || !plan.changes.structure.empty());
        lock.unlock();
        const auto unlock_history = [&] {
            lock.lock();
            state_->is_history_locked = false;
            lock.unlock();
        };
        try {
            old->live() ? write_to_python(*state_, plan, progress)
                        : write_and_adopt(*state_, plan, options, target_name, is_in_place, progress);
        } catch (...) {
            unlock_history();
            throw;
        }
        unlock_history();
    });
}

}  // namespace loupe
