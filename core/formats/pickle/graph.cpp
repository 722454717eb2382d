#include "core/formats/pickle/graph.h"

#include <algorithm>
#include <bit>

namespace loupe::pickle {

void throw_malformed(std::string_view cause) {
    throw Error(ErrorKind::BadFile, "its description is damaged: " + std::string(cause));
}

const Graph::Parts& Graph::parts(NodeId id) const {
    static const Parts none;
    return node(id).kind >= Kind::Tuple ? parts_[static_cast<std::size_t>(node(id).number)] : none;
}

std::string_view Graph::pooled(NodeId id) const {
    const Node& string = node(id);
    if (string.pooled < 0) return {};
    return {pool_.data() + string.pooled, static_cast<std::size_t>(string.size_bytes)};
}

Value Graph::tuple_of(const std::vector<Value>& values) {
    nodes_.push_back({.kind = Kind::Tuple, .number = std::ssize(parts_)});
    Parts& tuple = parts_.emplace_back();
    for (const Value& value : values) tuple.items.push_back(value.id());
    return {*this, node_count() - 1};
}

Kind Value::kind() const {
    return graph_->node(id_).kind;
}

bool Value::is_true() const {
    return (kind() == Kind::Bool || kind() == Kind::Integer) && integer() != 0;
}

std::int64_t Value::integer() const {
    if (kind() != Kind::Integer && kind() != Kind::Bool) throw_malformed("an integer is missing");
    return graph_->node(id_).number;
}

double Value::number() const {
    return kind() == Kind::Float ? std::bit_cast<double>(graph_->node(id_).number) : static_cast<double>(integer());
}

Dims Value::integers() const {
    const Value list = function() == "torch.Size" ? arguments()[0] : *this;
    if (!list.is_sequence()) throw_malformed("a list of sizes is missing");
    if (list.size() > max_rank) {
        throw Error(ErrorKind::NotImplemented, "it has more than " + std::to_string(max_rank) + " axes");
    }
    Dims dims(static_cast<std::size_t>(list.size()));
    for (std::int64_t index = 0; index < list.size(); ++index) dims[index] = list[index].integer();
    return dims;
}

std::string Value::text(std::int64_t limit_bytes) const {
    if (!is_text() && kind() != Kind::Bytes) throw_malformed("a string is missing");
    const Graph::Node& node = graph_->node(id_);
    const std::int64_t size_bytes = std::min(node.size_bytes, limit_bytes);
    if (node.pooled >= 0) return unescaped_text(graph_->pooled(id_).substr(0, size_bytes), node.spelling);
    return unescaped_text(graph_->bytes()->read_text({node.number, size_bytes}), node.spelling);
}

std::int64_t Value::spelled_bytes() const {
    return graph_->node(id_).size_bytes;
}

bool Value::is(std::string_view word) const {
    return is_text() && graph_->pooled(id_) == word;
}

std::string_view Value::name() const {
    // In PyTorch's legacy format, the class of a module is ('module', class, file, source).
    const Value named = kind() == Kind::Persistent && arguments()[0].is("module") ? arguments()[1] : *this;
    return named.kind() == Kind::Global || named.kind() == Kind::BigInteger ? graph_->pooled(named.id_) : "";
}

std::string_view Value::function() const {
    return kind() == Kind::Call ? callee().name() : "";
}

std::optional<ByteString> Value::byte_string() const {
    Value string = *this;
    if (function() == "builtins.bytearray" || function() == "builtins.bytes") {
        if (arguments().size() == 0) return ByteString{id_};
        string = arguments()[0];
    }
    // Before protocol 3, bytes are text with one character for each.
    if (string.function() == "_codecs.encode") {
        if (!string.arguments()[1].is("latin1")) return std::nullopt;
        string = string.arguments()[0];
    }
    const bool is_wrapped_text = string.kind() == Kind::Text && string.id_ != id_;
    if (string.kind() != Kind::Bytes && string.kind() != Kind::OldText && !is_wrapped_text) return std::nullopt;
    const Graph::Node& node = graph_->node(string.id_);
    return ByteString{string.id_, {node.number, node.size_bytes}, node.spelling};
}

Value Value::item_of(const std::vector<NodeId>& ids, std::int64_t index) const {
    return {*graph_, index >= 0 && index < std::ssize(ids) ? ids[static_cast<std::size_t>(index)] : 0};
}

std::int64_t Value::size() const {
    return std::ssize(graph_->parts(id_).items);
}

Value Value::operator[](std::int64_t index) const {
    return item_of(graph_->parts(id_).items, index);
}

std::int64_t Value::pair_count() const {
    return std::ssize(graph_->parts(id_).pairs) / 2;
}

Value Value::key_at(std::int64_t index) const {
    return item_of(graph_->parts(id_).pairs, 2 * index);
}

Value Value::value_at(std::int64_t index) const {
    return item_of(graph_->parts(id_).pairs, 2 * index + 1);
}

Value Value::find(std::string_view key) const {
    constexpr std::int64_t most_searched_keys = 64;
    for (std::int64_t index = 0; index < std::min(pair_count(), most_searched_keys); ++index) {
        if (key_at(index).is(key)) return value_at(index);
    }
    return {*graph_, 0};
}

Value Value::callee() const {
    return {*graph_, graph_->parts(id_).callee};
}

Value Value::arguments() const {
    return {*graph_, graph_->parts(id_).arguments};
}

Value Value::keywords() const {
    return {*graph_, graph_->parts(id_).keywords};
}

Value Value::state() const {
    return {*graph_, graph_->parts(id_).state};
}

}  // namespace loupe::pickle
