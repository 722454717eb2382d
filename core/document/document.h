#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/document/step.h"
#include "core/edit/draft.h"
#include "core/formats/formats.h"
#include "core/view/view_map.h"

namespace loupe {

class Statement;
struct HistoryCopy;
struct TensorIdentity;

/// A tensor of a document, with its unsaved edits.
struct OpenTensor {
    std::string name;
    /// Shared by every tensor over the same storage.
    std::shared_ptr<Draft> draft;
    /// From the storage to this tensor.
    ViewMap map;
    std::string storage_text;
    std::string read_only_reason;
    /// As in StoredTensor.
    std::string warning;
    std::vector<DType> dtype_guesses;
    std::function<std::vector<Attribute>(std::int64_t position)> cell_facts;
    /// What the document knows it by, through renames and replacements.
    std::shared_ptr<TensorIdentity> identity;

    /// The present values of a view derived from `map`. Later edits do not show in it.
    SourcePtr source(const ViewMap& view) const;

    /// One undo step of the draft, which is saved but is no part of the document's history: use either this or
    /// `Document::apply`. Throws, and changes nothing, if the tensor is read-only or its dtype cannot hold the value.
    void fill(const ViewMap& view, const Scalar& value) const;
};

/// What taking, undoing or redoing steps has done.
struct StepEffect {
    /// False if there was no step to take, or a statement selected no element.
    bool has_changed = false;
    /// What the last step was about, by its present name; nothing if that is gone.
    std::optional<std::string> name;
    /// If it changed values: their draft, and the storage position of the first.
    std::shared_ptr<Draft> draft;
    std::optional<std::int64_t> position;
    /// Whether `container()` is another one now. Ask `is_current` about each open tensor then.
    bool changes_structure = false;
};

/// Positions count the steps that are in effect.
struct HistoryPositions {
    /// With the steps that redo would take.
    std::int64_t size = 0;
    std::int64_t present = 0;
    /// Nothing if saved steps were undone and then gave way to others.
    std::optional<std::int64_t> saved;
    /// It grows with every change of the history, and with every save.
    std::uint64_t revision = 0;
};

/// What other programs have done to the document's files since they were opened or saved, the worst last.
enum class DiskState : std::uint8_t {
    Same,
    Deleted,    ///< The document still reads the old bytes, and saving writes them again.
    Replaced,   ///< The same, but saving needs `overwrites`.
    Changed,    ///< The old bytes are gone: the edits can be saved only by way of `reopen_with_edits`.
    Truncated,  ///< The same, and reads may fail.
};

struct SaveOptions {
    /// Nothing means the document's own file.
    std::optional<std::filesystem::path> target;
    /// Whether to change only the touched bytes, where they lie.
    bool patches = false;
    /// Whether a file that another program put in the place of the document's may be replaced in turn.
    bool overwrites = false;
};

/// An open file, its drafts, and one history of steps across all its tensors.
/// Safe from several threads. Errors start with the file's name.
class Document {
public:
    /// Reads only the file's header, once it has finished any interrupted save.
    static std::shared_ptr<Document> open(const std::filesystem::path& path, OpenOptions options);
    static std::shared_ptr<Document> open(const std::filesystem::path& path, std::shared_ptr<ChunkCache> cache) {
        return open(path, OpenOptions{std::move(cache)});
    }

    ~Document();

    // These never wait for I/O, so the window's thread may call them.
    /// Absolute.
    std::filesystem::path path() const;
    /// The path as it was given, for messages.
    std::string name() const;
    const Format& format() const;
    std::int64_t size_bytes() const;
    InputPtr input() const;
    /// With the unsaved changes to the structure. Values are those of the file: read them through this class.
    std::shared_ptr<const Container> container() const;
    /// What opening had to do about an interrupted save, for the user, or "".
    const std::string& opening_note() const;
    bool is_modified() const;
    std::int64_t unsaved_edit_count() const;

    /// What an open tensor is called now; nothing while it is deleted.
    std::optional<std::string> present_name(const OpenTensor& tensor) const;
    /// Whether `open_tensor` would give the same. After a save or a change of the structure, open its `present_name`
    /// again if not. If so, its draft may still have a new snapshot.
    bool is_current(const OpenTensor& tensor) const;

    /// Takes a statement as one step. Only one that `needs_loader` does I/O. Throws, and changes nothing, for a
    /// mistake, or if the tensor is read-only or not current.
    StepEffect apply(const OpenTensor& tensor, const Statement& statement);
    /// Why the format can never hold such a step, or ""; for Kind::Statement, a replacement. `name` is as in Step.
    std::string obstacle(Step::Kind kind, const std::string& name) const;

    HistoryPositions positions() const;
    /// "w: Set [0, 5] to 1.5", for the step that leads to position `index + 1`; "" if there is none.
    std::string step_in_words(std::int64_t index) const;
    /// See history.h. It takes a few milliseconds for 100,000 steps.
    HistoryCopy copy_history() const;
    /// Whether a save is running after which the history starts anew. Changing the history throws meanwhile.
    bool is_history_locked() const;
    StepEffect undo();
    StepEffect redo();
    StepEffect go_to(std::int64_t position);
    /// Back to the saved file, forgetting the steps since.
    StepEffect revert();
    /// Whether `check` has anything to read.
    bool needs_check() const;

    // The rest may do I/O.

    /// Takes any step, opening its tensor and checking its names. Throws, and changes nothing, if it cannot be taken.
    StepEffect apply(const Step& step);

    /// Throws InvalidArgument, naming the step and the index, if an unsaved step has a result that does not fit.
    void check(Progress& progress) const;

    /// A few system calls for each open file, so it may be polled. Of a Zarr folder it watches the metadata.
    DiskState disk_state() const;
    /// Whether it is replaced, changed or truncated.
    bool is_outdated() const { return disk_state() > DiskState::Deleted; }
    /// The file as it is now, with the unsaved steps taken again. Throws if one no longer fits.
    std::shared_ptr<Document> reopen_with_edits(const std::optional<OpenOptions>& options = {}) const;
    /// Whether saving would change a download that other programs trust to be as it came.
    bool is_in_hugging_face_cache() const;
    /// Why the present changes cannot be patched in place; empty if they can.
    std::string patch_obstacle() const;

    /// Every tensor in every group, readable or not, in the file's order; also any group that cannot be read.
    std::vector<Entry> tensors(const std::stop_token& stop = {}) const;

    /// The name of the file's one tensor. Throws InvalidArgument, naming some, if it has none or several.
    /// Of several in a .npy file, it is the first.
    std::string only_tensor_name() const;

    /// Opening a tensor again, or another over the same storage, gives the same draft.
    OpenTensor open_tensor(const std::string& name);

    /// A tensor's present values, with its edits. Unlike `open_tensor` it leaves nothing open in the document, so it
    /// suits a pass over every tensor.
    struct Reading {
        SourcePtr values;
        std::string storage_id;
        /// As in OpenTensor, but not to be edited.
        std::shared_ptr<Draft> draft;
        ViewMap map = ViewMap();
        std::string warning;
    };
    Reading read_tensor(const std::string& name) const;

    /// Waits for `check`, writes the file with its edits, all or nothing, and makes the target the document's file.
    /// Throws Conflict unless the DiskState allows it. After an atomic save of values, undo goes back past it, and
    /// edits made meanwhile stay unsaved. After a patch, a save of the structure or one into a Zarr folder, the history
    /// starts anew.
    void save(const SaveOptions& options, Progress& progress);
    void save(Progress& progress) { save({}, progress); }
    void save_as(const std::filesystem::path& target, Progress& progress) { save({.target = target}, progress); }

    struct State;

private:
    explicit Document(std::unique_ptr<State> state);

    const std::unique_ptr<State> state_;
};

}  // namespace loupe
