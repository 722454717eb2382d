#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/formats/vertex/index.h"
#include "core/formats/vertex/json_cursor.h"
#include "core/tensor/literal.h"

namespace loupe::vertex {
namespace {

constexpr std::string_view json_mark = "\xef\xbb\xbf";

bool holds_values(const std::optional<MessageField>& field) {
    return field && field->number > ShapeField;
}

bool starts_with_dtype_name(std::string_view json) {
    return std::ranges::any_of(MessageSchema::dtype_names,
                               [&](std::string_view name) { return json.starts_with(fmt::format("\"{}\"", name)); });
}

class JsonIndexer {
public:
    explicit JsonIndexer(const Bytes& file) : file_(file), cursor_(file) {}

    Node index() && {
        cursor_.seek(file_.read_start(3) == json_mark ? 3 : 0);
        Node root = any_value(0);
        if (cursor_.peek() != '\0' || cursor_.offset_bytes() < file_.size_bytes())
            cursor_.fail("more text follows the end");
        if (root.kind == Node::Kind::Other) throw Error(ErrorKind::BadFile, "this JSON holds no Vertex AI Tensor");
        return root;
    }

private:
    Extent since(std::int64_t start_bytes) const { return {start_bytes, cursor_.offset_bytes() - start_bytes}; }

    std::int64_t start_of_value() {
        cursor_.peek();
        return cursor_.offset_bytes();
    }

    /// Reads the array or object at the cursor. `read_child` is given its key, and gives nothing to end early.
    template <class ReadChild>
    bool read_children(Node& parent, ReadChild read_child) {
        const bool is_array = cursor_.peek() == '[';
        cursor_.expect(is_array ? '[' : '{');
        parent.body = since(cursor_.offset_bytes());
        for (std::int64_t index = 0; cursor_.has_item(is_array ? ']' : '}', index == 0); ++index) {
            const std::int64_t lead_bytes = cursor_.offset_bytes();
            std::string key = is_array ? std::to_string(index) : cursor_.take_key();
            const Extent lead{lead_bytes, start_of_value() - lead_bytes};
            std::optional<Node> child = read_child(key);
            if (!child) return false;
            parent.body = since(parent.body.offset_bytes);
            const auto is_other = [](const Node& node) { return node.kind == Node::Kind::Other; };
            if (is_array && index > 0 && is_other(*child) && is_other(parent.children.back())) {
                parent.children.back().span = since(parent.children.back().span.offset_bytes);
                continue;
            }
            check_limits(0, ++node_count_);
            child->key = std::move(key);
            child->lead = lead;
            parent.children.push_back(*std::move(child));
        }
        return true;
    }

    Node any_value(int depth) {
        check_limits(depth, 0);
        const std::int64_t start_bytes = start_of_value();
        const std::int64_t earlier_count = node_count_;
        const char first = cursor_.peek();
        if (first != '[' && first != '{') return {.kind = Node::Kind::Other, .span = cursor_.skip_value()};
        Node node{.kind = first == '[' ? Node::Kind::Array : Node::Kind::Object};
        const bool is_plain = read_children(node, [&](const std::string& key) -> std::optional<Node> {
            if (first == '{' && shows_a_tensor(key)) return std::nullopt;
            return any_value(depth + 1);
        });
        node.span = since(start_bytes);
        if (is_plain &&
            std::ranges::any_of(node.children, [](const Node& child) { return child.kind != Node::Kind::Other; }))
            return node;
        node_count_ = earlier_count;
        if (is_plain) return {.kind = Node::Kind::Other, .span = node.span};
        cursor_.seek(start_bytes);
        return tensor(depth);
    }

    bool shows_a_tensor(const std::string& key) {
        if (key != "dtype") return holds_values(field_named(key));
        const std::int64_t start_bytes = cursor_.offset_bytes();
        return starts_with_dtype_name(
            file_.read_text({start_bytes, std::min<std::int64_t>(24, file_.size_bytes() - start_bytes)}));
    }

    Node tensor(int depth) {
        check_limits(depth, 0);
        const std::int64_t start_bytes = start_of_value();
        Node node;
        std::string head = "{";
        if (cursor_.take('{')) {
            std::set<std::string> keys;
            for (bool is_first = true; cursor_.has_item('}', is_first); is_first = false) {
                const std::string key = cursor_.take_key();
                if (node.error.empty() && !keys.insert(key).second)
                    node.error = "the key " + excerpt(key) + " appears twice";
                read_field(node, key, head, depth);
            }
        } else {
            cursor_.skip_value();
            node.error = "a tensor must be a JSON object";
        }
        node.span = since(start_bytes);
        try {
            node.settle(TensorMessage::from_json(head + "}"));
        } catch (const Error& error) {
            node.fail(error.what());
        }
        return node;
    }

    /// `head` gathers the JSON of the dtype and the shape.
    void read_field(Node& node, const std::string& key, std::string& head, int depth) {
        const auto field = field_named(key);
        const char first = cursor_.peek();
        const bool is_sound = field && node.error.empty();
        if (is_sound && field->is_typed_list() && first == '[') return read_values(node, *field);
        if (is_sound &&
            ((field->number == ListField && first == '[') || (field->number == StructField && first == '{')))
            return read_items(node, field->number == ListField ? Node::Kind::List : Node::Kind::Struct, depth);
        const Extent extent = cursor_.skip_value();
        if (!node.error.empty()) return;
        if (!field) {
            node.error = "a Vertex AI Tensor has no field " + excerpt(key);
        } else if (field->number == ContentField && first == '"') {
            read_content(node, extent);
        } else if (extent.size_bytes > longest_key_bytes) {
            node.error = key + " has a value of the wrong kind";
        } else {
            head += fmt::format("{}\"{}\":{}", head.size() > 1 ? "," : "", key, file_.read_text(extent));
        }
    }

    void read_values(Node& node, const MessageField& field) {
        ValueList list{field};
        cursor_.expect('[');
        const std::int64_t start_bytes = start_of_value();
        Extent body{start_bytes, 0};
        while (cursor_.has_item(']', list.count == 0)) {
            list.add({cursor_.skip_value()}, 1, true);
            body = since(start_bytes);
        }
        if (list.count == 0) return;
        // Of one field in both spellings, the last counts.
        if (node.values.count > 0 && node.values.field.number != field.number)
            node.error = fmt::format("both {} and {} are set", node.values.field.name, field.name);
        node.values = std::move(list);
        node.body = body;
    }

    void read_content(Node& node, Extent extent) {
        try {
            std::string bytes =
                TensorMessage::from_json("{\"tensorVal\":" + file_.read_text(extent) + "}").tensor_val();
            if (bytes.empty()) return;
            node.content = bytes_in_memory(std::move(bytes), file_.name());
            node.body = {extent.offset_bytes + 1, extent.size_bytes - 2};
        } catch (const Error& error) {
            node.error = error.what();
        }
    }

    void read_items(Node& node, Node::Kind kind, int depth) {
        Node items;
        std::set<std::string> keys;
        read_children(items, [&](const std::string& key) -> std::optional<Node> {
            if (kind == Node::Kind::Struct && !keys.insert(key).second)
                node.error = "the key " + excerpt(key) + " appears twice";
            return tensor(depth + 1);
        });
        if (items.children.empty() && node.body.offset_bytes > 0) return;
        if (!node.children.empty() && node.kind != kind) node.error = "both list_val and struct_val are set";
        node.kind = kind;
        node.children = std::move(items.children);
        node.body = items.body;
    }

    const Bytes& file_;
    JsonCursor cursor_;
    std::int64_t node_count_ = 0;
};

}  // namespace

bool is_json_of_tensors(const Bytes& file) {
    const auto visible = [](std::string_view text) {
        return trimmed(text.substr(text.starts_with(json_mark) ? 3 : 0));
    };
    if (const std::string start = file.read_start(512); visible(start).find_first_of("{[") != 0) return false;
    const std::string start = file.read_start(1 << 20);
    // Each key with a colon, from its closing quote back. A vocabulary may have such words, but with numbers.
    for (std::size_t colon = 0; (colon = start.find(':', colon + 1)) != start.npos;) {
        const std::string_view before = trimmed(
            std::string_view(start).substr(colon - std::min<std::size_t>(colon, 24), std::min<std::size_t>(colon, 24)));
        if (before.size() < 2 || !before.ends_with('"')) continue;
        const std::string_view key = before.substr(before.rfind('"', before.size() - 2) + 1);
        const std::string_view value = trimmed(std::string_view(start).substr(colon + 1, 256));
        const auto field = field_named(key.substr(0, key.size() - 1));
        if (holds_values(field) ? value.find_first_of("[{\"") == 0 : field && starts_with_dtype_name(value))
            return true;
    }
    return false;
}

Node index_json(const BytesPtr& file) {
    return JsonIndexer(*file).index();
}

}  // namespace loupe::vertex
