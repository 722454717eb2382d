#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/pickle/escapes.h"
#include "core/tensor/shape.h"

/// Python's pickles as inert data. A class or function is only a name here, and calling it only makes a node.
namespace loupe::pickle {

using NodeId = std::int32_t;

enum class Kind : std::uint8_t {
    None,
    Bool,
    Integer,
    Float,
    BigInteger,  ///< Beyond int64. Its `name` is its digits.
    Global,      ///< A class or a function.
    Text,
    Bytes,
    OldText,  ///< Python 2's str, which served for both.
    // These have parts.
    Tuple,
    List,
    Set,
    Dict,
    Call,        ///< An object, made by calling a class or function.
    Persistent,  ///< An object that is kept outside the pickle. Its `arguments` are its id.
};

class Graph;

/// Where a pickle has the bytes of a string, however it has wrapped and spelled them.
struct ByteString {
    NodeId id = 0;
    platform::Extent extent;
    Spelling spelling = Spelling::Plain;
};

/// A node of a graph, which outlives it. A part that it lacks is None, so paths need no checks on the way.
class Value {
public:
    Value(const Graph& graph, NodeId id) : graph_(&graph), id_(id) {}

    const Graph& graph() const { return *graph_; }
    NodeId id() const { return id_; }
    Kind kind() const;
    bool is_none() const { return kind() == Kind::None; }
    bool is_text() const { return kind() == Kind::Text || kind() == Kind::OldText; }
    bool is_sequence() const { return kind() == Kind::Tuple || kind() == Kind::List || kind() == Kind::Set; }
    bool has_parts() const { return kind() >= Kind::Tuple; }

    bool is_true() const;
    // These throw BadFile, without the file's name, for a value of another kind.
    std::int64_t integer() const;
    double number() const;
    /// Of a sequence or a torch.Size, which has at most `max_rank` items.
    Dims integers() const;
    /// Of a string, in UTF-8, from at most `limit_bytes` of the pickle. It may do I/O.
    std::string text(std::int64_t limit_bytes = 1024) const;
    /// What a string takes in the pickle.
    std::int64_t spelled_bytes() const;

    /// Whether it is this short, plain text.
    bool is(std::string_view word) const;
    /// "module.name" of a Global; empty for most others.
    std::string_view name() const;
    /// The name of what a Call calls; empty for other values.
    std::string_view function() const;
    /// Nothing unless it stands for bytes or a bytearray.
    std::optional<ByteString> byte_string() const;

    /// The items of a sequence, or those appended to an object.
    std::int64_t size() const;
    Value operator[](std::int64_t index) const;
    /// The pairs of a dict, or those set in an object.
    std::int64_t pair_count() const;
    Value key_at(std::int64_t index) const;
    Value value_at(std::int64_t index) const;
    /// It looks among the first few keys only.
    Value find(std::string_view key) const;

    Value callee() const;
    Value arguments() const;
    Value keywords() const;
    Value state() const;

private:
    Value item_of(const std::vector<NodeId>& ids, std::int64_t index) const;

    const Graph* graph_;
    NodeId id_;
};

/// The objects of one or more pickles in the same bytes. It may have cycles. Once loaded, it is safe from several
/// threads. Long strings stay in the bytes.
class Graph : public std::enable_shared_from_this<Graph> {
public:
    static constexpr std::int64_t most_nodes = 1 << 24;
    static constexpr std::int64_t most_containers = 1 << 22;
    static constexpr std::int64_t most_opcodes = 1 << 26;

    struct Node {
        Kind kind = Kind::None;
        Spelling spelling = Spelling::Plain;
        /// Where `pool_` has a copy of the string; negative if it has none.
        std::int32_t pooled = -1;
        /// An integer, the bits of a float, a string's offset in the bytes, or the position of the parts.
        std::int64_t number = 0;
        std::int64_t size_bytes = 0;
    };
    struct Parts {
        NodeId callee = 0;
        NodeId arguments = 0;
        NodeId keywords = 0;
        NodeId state = 0;
        std::vector<NodeId> items;
        /// Keys and values in turn.
        std::vector<NodeId> pairs;
    };

    explicit Graph(BytesPtr bytes) : bytes_(std::move(bytes)) {}

    /// Adds the pickle that starts at `offset_bytes`, and moves that past it. Throws BadFile for damage or past a
    /// limit.
    Value load(std::int64_t& offset_bytes);
    /// Adds a tuple of earlier values.
    Value tuple_of(const std::vector<Value>& values);

    const BytesPtr& bytes() const { return bytes_; }
    /// Node 0 is None.
    NodeId node_count() const { return static_cast<NodeId>(nodes_.size()); }
    std::int64_t opcode_count() const { return opcode_count_; }
    const Node& node(NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }
    /// Empty ones for a node that has none.
    const Parts& parts(NodeId id) const;
    /// Empty unless the string is in memory.
    std::string_view pooled(NodeId id) const;

private:
    class Machine;

    BytesPtr bytes_;
    std::vector<Node> nodes_{Node{}};
    std::deque<Parts> parts_;
    std::string pool_;
    std::int64_t opcode_count_ = 0;
};

/// Throws BadFile, without the file's name.
[[noreturn]] void throw_malformed(std::string_view cause);

}  // namespace loupe::pickle
