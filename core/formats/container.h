#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/formats/changes.h"
#include "core/jobs/progress.h"
#include "core/tensor/source.h"

namespace loupe {

class Transaction;

/// One line of a file's contents. All text is valid UTF-8.
struct Entry {
    /// The full name, as the format's own library gives it. The one tensor of a file without names has "".
    std::string name;
    bool is_group = false;
    /// `DType::name()` of what a read gives; for a dtype that cannot be read, NumPy's name or the format's.
    std::string dtype_name;
    std::optional<Shape> shape;
    /// Why this entry cannot be read; empty if it can.
    std::string error;
    /// For a link, the name that it leads to.
    std::string link_target;
    /// For values that the file holds in another form than their dtype, such as "Q4_K", and the size of that form.
    std::string encoding;
    std::optional<std::int64_t> encoded_bytes;
    /// Whether it is no stored entry, but what others mean: a dense matrix, scaled values, a MATLAB string. Its name
    /// ends in a word in brackets, as "a (dense)" does. Work on a whole file passes over it.
    bool is_interpretation = false;
};

struct Attribute {
    std::string name;
    /// For people to read. Long values are abbreviated.
    std::string value;
    /// The whole value, with text as DType::String. It may do I/O, and outlives the container.
    /// Null for a remark of our own, such as a format's version, which is neither exported nor edited.
    std::function<Tensor()> exact;
    /// Whether that text is JSON, for a value that no tensor can hold.
    bool is_json = false;

    /// One that the file stores.
    static Attribute of_text(std::string name, std::string text);
    static Attribute of_values(std::string name, Tensor values);
};

/// A tensor as its file holds it: a layout over a storage.
struct StoredTensor {
    /// Equal for tensors that share their storage, such as HDF5 links, and unchanged by a save of values.
    std::string storage_id;
    /// In the file's own element order: the storage of a Fortran-ordered tensor has the reversed shape.
    SourcePtr storage;
    /// Over the row-major positions of `storage`.
    Layout layout;
    /// For people: "contiguous, big-endian", "64×64×64 chunks, shuffle, gzip".
    std::string storage_text;
    /// Why edits could not be saved; empty if they can.
    std::string read_only_reason;
    /// What the user must know before trusting the values, such as that a virtual source is missing.
    std::string warning;
    /// What a dtype that was lost on saving may have been, likeliest first.
    std::vector<DType> dtype_guesses;
    /// How the element at a position of the storage is encoded: its code, its scale. It may do I/O, and may be null.
    std::function<std::vector<Attribute>(std::int64_t position)> cell_facts;
};

/// What a file says about one axis of a tensor. Any part may be empty.
struct AxisInfo {
    std::string name;
    std::string units;
    /// A value for each index: numbers, times or text.
    SourcePtr coordinates;
};

/// An open file. It never changes or locks the file, and keeps reading the same bytes after the path is replaced.
/// Every call may do I/O, and is safe from several threads. Its sources stay valid after it is gone.
/// Errors, also those from its sources, start with the file's name.
class Container {
public:
    virtual ~Container() = default;

    /// Calls `found` for each entry directly in `group` ("" is the top), as soon as it is known. An entry that cannot
    /// be read is reported with its error. Listing every group in turn ends, even where links form a cycle.
    virtual void list(const std::string& group, const std::function<void(Entry)>& found,
                      const std::stop_token& stop) const = 0;

    /// Throws NotFound if there is no such tensor, or else the reason why it cannot be read.
    virtual StoredTensor open(const std::string& name) const = 0;

    /// Of a tensor or group, or of the file for "".
    virtual std::vector<Attribute> attributes(const std::string& name) const = 0;

    /// One for each axis of a tensor, or none.
    virtual std::vector<AxisInfo> axes(const std::string& /*name*/) const { return {}; }

    /// The tensor that the file asks to be shown first.
    virtual std::optional<std::string> default_tensor() const { return std::nullopt; }

    /// Why the format cannot hold this edit; empty if it can. It does no I/O, and does not look whether names exist.
    /// Without `values` and `text`, the question is whether such an edit is possible at all.
    virtual std::string obstacle(const StructureEdit& edit) const;

    /// Writes the changes, none of which has an obstacle, and keeps all else that the file holds. A file that it does
    /// not ask the transaction for stays as it is.
    virtual void save(const Changes& changes, Transaction& transaction, Progress& progress) const = 0;
};

}  // namespace loupe
