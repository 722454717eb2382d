#pragma once

#include "core/document/document.h"

namespace loupe {

/// A tensor of the file, by its name there, or else one that a step has added. Its document's mutex guards it.
struct TensorIdentity {
    std::optional<std::string> original_name;
};

/// An unsaved change to the structure.
struct Rearrangement {
    StructureEdit edit;
    /// What it renames or removes.
    Entry entry;
    /// What it adds or replaces by. The draft's present values are what gets saved.
    std::shared_ptr<const OpenTensor> made;
    /// Whether it is part of the same step as the one before.
    bool is_sequel = false;
};

using Rearrangements = std::vector<std::shared_ptr<const Rearrangement>>;

/// A file as it would be after changes to its structure. It never changes. A call takes a moment for each of those.
class EditedContainer final : public Container {
public:
    EditedContainer(std::shared_ptr<const Container> base, Rearrangements edits)
        : base_(std::move(base)), edits_(std::move(edits)) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override;
    StoredTensor open(const std::string& name) const override;
    std::vector<Attribute> attributes(const std::string& name) const override;
    std::vector<AxisInfo> axes(const std::string& name) const override;
    std::optional<std::string> default_tensor() const override;
    std::string obstacle(const StructureEdit& edit) const override { return base_->obstacle(edit); }
    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        base_->save(changes, transaction, progress);
    }

    /// The tensor or group with exactly this name, from listings.
    std::optional<Entry> find(const std::string& name) const;

    // These do no I/O.
    const Rearrangements& edits() const { return edits_; }

    struct Origin {
        /// The name to ask the file for; nothing for what is added or gone.
        std::optional<std::string> original_name;
        /// The values, if they are not the file's.
        std::shared_ptr<const OpenTensor> made;
        /// The newest first.
        std::vector<const StructureEdit*> attribute_edits;
    };
    Origin origin_of(std::string name) const;
    std::optional<std::string> name_of(const TensorIdentity& identity) const;

private:
    struct Fate {
        std::string name;
        /// Whether it was renamed itself, and not only with a group.
        bool is_moved = false;
        const OpenTensor* made = nullptr;
    };
    /// What the edits from `first` on make of a name; nothing if they remove it.
    std::optional<Fate> fate_of(std::string name, std::size_t first = 0) const;

    std::shared_ptr<const Container> base_;
    Rearrangements edits_;
};

/// Whether `name` is `group`, or lies in it.
bool is_within(const std::string& name, const std::string& group);

}  // namespace loupe
