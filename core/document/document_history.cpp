#include <algorithm>

#include "core/document/document_state.h"

namespace loupe {
namespace {

/// What a step is about, once it is taken or undone.
std::optional<std::string> subject_after(const Step& step, bool is_taken) {
    if (step.kind == (is_taken ? Step::Kind::Delete : Step::Kind::Add)) return std::nullopt;
    const bool has_new_name = step.kind == Step::Kind::Rename || step.kind == Step::Kind::Duplicate;
    return is_taken && has_new_name ? step.text : step.name;
}

/// Needs the mutex.
StepEffect move_in_history(Document::State& state, std::int64_t position) {
    History& history = state.history;
    position = std::clamp<std::int64_t>(position, 0, std::ssize(history.steps()));
    if (position == history.present()) return {};
    state.require_unlocked_history();
    const bool is_forward = position > history.present();
    Rearrangements edits = state.edited->edits();
    StepEffect effect{.has_changed = true};
    while (history.present() != position) {
        const StepRecord& step = is_forward ? history.step_forward() : history.step_back();
        effect.name = subject_after(step.step, is_forward);
        effect.draft = step.rearrangements.empty() ? step.tensor->draft : nullptr;
        effect.position = std::nullopt;
        if (effect.draft) {
            effect.position = is_forward ? effect.draft->redo() : effect.draft->undo();
        } else if (is_forward) {
            edits.insert(edits.end(), step.rearrangements.begin(), step.rearrangements.end());
        } else {
            edits.resize(edits.size() - step.rearrangements.size());
        }
    }
    effect.changes_structure = edits != state.edited->edits();
    if (effect.changes_structure) state.set_structure(std::move(edits));
    return effect;
}

std::vector<std::shared_ptr<Draft>> drafts_of(Document::State& state) {
    const std::lock_guard lock(state.mutex);
    return state.drafts();
}

}  // namespace

void Document::State::require_unlocked_history() const {
    if (is_stranded)
        throw Error(ErrorKind::Conflict, base.input->name() + ": the last save has changed the file; open it again");
    if (is_history_locked) throw_invalid(base.input->name() + ": wait until the save has finished");
}

StepEffect Document::State::record(StepRecord step) {
    step.input = base.input;
    if (step.tensor) step.original_name = step.tensor->identity->original_name;
    StepEffect effect{true, subject_after(step.step, true)};
    effect.changes_structure = !step.rearrangements.empty();
    if (effect.changes_structure) {
        Rearrangements edits = edited->edits();
        edits.insert(edits.end(), step.rearrangements.begin(), step.rearrangements.end());
        set_structure(std::move(edits));
    } else {
        effect.draft = step.tensor->draft;
        const auto snapshot = effect.draft->snapshot();
        effect.position = snapshot->edits()[snapshot->edits().size() - 1].selection.first_position();
    }
    history.push(std::make_shared<StepRecord>(std::move(step)));
    return effect;
}

bool Document::is_modified() const {
    return unsaved_edit_count() > 0;
}

std::int64_t Document::unsaved_edit_count() const {
    const std::lock_guard lock(state_->mutex);
    std::int64_t count =
        std::ranges::count(state_->edited->edits(), false, [](const auto& edit) { return edit->is_sequel; });
    for (const auto& draft : state_->drafts()) count += draft->unsaved_count();
    return count;
}

HistoryPositions Document::positions() const {
    const std::lock_guard lock(state_->mutex);
    return state_->history.positions();
}

std::string Document::step_in_words(std::int64_t index) const {
    const std::lock_guard lock(state_->mutex);
    const StepRecords& steps = state_->history.steps();
    return index >= 0 && index < std::ssize(steps) ? steps[index]->words : "";
}

HistoryCopy Document::copy_history() const {
    const std::lock_guard lock(state_->mutex);
    HistoryCopy copy = state_->history.copy();
    copy.first_path = state_->first_path;
    copy.input = state_->base.input;
    copy.opened_ns = state_->base.opened_ns;
    return copy;
}

bool Document::is_history_locked() const {
    const std::lock_guard lock(state_->mutex);
    return state_->is_history_locked;
}

StepEffect Document::undo() {
    const std::lock_guard lock(state_->mutex);
    return move_in_history(*state_, state_->history.present() - 1);
}

StepEffect Document::redo() {
    const std::lock_guard lock(state_->mutex);
    return move_in_history(*state_, state_->history.present() + 1);
}

StepEffect Document::go_to(std::int64_t position) {
    const std::lock_guard lock(state_->mutex);
    return move_in_history(*state_, position);
}

StepEffect Document::revert() {
    StepEffect effect{.has_changed = is_modified()};
    const std::lock_guard lock(state_->mutex);
    state_->require_unlocked_history();
    // Saved steps change only values: after any other, the history starts anew.
    effect.changes_structure = !state_->edited->edits().empty();
    if (effect.changes_structure) state_->set_structure({});
    for (const auto& [id, storage] : state_->storages) storage.draft->revert();
    state_->history.revert();
    return effect;
}

bool Document::needs_check() const {
    return std::ranges::any_of(drafts_of(*state_), [](const auto& draft) { return draft->snapshot()->needs_check(); });
}

void Document::check(Progress& progress) const {
    reporting_about(name(), [&] {
        for (const auto& draft : drafts_of(*state_)) draft->check(progress);
    });
}

std::shared_ptr<Document> Document::reopen_with_edits(const std::optional<OpenOptions>& options) const {
    const HistoryCopy copy = copy_history();
    if (copy.undone_count > 0) {
        throw Error(ErrorKind::Conflict, name() +
                                             ": saved steps were undone, and that cannot be done again on the file as "
                                             "it is now; save or export first, or redo them");
    }
    auto document = open(copy.input->address(), options.value_or(copy.input->options()));
    for (auto i = copy.saved_count; i < std::ssize(copy.steps); ++i) document->apply(copy.steps[i]->step);
    return document;
}

}  // namespace loupe
