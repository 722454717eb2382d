#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/formats/text.h"
#include "core/formats/vertex/index.h"
#include "core/io/byte_reader.h"
#include "core/jobs/parse_watch.h"

namespace loupe::vertex {
namespace {

using DataType = TensorMessage::DataType;

enum class WireType : std::uint8_t { Varint = 0, Fixed64 = 1, Sized = 2, Fixed32 = 5 };

struct WireField {
    std::uint64_t number = 0;
    WireType type{};
    Extent whole;
    Extent payload;
};

std::int64_t end_of(Extent extent) {
    return extent.offset_bytes + extent.size_bytes;
}

WireType type_of_one(const MessageField& field) {
    if (field.first_dtype == DataType::Float) return WireType::Fixed32;
    if (field.first_dtype == DataType::Double) return WireType::Fixed64;
    return field.number >= ListField ? WireType::Sized : WireType::Varint;
}

bool has_its_type(const WireField& wire, const MessageField& field) {
    return wire.type == type_of_one(field) || (wire.type == WireType::Sized && field.number != DTypeField);
}

/// The fields of one message in a file, whose payloads it does not read.
class WireWalk {
public:
    WireWalk(ByteReader& reader, Extent message)
        : reader_(reader), at_bytes_(message.offset_bytes), end_bytes_(end_of(message)) {}

    /// With `may_be_cut`, a payload may stick out of the message, which it then ends.
    std::optional<WireField> next(bool may_be_cut = false) {
        if (at_bytes_ >= end_bytes_) return std::nullopt;
        reader_.seek(at_bytes_);
        const std::uint64_t tag = varint();
        const auto type = static_cast<WireType>(tag & 7);
        std::uint64_t size_bytes = type == WireType::Sized ? varint() : (type == WireType::Fixed64 ? 8 : 4);
        const std::int64_t start_bytes = reader_.offset_bytes();
        if (type == WireType::Varint) {
            varint();
            size_bytes = static_cast<std::uint64_t>(reader_.offset_bytes() - start_bytes);
        }
        if (tag >> 3 == 0 || ((tag & 7) > 2 && type != WireType::Fixed32)) fail("a field's tag is malformed");
        const auto room_bytes = static_cast<std::uint64_t>(end_bytes_ - start_bytes);
        if (size_bytes > room_bytes && !may_be_cut) fail("it is truncated in the middle of a field");
        const Extent payload{start_bytes, static_cast<std::int64_t>(std::min(size_bytes, room_bytes))};
        const std::int64_t field_bytes = std::exchange(at_bytes_, end_of(payload));
        return WireField{tag >> 3, type, {field_bytes, at_bytes_ - field_bytes}, payload};
    }

    std::uint64_t varint() {
        std::uint64_t value = 0;
        for (int shift = 0; shift < 70; shift += 7) {
            if (reader_.offset_bytes() >= end_bytes_) fail("it is truncated in the middle of a number");
            const auto byte = reader_.number<std::uint8_t>();
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        fail("a number is malformed");
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(ErrorKind::BadFile, fmt::format("the protobuf is damaged at byte {}: {}", at_bytes_, cause));
    }

    ByteReader& reader_;
    std::int64_t at_bytes_;
    std::int64_t end_bytes_;
};

/// Protobuf has no signature, and an ONNX file starts as a Tensor does. So each of the first fields must be one of a
/// Tensor's, of its type, with one list at most, which matches the dtype; and the first item must be a Tensor too.
bool looks_like_tensor(ByteReader& reader, Extent message, int depth) {
    WireWalk walk(reader, message);
    DataType dtype{};
    std::optional<MessageField> list;
    bool has_packed_shape = false;
    bool has_loose_shape = false;
    for (int count = 0; count < 64; ++count) {
        const auto wire = walk.next(true);
        if (!wire) break;
        const auto field = field_numbered(wire->number);
        if (!field && list && wire->number > 16) continue;
        if (!field || !has_its_type(*wire, *field) ||
            (list && field->number > ShapeField && list->number != field->number))
            return false;
        reader.seek(wire->payload.offset_bytes);
        if (field->number == DTypeField) {
            if (MessageSchema::is_set(dtype)) return false;
            dtype = static_cast<DataType>(std::min<std::uint64_t>(walk.varint(), 99));
        } else if (field->number == ShapeField) {
            (wire->type == WireType::Sized ? has_packed_shape : has_loose_shape) = true;
            if (wire->payload.size_bytes > 10 * max_rank) return false;
        } else if (field->number == ListField || field->number == StructField) {
            std::optional<WireField> item = wire;
            for (WireWalk entry(reader, wire->payload); item && field->number == StructField && item->number != 2;)
                item = entry.next(true);
            const bool is_empty = !item || item->payload.size_bytes == 0;
            if (!is_empty) return depth > 8 || looks_like_tensor(reader, item->payload, depth + 1);
        } else {
            list = field;
        }
    }
    if (!MessageSchema::is_named(dtype)) return false;
    if (!MessageSchema::is_set(dtype)) return depth > 0 && list.has_value();
    if (!list) return has_packed_shape && message.size_bytes < 64;
    // These are the numbers of ONNX's data_type, raw_data and external_data.
    if (has_loose_shape && (list->number == 9 || list->number == ContentField)) return false;
    return list->number == ContentField || (dtype >= list->first_dtype && dtype <= list->last_dtype);
}

/// The fields of the requests and responses that hold tensors.
struct Envelope {
    std::uint32_t tensors_field;
    const char* tensors_name;
    std::uint32_t parameters_field;
};

std::optional<Envelope> envelope_of(ByteReader& reader, Extent message) {
    WireWalk walk(reader, message);
    std::optional<WireField> wire = walk.next(true);
    if (!wire || wire->type != WireType::Sized) return std::nullopt;
    if (wire->number == 1) {
        reader.seek(wire->payload.offset_bytes);
        const std::string_view start = reader.take(std::min<std::int64_t>(wire->payload.size_bytes, 9));
        if (start != "projects/" && (start.empty() || start.front() < 'a' || start.front() > 'z' || !is_text(start))) {
            return looks_like_tensor(reader, wire->payload, 1) ? std::optional(Envelope{1, "outputs", 2})
                                                               : std::nullopt;
        }
        wire = walk.next(true);
    }
    const bool is_request =
        wire && wire->number == 2 && wire->type == WireType::Sized && looks_like_tensor(reader, wire->payload, 1);
    return is_request ? std::optional(Envelope{2, "inputs", 3}) : std::nullopt;
}

class ProtobufIndexer {
public:
    explicit ProtobufIndexer(BytesPtr file) : file_(std::move(file)), reader_(*file_) {}

    Node index() && {
        const Extent all{0, file_->size_bytes()};
        const auto envelope = envelope_of(reader_, all);
        if (!envelope) return tensor(all, 0);
        Node root{.kind = Node::Kind::Object, .span = all};
        Node& tensors = root.children.emplace_back(
            Node{.kind = Node::Kind::Array, .key = envelope->tensors_name, .field_number = envelope->tensors_field});
        for (WireWalk walk(reader_, all); const auto wire = walk.next();) {
            const bool is_parameters = wire->number == envelope->parameters_field && root.children.size() == 1;
            if (wire->type != WireType::Sized || (wire->number != envelope->tensors_field && !is_parameters)) {
                keep(root, wire->whole);
                continue;
            }
            Node child = tensor(wire->payload, 1);
            child.key = is_parameters ? "parameters" : std::to_string(tensors.children.size());
            child.field_number = envelope->parameters_field;
            (is_parameters ? root : tensors).children.push_back(std::move(child));
        }
        return root;
    }

private:
    static void keep(Node& node, Extent field) {
        std::vector<Extent>& kept = node.other_fields;
        if (kept.empty() || end_of(kept.back()) != field.offset_bytes) return kept.push_back(field);
        kept.back().size_bytes += field.size_bytes;
    }

    std::string text_of(Extent extent) {
        reader_.seek(extent.offset_bytes);
        return std::string(reader_.take(extent.size_bytes));
    }

    Node tensor(Extent message, int depth) {
        check_limits(depth, ++node_count_);
        Node node{.span = message};
        std::string head;
        std::map<std::string, Node*> members;
        std::int64_t values_end_bytes = -1;
        for (WireWalk walk(reader_, message); const auto wire = walk.next();) {
            ParseWatch::reach(wire->payload.offset_bytes);
            const auto field = field_numbered(wire->number);
            if (field && !has_its_type(*wire, *field))
                node.error = fmt::format("{} has the wrong wire type", field->name);
            if (!node.error.empty()) break;
            if (!field || field->number <= ShapeField) {
                keep(node, wire->whole);
                if (field && std::ssize(head) + wire->whole.size_bytes > longest_key_bytes)
                    node.error = "the shape is too long";
                if (field && node.error.empty()) head += text_of(wire->whole);
            } else if (field->is_typed_list()) {
                add_values(node, *field, *wire,
                           std::exchange(values_end_bytes, end_of(wire->whole)) == wire->whole.offset_bytes);
            } else if (field->number == ContentField) {
                node.content = wire->payload.size_bytes > 0 ? bytes_within(file_, wire->payload) : nullptr;
            } else {
                add_item(node, *wire, members, depth);
            }
        }
        try {
            node.settle(TensorMessage::from_protobuf(head));
        } catch (const Error& error) {
            node.fail(error.what());
        }
        return node;
    }

    void add_values(Node& node, const MessageField& field, const WireField& wire, bool follows_values) {
        ValueList& list = node.values;
        const WireType type = type_of_one(field);
        if (wire.type != type && wire.payload.size_bytes == 0) return;
        if (list.count > 0 && list.field.number != field.number)
            node.error = fmt::format("both {} and {} are set", list.field.name, field.name);
        if (type == WireType::Sized && wire.payload.size_bytes > longest_value_bytes)
            node.error = fmt::format("a string is longer than {} MiB", longest_value_bytes >> 20);
        if (!node.error.empty()) return;
        list.field = field;
        if (wire.type == type) return list.add({wire.whole}, 1, follows_values);
        const std::int64_t item_bytes = type == WireType::Fixed32 ? 4 : 8;
        if (type != WireType::Varint && wire.payload.size_bytes % item_bytes != 0)
            node.error = fmt::format("{} ends in the middle of a number", field.name);
        WireWalk numbers(reader_, wire.payload);
        const std::int64_t end_bytes = end_of(wire.payload);
        for (std::int64_t at = wire.payload.offset_bytes; at < end_bytes && node.error.empty();) {
            std::int64_t count = std::min(list.room(), (end_bytes - at) / item_bytes);
            std::int64_t size_bytes = count * item_bytes;
            if (type == WireType::Varint) {
                ParseWatch::reach(at);
                reader_.seek(at);
                for (count = 0; count < list.room() && reader_.offset_bytes() < end_bytes; ++count) numbers.varint();
                size_bytes = reader_.offset_bytes() - at;
            }
            list.add({{at, size_bytes}, true}, count, false);
            at += size_bytes;
        }
    }

    void add_item(Node& node, const WireField& wire, std::map<std::string, Node*>& members, int depth) {
        const Node::Kind kind = wire.number == ListField ? Node::Kind::List : Node::Kind::Struct;
        if (!node.children.empty() && node.kind != kind) node.error = "both list_val and struct_val are set";
        node.kind = kind;
        std::string key = kind == Node::Kind::List ? std::to_string(node.children.size()) : "";
        Extent message = kind == Node::Kind::List ? wire.payload : Extent{};
        for (WireWalk entry(reader_, kind == Node::Kind::List ? Extent{} : wire.payload);
             const auto part = entry.next();) {
            if (part->number == 1 && part->payload.size_bytes > longest_key_bytes)
                throw Error(ErrorKind::BadFile, fmt::format("a key is longer than {} bytes", longest_key_bytes));
            if (part->number == 1) key = text_of(part->payload);
            if (part->number == 2) message = part->payload;
        }
        if (!is_utf8(key)) node.error = "a key of struct_val is not UTF-8";
        Node child = tensor(message, depth + 1);
        child.key = key;
        if (kind == Node::Kind::List) return node.children.push_back(std::move(child));
        // Of one key twice, the last counts.
        Node*& member = members[key];
        if (member == nullptr) member = &node.children.emplace_back();
        *member = std::move(child);
    }

    BytesPtr file_;
    ByteReader reader_;
    std::int64_t node_count_ = 0;
};

}  // namespace

bool is_protobuf_of_tensors(const BytesPtr& file) {
    const Extent all{0, file->size_bytes()};
    ByteReader reader(*file);
    try {
        // A struct starts with the letter b, and a list with Z.
        return !is_text(file->read_start(512)) && (envelope_of(reader, all) || looks_like_tensor(reader, all, 0));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        return false;
    }
}

Node index_protobuf(const BytesPtr& file) {
    return ProtobufIndexer(file).index();
}

}  // namespace loupe::vertex
