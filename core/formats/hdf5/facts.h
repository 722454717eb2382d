#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/io/platform.h"
#include "core/tensor/dtype.h"

/// What the HDF5 library tells and is told, as plain data. Text is valid UTF-8: a byte of a name that is not appears as
/// `\xe9`, and is understood in that form too.
namespace loupe::hdf5 {

using Buffer = std::vector<std::byte>;

/// A difference between an element in the file and in memory, in `count` adjacent pieces.
struct Fixup {
    enum class Kind : std::uint8_t { Swap, CutAtNul, TrimSpaces };

    Kind kind = Kind::Swap;
    std::int64_t offset_bytes = 0;
    std::int64_t size_bytes = 0;
    std::int64_t count = 1;
};

struct ElementType {
    std::string name;
    /// Nothing for a type that cannot be shown.
    std::optional<DType> dtype;
    /// What turns the file's bytes into `dtype`, unless only the library can do that.
    std::vector<Fixup> fixups;
    bool needs_library = false;
    /// Whether the file has a number format of its own, such as a 12-bit integer.
    bool is_converted = false;
    bool has_references = false;
    bool has_region_references = false;
    /// What is lost or not understood in reading.
    std::string warning;
};

struct Filter {
    enum Id : std::uint8_t { Deflate = 1, Shuffle = 2, Fletcher32 = 3, Szip = 4, Nbit = 5, ScaleOffset = 6 };

    int id = 0;
    /// As the file gives it; may be empty.
    std::string name;
    std::vector<unsigned> parameters;
    /// What the library can do with it.
    bool can_decode = false;
    bool can_encode = false;
};

/// The library keeps this much of the chunks that it decodes, for each dataset that it has open.
constexpr std::int64_t cached_chunk_bytes = 32 << 20;

enum class Storage : std::uint8_t { Contiguous, NeverWritten, Compact, Chunked, Virtual, External };

/// A part of external storage. A negative size means all that is still needed.
struct Segment {
    std::string file;
    platform::Extent extent;
};

struct DatasetInfo {
    ElementType type;
    /// Nothing for a null dataspace. As in h5py, the axes of an array type follow those of the dataset.
    std::optional<Shape> shape;
    /// How many of those there are. No chunk or box cuts them.
    int item_axes = 0;
    Storage storage = Storage::Contiguous;
    /// Of contiguous values, from the start of the file.
    std::int64_t offset_bytes = 0;
    Shape chunk_shape;
    std::vector<Filter> filters;
    bool filters_edge_chunks = true;
    /// One packed value; empty for zeros.
    Buffer fill_value;
    /// Whether it differs between the elements of an array type, so that only the library knows it.
    bool has_mixed_fill = false;
    std::vector<Segment> segments;
};

struct Object {
    enum class Kind : std::uint8_t { Group, Dataset, NamedType, Unreadable, InOtherFile };

    Kind kind = Kind::Unreadable;
    /// The same through every link, and after a save of values.
    std::string id;
    DatasetInfo dataset;
    /// For an unreadable one.
    std::optional<Error> error;
};

struct Link {
    std::string name;
    /// Empty for a hard link.
    std::string target;
    /// Empty unless the link is external.
    std::string file;
    /// 0 unless the group keeps track of it.
    std::int64_t creation_order = 0;
};

struct LinkBatch {
    std::vector<Link> links;
    /// What ended the batch early.
    std::optional<Error> error;
};

struct AttributeNames {
    std::vector<std::string> names;
    /// Of those whose header cannot be decoded.
    std::int64_t unnamed_count = 0;
    std::optional<Error> error;
};

struct AttributeValue {
    ElementType type;
    /// Nothing for a null dataspace.
    std::optional<Shape> shape;
    /// Packed. Nothing if they are longer than was asked for.
    std::optional<Buffer> values;
    std::optional<Error> error;
};

/// A chunk's encoded bytes.
struct ChunkPlace {
    platform::Extent extent;
    /// Bit k is set if filter k was not applied.
    std::uint32_t skipped_filters = 0;
};

/// Along one axis, `count` blocks that start `stride` apart.
struct Slab {
    /// As a count or a block: for as long as the source lasts.
    static constexpr std::int64_t unlimited = -1;

    std::int64_t start = 0;
    std::int64_t stride = 1;
    std::int64_t count = 1;
    std::int64_t block = 1;
};

/// Ascending slabs for each axis, which select all combinations of their indices. Axes left out at the end are whole.
using Selection = std::vector<std::vector<Slab>>;

/// Where a virtual dataset takes a part of its values from. The two selections pair up in row-major order.
struct Mapping {
    /// "." is the same file. In both names, "%b" stands for the number of a block.
    std::string file;
    std::string dataset;
    Selection in_source;
    Selection in_virtual;
};

/// How text is stored.
enum class TextForm : std::uint8_t { Variable, Fixed, Reference };

struct NewDataset {
    DType dtype;
    Shape shape;
    /// Without one it is contiguous, and has its place in the file at once unless the dtype has handles.
    std::optional<Shape> chunk_shape;
    bool is_compressed = false;
    /// Whether it takes the name and the attributes of the dataset that is there.
    bool replaces = false;
};

struct NewAttribute {
    std::string name;
    DType dtype;
    Shape shape;
    Buffer values;
    /// Text that replaces fixed text is fixed in any case.
    TextForm form = TextForm::Variable;
};

}  // namespace loupe::hdf5
