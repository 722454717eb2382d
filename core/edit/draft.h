#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "core/edit/change.h"
#include "core/edit/snapshot.h"

namespace loupe {

/// The edits to one storage, with undo and redo. No call reads or stores old values, so each takes about the same
/// time whatever it selects. Safe from several threads.
class Draft {
public:
    /// The storage as the file holds it, and the edits that it has by that.
    struct Saved {
        SourcePtr values;
        EditLog edits;
    };

    explicit Draft(SourcePtr storage);

    /// The present values.
    std::shared_ptr<const Snapshot> snapshot() const;
    std::int64_t unsaved_count() const { return snapshot()->unsaved_count(); }
    bool is_modified() const { return unsaved_count() > 0; }
    Saved saved() const;
    /// Never null, and always the same.
    const std::shared_ptr<Residence>& residence() const { return residence_; }

    /// Sets every element of a view of the storage, as one undo step; an empty view makes none.
    /// Throws, and changes nothing, if the view is read-only or its dtype cannot hold the value.
    void fill(const ViewMap& view, const Scalar& value);
    /// Any step, in the same way. Returns whether the view has an element, and so made one. It reads nothing, so a
    /// result that the dtype cannot hold is left to `check`.
    bool apply(const Change& change);

    /// See Snapshot::check. A save must wait for it.
    void check(Progress& progress) const { snapshot()->check(progress); }

    bool can_undo() const;
    bool can_redo() const;
    /// These return the storage position of the step's first element, or nothing if there was no step to take.
    std::optional<std::int64_t> undo();
    std::optional<std::int64_t> redo();
    /// Back to the saved file, forgetting the steps since.
    void revert();

    /// Records that `saved` holds what `snapshot` holds. The history stays: undoing past this point reads the storage
    /// that the draft started on.
    void rebase(SourcePtr saved, const Snapshot& snapshot);
    /// Starts anew, without a history, on a storage of the same shape and dtype. For when the old bytes are gone.
    void restart(SourcePtr storage);

private:
    void move_to(std::int64_t count);

    const std::shared_ptr<Residence> residence_ = std::make_shared<Residence>();
    mutable std::mutex mutex_;
    SourcePtr original_;
    /// With the steps that redo would take.
    EditLog history_;
    SourcePtr saved_;
    EditLog saved_edits_;
    std::shared_ptr<const Snapshot> present_;
};

}  // namespace loupe
