#include "core/formats/vertex/node.h"

#include <fmt/core.h>

#include "core/formats/text.h"

namespace loupe::vertex {
namespace {

using DataType = TensorMessage::DataType;

template <class Matches>
std::optional<MessageField> find_field(Matches matches) {
    std::optional<MessageField> found;
    MessageSchema::for_each_field([&](const MessageField& field) {
        if (matches(field)) found = field;
    });
    return found;
}

DType dtype_for(DataType data_type) {
    return TensorMessage().set_dtype(data_type).set_shape({0}).to_tensor().dtype();
}

void settle_content(Node& leaf, const TensorMessage& head) {
    const std::int64_t size_bytes = leaf.content->size_bytes();
    if (leaf.values.count > 0) throw_invalid(fmt::format("both {} and tensor_val are set", leaf.values.field.name));
    try {
        leaf.dtype = dtype_for(head.dtype());
        leaf.shape = head.shape();
        leaf.warning = "the schema gives tensor_val no layout, so little-endian and row-major is a guess";
        if (!leaf.dtype.has_handles() &&
            checked_multiply(leaf.shape.num_elements(), leaf.dtype.item_bytes()) == size_bytes)
            return;
    } catch (const Error&) {
        leaf.warning.clear();
    }
    leaf.dtype = DType::UInt8;
    leaf.shape = {size_bytes};
    leaf.warning =
        fmt::format("these are the bytes of tensor_val, to which the schema gives no layout; the message says {} [{}]",
                    MessageSchema::text_of(head.dtype()), abbreviated(join(head.shape()), 200));
}

void settle_values(Node& leaf, const TensorMessage& head) {
    const MessageField& field = leaf.values.field;
    const std::int64_t count = leaf.values.count;
    // The service itself leaves out the dtype and the shape where the list tells enough.
    const bool is_bare = head.dtype() == DataType::Unspecified && count > 0;
    leaf.data_type = is_bare ? field.last_dtype : head.dtype();
    const DType dtype = dtype_for(leaf.data_type);
    if (count > 0 && (leaf.data_type < field.first_dtype || leaf.data_type > field.last_dtype))
        throw_invalid(
            fmt::format("{} does not match the dtype {}", field.name, MessageSchema::text_of(leaf.data_type)));
    leaf.dtype = count > 0 && field.holds_bytes() ? DType(DType::Blob) : dtype;
    leaf.shape = is_bare && head.shape().empty() && count > 1 ? Shape{count} : Shape(head.shape());
    if (leaf.shape.num_elements() != count) {
        throw_invalid(fmt::format("the shape {} takes {}, but there {} {}", leaf.shape.to_string(),
                                  counted(leaf.shape.num_elements(), "value"), count == 1 ? "is" : "are", count));
    }
    if (is_bare)
        leaf.warning =
            fmt::format("it has no dtype, so {} is taken for {}", field.name, MessageSchema::text_of(leaf.data_type));
}

}  // namespace

void ValueList::add(Run run, std::int64_t value_count, bool joins) {
    if (count % chunk_length() == 0) chunks.emplace_back();
    count += value_count;
    std::vector<Run>& runs = chunks.back();
    if (runs.empty() || !joins || runs.back().is_packed) return runs.push_back(run);
    Extent& last = runs.back().extent;
    last.size_bytes = run.extent.offset_bytes + run.extent.size_bytes - last.offset_bytes;
}

void Node::settle(const TensorMessage& head) {
    if (!error.empty()) return fail(error);
    const bool has_values = values.count > 0 || content;
    if (!children.empty() && has_values) return fail("it has both values and a list or a struct");
    if (!children.empty() || (!has_values && head.dtype() == DataType::Unspecified)) return;
    kind = Kind::Leaf;
    try {
        content ? settle_content(*this, head) : settle_values(*this, head);
    } catch (const Error& cause) {
        fail(cause.what());
    }
}

void Node::fail(std::string cause) {
    kind = Kind::Leaf;
    children.clear();
    error = std::move(cause);
}

std::optional<MessageField> field_numbered(std::uint64_t number) {
    return find_field([&](const MessageField& field) { return field.number == number; });
}

std::optional<MessageField> field_named(std::string_view name) {
    return find_field([&](const MessageField& field) { return field.name == name || field.json_name == name; });
}

void check_limits(int depth, std::int64_t node_count) {
    if (depth >= 100) throw Error(ErrorKind::BadFile, "more than 100 lists and structs are nested");
    if (node_count > most_nodes)
        throw Error(ErrorKind::BadFile, fmt::format("there are more than {} tensors, lists and structs", most_nodes));
}

}  // namespace loupe::vertex
