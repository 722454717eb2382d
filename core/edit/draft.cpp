#include "core/edit/draft.h"

namespace loupe {

Draft::Draft(SourcePtr storage) : original_(std::move(storage)), saved_(original_) {
    move_to(0);
}

std::shared_ptr<const Snapshot> Draft::snapshot() const {
    const std::lock_guard lock(mutex_);
    return present_;
}

Draft::Saved Draft::saved() const {
    const std::lock_guard lock(mutex_);
    return {saved_, saved_edits_};
}

void Draft::fill(const ViewMap& view, const Scalar& value) {
    apply({.view = view, .operand = {value}});
}

bool Draft::apply(const Change& change) {
    const std::shared_ptr<const Snapshot> values = snapshot();
    std::optional<Edit> edit = Edit::of(change, values->shape(), values->dtype());
    if (!edit) return false;
    const std::lock_guard lock(mutex_);
    history_ = present_->edits().with(*std::move(edit));
    move_to(history_.size());
    return true;
}

bool Draft::can_undo() const {
    return snapshot()->edits().size() > 0;
}

bool Draft::can_redo() const {
    const std::lock_guard lock(mutex_);
    return present_->edits().size() < history_.size();
}

std::optional<std::int64_t> Draft::undo() {
    const std::lock_guard lock(mutex_);
    const std::int64_t count = present_->edits().size();
    if (count == 0) return std::nullopt;
    move_to(count - 1);
    return history_[count - 1].selection.first_position();
}

std::optional<std::int64_t> Draft::redo() {
    const std::lock_guard lock(mutex_);
    const std::int64_t count = present_->edits().size();
    if (count == history_.size()) return std::nullopt;
    move_to(count + 1);
    return history_[count].selection.first_position();
}

void Draft::revert() {
    const std::lock_guard lock(mutex_);
    history_ = saved_edits_;
    move_to(history_.size());
}

void Draft::rebase(SourcePtr saved, const Snapshot& snapshot) {
    if (saved->shape() != original_->shape() || saved->dtype() != original_->dtype()) {
        throw_invalid("the saved " + saved->to_string() + " does not match the edited " + original_->to_string());
    }
    // Closing a replaced file can take long, so the old one is let go after the lock.
    std::shared_ptr<const Snapshot> outdated;
    const std::lock_guard lock(mutex_);
    outdated = present_;
    saved_.swap(saved);
    saved_edits_ = snapshot.edits();
    move_to(outdated->edits().size());
}

void Draft::restart(SourcePtr storage) {
    // A copy on a GPU, or one on its way there, is of the old values.
    if (residence_->placement().place != Placement::Place::Cpu) {
        residence_->release();
        residence_->evict();
    }
    const Saved outdated = saved();
    const std::lock_guard lock(mutex_);
    original_.swap(storage);
    saved_ = original_;
    history_ = saved_edits_ = {};
    move_to(0);
}

void Draft::move_to(std::int64_t count) {
    present_ = std::make_shared<Snapshot>(original_, history_.first(count), saved_, saved_edits_, residence_);
}

}  // namespace loupe
