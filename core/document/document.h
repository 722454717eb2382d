#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/edit/draft.h"
#include "core/formats/formats.h"
#include "core/view/view_map.h"

namespace loupe {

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

    /// The present values of a view derived from `map`. Later edits do not show in it.
    SourcePtr source(const ViewMap& view) const;

    /// One undo step. Throws, and changes nothing, if the tensor is read-only or its dtype cannot hold the value.
    void fill(const ViewMap& view, const Scalar& value) const;
};

/// An open file and its drafts. Safe from several threads. Errors start with the file's name.
class Document {
public:
    /// Reads only the file's header.
    static std::shared_ptr<Document> open(const std::filesystem::path& path, OpenOptions options);
    static std::shared_ptr<Document> open(const std::filesystem::path& path, std::shared_ptr<ChunkCache> cache) {
        return open(path, OpenOptions{std::move(cache)});
    }

    // These never wait for I/O, so the window's thread may call them.
    /// Absolute.
    std::filesystem::path path() const;
    /// The path as it was given, for messages.
    std::string name() const;
    const Format& format() const { return *format_; }
    std::int64_t size_bytes() const;
    InputPtr input() const;
    std::shared_ptr<const Container> container() const;
    bool is_modified() const;
    std::int64_t unsaved_edit_count() const;

    /// Whether another program has changed or replaced the file since it was opened or saved.
    bool is_outdated() const;

    /// Every tensor in every group, readable or not, in the file's order; also any group that cannot be read.
    std::vector<Entry> tensors(const std::stop_token& stop = {}) const;

    /// The name of the file's one tensor. Throws InvalidArgument, naming some, if it has none or several.
    std::string only_tensor_name() const;

    /// Opening a tensor again, or another over the same storage, gives the same draft.
    OpenTensor open_tensor(const std::string& name);

    /// A tensor's present values, with its edits. Unlike `open_tensor` it leaves nothing open in the document, so it
    /// suits a pass over every tensor.
    struct Reading {
        SourcePtr values;
        std::string storage_id;
    };
    Reading read_tensor(const std::string& name) const;

    /// Replaces `target` atomically with this file plus its edits, and makes that the document's file. Edits made
    /// meanwhile stay unsaved. Saving over the document's own file throws Conflict if another program changed it.
    void save_as(const std::filesystem::path& target, Progress& progress);
    void save(Progress& progress) { save_as(path(), progress); }

private:
    /// The file that the document stands on; a save swaps it.
    struct Base {
        InputPtr input;
        std::shared_ptr<const Container> container;
    };
    struct Storage {
        std::string tensor_name;
        std::shared_ptr<Draft> draft;
        /// Where the draft started, and what it reads when it is undone past a save.
        std::shared_ptr<const File> original_file;
    };

    Document(const Format& format, Base base);
    Base base() const;
    std::map<std::string, Storage> storages() const;
    void adopt(Base saved, const std::map<std::string, std::shared_ptr<const Snapshot>>& snapshots);

    const Format* format_;
    std::mutex save_mutex_;
    mutable std::mutex mutex_;
    Base base_;
    /// By StoredTensor::storage_id.
    std::map<std::string, Storage> storages_;
};

}  // namespace loupe
