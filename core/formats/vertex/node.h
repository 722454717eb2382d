#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "core/io/bytes.h"
#include "core/message/schema.h"
#include "core/tensor/source.h"

namespace loupe::vertex {

using platform::Extent;

enum class Encoding : std::uint8_t { Json, Protobuf };

/// The numbers of the fields that are no typed list.
enum FieldNumber : std::uint8_t { DTypeField = 1, ShapeField = 2, ListField = 11, StructField = 12, ContentField = 13 };

constexpr std::int64_t most_nodes = 1'000'000;
constexpr std::int64_t longest_key_bytes = 4096;
constexpr std::int64_t longest_value_bytes = std::int64_t{1} << 28;

/// Values that follow each other in the file.
struct Run {
    Extent extent;
    /// Whether it is a part of a packed protobuf field, as against whole fields or JSON.
    bool is_packed = false;
};

/// Where a tensor's values lie.
struct ValueList {
    MessageField field{};
    std::int64_t count = 0;
    /// Each has `chunk_length()` values, but for the last.
    std::vector<std::vector<Run>> chunks;

    std::int64_t chunk_length() const { return field.first_dtype == TensorMessage::DataType::String ? 64 : 1 << 14; }
    /// How many more values the last chunk takes, or else a new one.
    std::int64_t room() const { return chunk_length() - count % chunk_length(); }
    /// Adds no more than there is room for. `joins` says that what lies between it and the run before may be taken in.
    void add(Run run, std::int64_t value_count, bool joins);
};

/// A part of a file, without its values.
struct Node {
    enum class Kind : std::uint8_t {
        Leaf,
        List,
        Struct,
        Array,  ///< These two are what surrounds tensors: a request, a response, any JSON.
        Object,
        Other,  ///< A value there that holds no tensor. In an array it may stand for several in a row.
    };

    Kind kind = Kind::Struct;
    /// Or its index.
    std::string key;
    std::string name;
    std::list<Node> children;
    /// Its whole text or message. Empty for one that an edit made.
    Extent span;
    /// In JSON: the spaces and the key before it, and the part of `span` that its children or values take.
    Extent lead;
    Extent body;
    /// In protobuf: the fields that are neither children nor values, and its field's number in a request or response.
    std::vector<Extent> other_fields;
    std::uint32_t field_number = 0;

    // Of a leaf.
    TensorMessage::DataType data_type{};
    DType dtype;
    Shape shape;
    ValueList values;
    /// Its tensor_val, which then stands in for the list.
    BytesPtr content;
    std::string error;
    std::string warning;

    // Set by edits.
    SourcePtr new_values;
    /// Whether the dtype and shape are to be written anew too.
    bool is_replaced = false;
    bool is_changed = false;

    bool is_group() const { return kind != Kind::Leaf && kind != Kind::Other; }
    bool is_indexed() const { return kind == Kind::List || kind == Kind::Array; }

    /// Makes this the tensor, list or struct that it has turned out to be. `head` has the dtype and the shape.
    void settle(const TensorMessage& head);
    void fail(std::string cause);
};

std::optional<MessageField> field_numbered(std::uint64_t number);
/// In either spelling.
std::optional<MessageField> field_named(std::string_view name);

/// Throws BadFile past the limits on nesting and on the number of nodes.
void check_limits(int depth, std::int64_t node_count);

}  // namespace loupe::vertex
