#include "core/formats/vertex/writer.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "core/formats/vertex/values.h"
#include "core/message/base64.h"
#include "core/view/view_source.h"

namespace loupe::vertex {
namespace {

constexpr std::int64_t copied_piece_bytes = 1 << 20;

/// A message with only the list that these values go into.
TensorMessage list_message(const ConstTensorView& values) {
    TensorMessage message = TensorMessage::from_tensor(values);
    message.set_dtype({}).set_shape({});
    return message;
}

TensorMessage head_message(const Source& values) {
    TensorMessage message = TensorMessage::from_tensor(Tensor::zeros({0}, stored_dtype(values.dtype())).view());
    message.set_shape(values.shape().dims());
    return message;
}

/// One element's message shows how the list starts.
TensorMessage sample_list(const Source& values) {
    return list_message(Tensor::zeros({1}, stored_dtype(values.dtype())).view());
}

std::int64_t work_in(const Node& node) {
    if (!node.is_changed) return node.span.size_bytes;
    std::int64_t work = node.new_values ? node.new_values->shape().num_elements() : 0;
    for (const Node& child : node.children) work = checked_add(work, work_in(child));
    return work;
}

class TreeWriter {
public:
    TreeWriter(const Bytes* original, const FileWriter& output, Progress& progress)
        : original_(original), output_(output), progress_(progress) {}

    void write(const Tree& tree) {
        const Node& root = tree.root();
        // No value takes less than a byte.
        output_.require_space(work_in(root));
        progress_.expect(work_in(root));
        if (tree.encoding() == Encoding::Json) {
            if (original_ != nullptr) copy_between(0, root.span.offset_bytes);
            write_json(root, 0);
            original_ != nullptr ? copy_between(end_of(root.span), original_->size_bytes()) : append("\n");
        } else {
            if (work_in(root) > largest_message_bytes || message_bytes(root) > largest_message_bytes)
                throw Error(ErrorKind::NotImplemented, "protobuf holds less than 2 GiB; export to .json or .npy");
            write_message(root, 0);
        }
        flush();
    }

private:
    static constexpr std::int64_t largest_message_bytes = std::numeric_limits<std::int32_t>::max();

    static std::int64_t end_of(Extent extent) { return extent.offset_bytes + extent.size_bytes; }

    void append(std::string_view bytes) {
        buffer_ += bytes;
        if (std::ssize(buffer_) >= copied_piece_bytes) flush();
    }

    void flush() {
        output_.write_text(size_bytes_, buffer_);
        size_bytes_ += std::ssize(buffer_);
        buffer_.clear();
    }

    void copy_between(std::int64_t start_bytes, std::int64_t end_bytes) {
        for (std::int64_t at = start_bytes; at < end_bytes; at += copied_piece_bytes) {
            const std::int64_t count = std::min(copied_piece_bytes, end_bytes - at);
            append(original_->read_text({at, count}));
            progress_.advance(count);
        }
    }

    void copy(Extent extent) { copy_between(extent.offset_bytes, end_of(extent)); }

    /// In row-major order. All but the last hold a multiple of three elements, so that their base64 can be joined.
    void for_each_block(const SourcePtr& values, const std::function<void(const ConstTensorView&)>& use) const {
        const std::int64_t count = values->shape().num_elements();
        const DType stored = stored_dtype(values->dtype());
        const std::int64_t length = stored.has_handles() ? 3 << 6 : 3 << 16;
        const SourcePtr flat = make_view(values, ViewMap(values->shape()).reshape({count}));
        for (std::int64_t first = 0; first < count; first += length) {
            const Tensor block = flat->read({Range{first, std::min(length, count - first)}}, progress_.stop());
            if (block.dtype().kind() != DType::Kind::Enum) {
                use(block.view());
            } else {
                use({block.view().data(), block.shape(), stored});
            }
        }
    }

    static std::string_view bytes_in(const ConstTensorView& block) {
        return {reinterpret_cast<const char*>(block.data()), static_cast<std::size_t>(block.byte_size())};
    }

    static bool writes_content(const Node& leaf) { return leaf.content && !leaf.is_replaced; }

    void write_json(const Node& node, int depth) {
        check_limits(depth, 0);
        if (!node.is_changed) return copy(node.span);
        const bool keeps_frame = !node.is_replaced && node.body.offset_bytes > 0;
        std::string closing;
        if (keeps_frame) {
            copy_between(node.span.offset_bytes, node.body.offset_bytes);
        } else if (node.kind != Node::Kind::Leaf) {
            append(node.is_indexed() ? "{\"listVal\":[" : "{\"structVal\":{");
            closing = node.is_indexed() ? "]}" : "}}";
        } else {
            const std::string head = head_message(*node.new_values).to_json();
            if (node.new_values->shape().num_elements() == 0) return append(head);
            const std::string list = sample_list(*node.new_values).to_json();
            append(head.substr(0, head.size() - 1) + "," + list.substr(1, list.find('[')));
            closing = "]}";
        }
        node.kind == Node::Kind::Leaf ? write_json_values(node) : write_json_children(node, depth);
        keeps_frame ? copy_between(end_of(node.body), end_of(node.span)) : append(closing);
    }

    void write_json_values(const Node& leaf) {
        bool is_first = true;
        for_each_block(leaf.new_values, [&](const ConstTensorView& block) {
            if (writes_content(leaf)) {
                append(to_base64(bytes_in(block)));
            } else {
                const std::string json = list_message(block).to_json();
                const std::size_t start = json.find('[') + 1;
                if (!std::exchange(is_first, false)) append(",");
                append(std::string_view(json).substr(start, json.size() - 2 - start));
            }
            progress_.advance(block.size());
        });
    }

    void write_json_children(const Node& parent, int depth) {
        for (const Node& child : parent.children) {
            if (&child != &parent.children.front()) append(",");
            copy(child.lead);
            if (child.lead.size_bytes == 0 && !parent.is_indexed()) {
                const std::string json = TensorMessage().set_string_val({child.key}).to_json();
                const std::size_t start = json.find('[') + 1;
                append(json.substr(start, json.size() - 2 - start) + ":");
            }
            write_json(child, depth + 1);
        }
    }

    /// Numbers without their field's start, and strings with theirs.
    static std::string wire_values(const Node& leaf, const ConstTensorView& block) {
        if (writes_content(leaf)) return std::string(bytes_in(block));
        std::string bytes = list_message(block).to_protobuf();
        if (!block.dtype().is_numeric()) return bytes;
        const auto length_end = std::find_if(bytes.begin() + 1, bytes.end(), [](char c) { return (c & 0x80) == 0; });
        bytes.erase(bytes.begin(), length_end + 1);
        return bytes;
    }

    /// Protobuf wants each length first, so values whose size varies are read twice.
    std::int64_t values_bytes(const Node& leaf) {
        const Source& values = *leaf.new_values;
        const DType stored = stored_dtype(values.dtype());
        if (writes_content(leaf) || stored.kind() == DType::Kind::Float || stored == DType::Bool)
            return values.shape().num_elements() * stored.item_bytes();
        const auto [known, is_new] = values_bytes_.try_emplace(&leaf, 0);
        std::int64_t& size_bytes = known->second;
        if (is_new)
            for_each_block(leaf.new_values,
                           [&](const ConstTensorView& block) { size_bytes += std::ssize(wire_values(leaf, block)); });
        return size_bytes;
    }

    /// What a changed leaf has before its values, but for the fields that are copied.
    std::string leaf_start(const Node& leaf) {
        const Source& values = *leaf.new_values;
        std::string start = leaf.is_replaced ? head_message(values).to_protobuf() : "";
        if (!stored_dtype(values.dtype()).is_numeric() || values.shape().num_elements() == 0) return start;
        const std::uint32_t number = writes_content(leaf)
                                         ? std::uint32_t{ContentField}
                                         : static_cast<std::uint32_t>(sample_list(values).to_protobuf().front() >> 3);
        return start + field_start(number, values_bytes(leaf));
    }

    std::string child_start(const Node& parent, const Node& child) {
        if (child.kind == Node::Kind::Array) return "";
        const std::int64_t size_bytes = message_bytes(child);
        if (parent.kind == Node::Kind::List) return field_start(ListField, size_bytes);
        if (parent.kind != Node::Kind::Struct)
            return field_start((parent.is_indexed() ? parent : child).field_number, size_bytes);
        const std::string entry = field_start(1, std::ssize(child.key)) + child.key + field_start(2, size_bytes);
        return field_start(StructField, std::ssize(entry) + size_bytes) + entry;
    }

    /// The tensors of a prediction are no message of their own.
    static bool is_copied(const Node& node) { return !node.is_changed && node.kind != Node::Kind::Array; }

    std::int64_t message_bytes(const Node& node) {
        if (is_copied(node)) return node.span.size_bytes;
        if (const auto known = message_bytes_.find(&node); known != message_bytes_.end()) return known->second;
        std::int64_t size_bytes = node.kind == Node::Kind::Leaf ? std::ssize(leaf_start(node)) + values_bytes(node) : 0;
        for (const Extent& field : node.other_fields) size_bytes += node.is_replaced ? 0 : field.size_bytes;
        for (const Node& child : node.children)
            size_bytes += std::ssize(child_start(node, child)) + message_bytes(child);
        return message_bytes_[&node] = size_bytes;
    }

    void write_message(const Node& node, int depth) {
        check_limits(depth, 0);
        if (is_copied(node)) return copy(node.span);
        for (const Extent& field : node.other_fields) {
            if (!node.is_replaced) copy(field);
        }
        for (const Node& child : node.children) {
            append(child_start(node, child));
            write_message(child, depth + 1);
        }
        if (node.kind != Node::Kind::Leaf) return;
        append(leaf_start(node));
        for_each_block(node.new_values, [&](const ConstTensorView& block) {
            append(wire_values(node, block));
            progress_.advance(block.size());
        });
    }

    const Bytes* original_;
    const FileWriter& output_;
    Progress& progress_;
    std::string buffer_;
    std::int64_t size_bytes_ = 0;
    std::map<const Node*, std::int64_t> message_bytes_;
    std::map<const Node*, std::int64_t> values_bytes_;
};

}  // namespace

void write_tree(const Tree& tree, const Bytes* original, const FileWriter& output, Progress& progress) {
    TreeWriter(original, output, progress).write(tree);
}

}  // namespace loupe::vertex
