#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/container.h"
#include "core/formats/pickle/graph.h"
#include "core/io/file_writer.h"
#include "core/source/file_source.h"

namespace loupe::pickle {

/// Where some bytes lie, for a save.
struct Origin {
    /// Sets them apart from all others in the file.
    std::string id;
    /// Of an archive; "" for the file itself.
    std::string member;
    std::int64_t offset_bytes = 0;
    std::string read_only_reason;
    /// For people, such as "deflated".
    std::string storage_text;
};

/// How bytes turn into values.
struct Coding {
    DType dtype;
    /// Its offset is 0.
    FilePlacement placement;
    bool is_big_endian = false;
    bool is_negated = false;
    bool is_conjugated = false;
};

/// The bytes of a PyTorch storage, or of a NumPy array.
struct Buffer {
    /// One way in which tensors read it.
    struct Form {
        Coding coding;
        Shape shape;
    };

    Origin origin;
    std::int64_t size_bytes = 0;
    std::function<BytesPtr()> open;
    /// Why the bytes cannot be read; empty if they can.
    std::string error;
    ErrorKind error_kind = ErrorKind::BadFile;
    std::vector<Form> forms;

    /// Over a string of a pickle that lies at `origin`. Knowing its size saves a pass over one that is escaped.
    static std::shared_ptr<Buffer> in_pickle(const Graph& graph, const Origin& origin, const ByteString& string,
                                             std::optional<std::int64_t> size_bytes);
};

/// The same elements, with row-major strides on the axes that take no step, where writers leave any number.
Layout with_plain_strides(const Layout& layout);

/// A layout over a buffer. Arrays that read a buffer in the same way share one storage, and so their edits.
struct Array {
    std::shared_ptr<const Buffer> buffer;
    std::size_t form = 0;
    Layout layout;

    /// Notes the form in the buffer, so all arrays are made before any is opened.
    static Array over(const std::shared_ptr<Buffer>& buffer, const Coding& coding, const Layout& layout);

    DType dtype() const { return buffer->forms[form].coding.dtype; }
    /// Why it cannot be read; empty if it can.
    std::string error() const;
    StoredTensor open() const;
    /// The array itself, without edits.
    SourcePtr values() const;
    /// `file` is the origin's member, or the file.
    void patch(const FileWriter& file, const StorageChange& change, Progress& progress) const;
};

}  // namespace loupe::pickle
