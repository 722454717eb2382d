#include "core/formats/onnx/facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/formats/onnx/schema.h"
#include "core/formats/onnx/tensor_proto.h"
#include "core/formats/text.h"

namespace loupe::onnx {
namespace {

constexpr std::size_t most_attributes = 10'000;
constexpr std::size_t longest_remark_bytes = 2000;

struct NamedField {
    std::string_view name;
    std::uint32_t number;
};
constexpr auto model_texts = std::to_array<NamedField>({{"producer_name", schema::model::producer_name},
                                                        {"producer_version", schema::model::producer_version},
                                                        {"domain", schema::model::domain},
                                                        {"doc_string", schema::model::doc_string}});
constexpr auto model_integers = std::to_array<NamedField>(
    {{"ir_version", schema::model::ir_version}, {"model_version", schema::model::model_version}});

/// The payload of the last such field; empty if there is none.
Extent part_of(Wire& wire, Extent message, std::uint32_t number) {
    Extent part{message.offset_bytes, 0};
    wire.for_each(message, [&](const Field& field) {
        if (field.is_delimited(number)) part = field.payload;
    });
    return part;
}

Attribute metadata_attribute(Wire& wire, Extent pair) {
    return Attribute::of_text(wire.name_in(pair, schema::pair::key),
                              wire.bytes(part_of(wire, pair, schema::pair::value)));
}

void add_to_list(std::string& list, const std::function<std::string()>& item) {
    if (list.size() <= longest_remark_bytes) list += (list.empty() ? "" : ", ") + item();
}

/// "pixels float32[batch, 3, 224, 224]", from a ValueInfoProto.
std::string value_text(Wire& wire, Extent value) {
    constexpr std::uint32_t tensor_type = 1, elem_type = 1, shape = 2, dim = 1, dim_value = 1, dim_param = 2;
    std::string text = wire.name_in(value, schema::pair::key);
    wire.for_each(part_of(wire, part_of(wire, value, schema::pair::value), tensor_type), [&](const Field& field) {
        if (text.size() > longest_remark_bytes) return;
        if (field.is_integer(elem_type) && dtype_of(field.integer())) text += " " + dtype_of(field.integer())->name();
        if (!field.is_delimited(shape)) return;
        std::string sizes;
        wire.for_each(field.payload, [&](const Field& axis) {
            if (!axis.is_delimited(dim)) return;
            std::string size = "?";
            wire.for_each(axis.payload, [&](const Field& given) {
                if (given.is_integer(dim_value)) size = std::to_string(given.integer());
                if (given.is_delimited(dim_param)) size = wire.name(given);
            });
            add_to_list(sizes, [&] { return size; });
        });
        text += "[" + sizes + "]";
    });
    return text;
}

std::string opset_text(Wire& wire, Extent opset) {
    const std::string domain = wire.name_in(opset, schema::pair::key);
    std::int64_t version = 0;
    wire.for_each(opset, [&](const Field& field) {
        if (field.is_integer(schema::pair::value)) version = field.integer();
    });
    return fmt::format("{} {}", domain.empty() ? "ai.onnx" : domain, version);
}

void add_remark(std::vector<Attribute>& all, std::string name, const std::string& text) {
    if (!text.empty()) all.push_back({std::move(name), abbreviated(text, longest_remark_bytes)});
}

void add_graph_remarks(Wire& wire, Extent graph, std::vector<Attribute>& all) {
    std::int64_t nodes = 0;
    std::string inputs;
    std::string outputs;
    wire.for_each(graph, [&](const Field& field) {
        const auto described = [&] { return value_text(wire, field.payload); };
        if (field.is_delimited(schema::graph::node)) ++nodes;
        if (field.is_delimited(schema::graph::input)) add_to_list(inputs, described);
        if (field.is_delimited(schema::graph::output)) add_to_list(outputs, described);
    });
    add_remark(all, "graph", wire.name_in(graph, schema::graph::name));
    add_remark(all, "nodes", std::to_string(nodes));
    add_remark(all, "inputs", inputs);
    add_remark(all, "outputs", outputs);
}

/// The key by which `model_attributes` gives a field that holds text.
std::optional<std::string> text_key_of(Wire& wire, const Field& field) {
    if (field.is_delimited(schema::model::metadata_props)) return wire.name_in(field.payload, schema::pair::key);
    const auto own = std::ranges::find(model_texts, field.number, &NamedField::number);
    if (own == model_texts.end() || field.type != WireType::Length) return std::nullopt;
    return std::string(own->name);
}

/// Nothing for a key that is removed.
std::string text_field(const std::string& key, const SourcePtr& values) {
    if (!values) return "";
    const Scalar value = values->read_all().view().at({});
    const bool is_text = value.dtype().kind() == DType::Kind::Text || value.dtype().kind() == DType::Kind::Bytes;
    const std::string text = is_text ? value.text() : value.to_string();
    std::string field;
    if (const auto own = std::ranges::find(model_texts, key, &NamedField::name); own != model_texts.end()) {
        append_delimited(field, own->number, text);
        return field;
    }
    std::string pair;
    append_delimited(pair, schema::pair::key, key);
    append_delimited(pair, schema::pair::value, text);
    append_delimited(field, schema::model::metadata_props, pair);
    return field;
}

}  // namespace

std::vector<Attribute> model_attributes(const Bytes& file) {
    Wire wire(file);
    std::vector<Attribute> all;
    std::string opsets;
    wire.for_each(wire.whole(), [&](const Field& field) {
        if (all.size() >= most_attributes) return;
        for (const NamedField& own : model_integers) {
            if (!field.is_integer(own.number)) continue;
            all.push_back(Attribute::of_values(std::string(own.name),
                                               Tensor::from_data_and_shape(std::vector{field.integer()}, Shape{})));
        }
        for (const NamedField& own : model_texts) {
            if (!field.is_delimited(own.number) || field.payload.size_bytes == 0) continue;
            all.push_back(Attribute::of_text(std::string(own.name), wire.bytes(field.payload)));
        }
        if (field.is_delimited(schema::model::metadata_props)) all.push_back(metadata_attribute(wire, field.payload));
        if (field.is_delimited(schema::model::opset_import)) {
            add_to_list(opsets, [&] { return opset_text(wire, field.payload); });
        }
    });
    add_remark(all, "opset_import", opsets);
    add_graph_remarks(wire, part_of(wire, wire.whole(), schema::model::graph), all);
    return all;
}

std::vector<Attribute> tensor_attributes(const Bytes& file, Extent message) {
    Wire wire(file);
    std::vector<Attribute> all;
    wire.for_each(message, [&](const Field& field) {
        if (all.size() >= most_attributes || field.payload.size_bytes == 0) return;
        if (field.is_delimited(schema::tensor::metadata_props)) all.push_back(metadata_attribute(wire, field.payload));
        if (field.is_delimited(schema::tensor::doc_string)) {
            all.push_back(Attribute::of_text("doc_string", wire.bytes(field.payload)));
        }
    });
    return all;
}

std::string model_obstacle(const StructureEdit& edit) {
    using Kind = StructureEdit::Kind;
    if (edit.kind != Kind::SetAttribute && edit.kind != Kind::RemoveAttribute) {
        return "an ONNX graph relies on the names, shapes and dtypes of its tensors; export to another format first";
    }
    if (!edit.name.empty()) return "only the metadata of the model can be changed, not that of a tensor";
    if (std::ranges::find(model_integers, edit.text, &NamedField::name) != model_integers.end()) {
        return "the model's " + edit.text + " cannot be changed";
    }
    return edit.values && edit.values->ndim() > 0 ? "ONNX metadata holds text, not arrays" : "";
}

void splice_model_attributes(const Bytes& file, const std::vector<StructureEdit>& edits, std::vector<Splice>& splices) {
    if (edits.empty()) return;
    std::map<std::string, std::string> fields;
    for (const StructureEdit& edit : edits) {
        const bool is_set = edit.kind == StructureEdit::Kind::SetAttribute;
        fields[edit.text] = text_field(edit.text, is_set ? edit.values : nullptr);
    }
    Wire wire(file);
    wire.for_each(wire.whole(), [&](const Field& field) {
        const std::optional<std::string> key = text_key_of(wire, field);
        if (!key || !fields.contains(*key)) return;
        splices.push_back(Splice::of_bytes(field.whole(), std::exchange(fields[*key], "")));
    });
    for (auto& [key, field] : fields) {
        if (!field.empty()) splices.push_back(Splice::of_bytes({file.size_bytes(), 0}, std::move(field)));
    }
}

}  // namespace loupe::onnx
