#pragma once

#include <map>
#include <mutex>

#include "core/document/disk_watch.h"
#include "core/document/history.h"

namespace loupe {

/// What the files of Document share.
struct Document::State {
    /// The file that the document stands on; a save swaps it.
    struct Base {
        InputPtr input;
        std::shared_ptr<const Container> container;
        std::shared_ptr<DiskWatch> watch;
        std::int64_t opened_ns = 0;

        static Base of(const Format& format, InputPtr input);
        /// One of its container's tensors, as a draft gets it.
        StoredTensor adopt(StoredTensor stored) const;
    };
    struct Storage {
        /// In the file.
        std::string tensor_name;
        std::shared_ptr<Draft> draft;
        /// Where the draft started, and what it reads when it is undone past a save.
        InputPtr original;
    };

    static std::shared_ptr<Document> document_over(std::unique_ptr<State> state) {
        return std::shared_ptr<Document>(new Document(std::move(state)));
    }

    const Format* format = nullptr;
    std::string opening_note;

    /// The three are taken in this order. The first lasts a whole save.
    std::mutex save_mutex;
    /// For I/O whose result goes into this state, so that no save swaps the base meanwhile.
    std::recursive_mutex opening_mutex;
    /// For all that follows. It is never held during I/O.
    std::mutex mutex;

    Base base;
    std::shared_ptr<const EditedContainer> edited;
    /// By StoredTensor::storage_id.
    std::map<std::string, Storage> storages;
    /// By their names in the file.
    std::map<std::string, std::shared_ptr<const OpenTensor>> opened;
    History history;
    std::filesystem::path first_path;
    bool is_history_locked = false;
    /// Whether a save has changed the file under the drafts, and could not move them to it.
    bool is_stranded = false;

    // These take `mutex`.
    Base present_base();
    std::shared_ptr<const EditedContainer> present_structure();

    // These need it.
    void set_structure(Rearrangements edits) {
        edited = std::make_shared<EditedContainer>(base.container, std::move(edits));
    }
    /// The tensor of this name, if it is open.
    std::shared_ptr<const OpenTensor> find_open(const std::string& name) const;
    /// The same, unless `tensor` is not current.
    std::shared_ptr<const OpenTensor> find_current(const OpenTensor& tensor) const;
    /// Of the file's storages, and of the unsaved tensors.
    std::vector<std::shared_ptr<Draft>> drafts() const;
    void require_unlocked_history() const;
    /// Adds a step whose draft, if it has one, has taken it already.
    StepEffect record(StepRecord step);
};

constexpr const char* behind_a_url = "it lies behind a URL; export it, and edit the copy";

OpenTensor tensor_over(std::string name, const StoredTensor& stored, std::shared_ptr<Draft> draft,
                       std::shared_ptr<TensorIdentity> identity);

/// A leading slash is accepted, unless it is part of the name.
std::string full_name(const EditedContainer& structure, const std::string& name);

/// Runs `action`, and makes whatever it throws an Error about `subject`.
template <class Action>
auto reporting_about(const std::string& subject, Action action) {
    try {
        return action();
    } catch (...) {
        throw Error::from(std::current_exception()).about(subject);
    }
}

}  // namespace loupe
