#include "core/formats/onnx/recognise.h"

#include <algorithm>
#include <vector>

#include "core/formats/onnx/schema.h"
#include "core/formats/onnx/tensor_proto.h"

namespace loupe::onnx {
namespace {

constexpr std::size_t most_sampled_fields = 80;
/// Leaves room for later releases, in the version and in the list of data types.
constexpr std::uint64_t highest_plausible_code = 63;
/// A tag and a length.
constexpr std::int64_t longest_field_start_bytes = 12;

/// The first fields of a message, the last of which may be cut off. None if they are malformed.
std::vector<Field> first_fields(Wire& wire, Extent message) {
    const std::int64_t file_bytes = wire.file().size_bytes();
    std::vector<Field> fields;
    std::int64_t offset_bytes = message.offset_bytes;
    while (offset_bytes < std::min(end_of(message), file_bytes) && fields.size() < most_sampled_fields) {
        try {
            fields.push_back(wire.peek(offset_bytes));
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadFile) throw;
            return file_bytes - offset_bytes < longest_field_start_bytes ? fields : std::vector<Field>{};
        }
        offset_bytes = fields.back().end_bytes();
    }
    return fields;
}

bool is_among(std::uint32_t number, std::initializer_list<std::uint32_t> numbers) {
    return std::ranges::find(numbers, number) != numbers.end();
}

bool starts_like_text(Wire& wire, const Field& field) {
    const std::int64_t left_bytes = wire.file().size_bytes() - field.payload.offset_bytes;
    const std::string start =
        wire.bytes({field.payload.offset_bytes, std::min({field.payload.size_bytes, left_bytes, std::int64_t{64}})});
    return std::ranges::none_of(start, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; });
}

bool starts_like_graph(Wire& wire, Extent graph) {
    const std::vector<Field> fields = first_fields(wire, graph);
    return !fields.empty() && is_among(fields.front().number, {1, 2, 5, 10, 11, 12, 13, 14, 15, 16}) &&
           std::ranges::all_of(fields, [&](const Field& field) {
               return field.type == WireType::Length && field.end_bytes() <= end_of(graph);
           });
}

bool is_model(Wire& wire, const std::vector<Field>& fields) {
    namespace proto = schema::model;
    bool has_version = false;
    bool has_graph = false;
    bool has_opset = false;
    for (const Field& field : fields) {
        if (field.number == proto::ir_version || field.number == proto::model_version) {
            if (field.type != WireType::Varint) return false;
            has_version |= field.number == proto::ir_version && field.value <= highest_plausible_code;
        } else if (field.number <= proto::opset_import) {
            if (field.type != WireType::Length) return false;
            if (field.number < proto::graph && !starts_like_text(wire, field)) return false;
            if (field.number == proto::graph && field.payload.size_bytes > 0) {
                if (!starts_like_graph(wire, field.payload)) return false;
                has_graph = true;
            }
            has_opset |= field.number == proto::opset_import;
        }
    }
    // Writers other than protobuf's own leave out the version, or put the fields in another order.
    return has_graph && (has_version || has_opset);
}

bool is_tensor(Wire& wire, const std::vector<Field>& fields) {
    namespace proto = schema::tensor;
    bool has_type = false;
    bool has_data = false;
    bool is_empty = false;
    bool has_dims = false;
    for (const Field& field : fields) {
        const bool is_delimited = field.type == WireType::Length;
        if (field.number == proto::data_type) {
            if (field.type != WireType::Varint || field.value == 0 || field.value > highest_plausible_code)
                return false;
            has_type = true;
        } else if (field.number == proto::dims) {
            if (field.type != WireType::Varint && !is_delimited) return false;
            has_dims = true;
            is_empty |= !is_delimited && field.value == 0;
        } else if (is_among(field.number, {proto::name, proto::doc_string})) {
            if (!is_delimited || !starts_like_text(wire, field)) return false;
        } else if (is_among(field.number,
                            {proto::float_data, proto::int32_data, proto::string_data, proto::int64_data,
                             proto::raw_data, proto::double_data, proto::uint64_data, proto::external_data})) {
            has_data = true;
        } else if (!is_among(field.number, {proto::segment, proto::data_location, proto::metadata_props})) {
            return false;
        }
    }
    if (!has_type || !(has_data || is_empty)) return false;
    // Any bytes can pass for the start of a long field, so more is asked of a file that does not end with one.
    const Field& last = fields.back();
    if (fields.size() == most_sampled_fields || last.end_bytes() == wire.file().size_bytes()) return true;
    return has_dims && last.end_bytes() > wire.file().size_bytes() && fields.front().number == proto::dims &&
           std::ranges::is_sorted(fields, {}, &Field::number);
}

}  // namespace

Content content_of(const Bytes& file) {
    Wire wire(file);
    const std::vector<Field> fields = first_fields(wire, wire.whole());
    return is_model(wire, fields) ? Content::Model : is_tensor(wire, fields) ? Content::Tensor : Content::Other;
}

}  // namespace loupe::onnx
