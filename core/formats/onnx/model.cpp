#include "core/formats/onnx/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/formats/onnx/recognise.h"
#include "core/formats/onnx/schema.h"
#include "core/formats/text.h"

namespace loupe::onnx {
namespace {

constexpr std::size_t most_items = 1'000'000;
constexpr int deepest_subgraph = 32;
constexpr std::size_t longest_label_bytes = 200;
constexpr std::string_view initializer_role = "initializer";
constexpr std::string_view sparse_part_role = "part of a sparse tensor";

/// The attributes in which a Constant node holds plain values.
struct PlainConstant {
    std::string_view name;
    std::uint32_t number;
    WireType item_type;
    DType dtype;
    bool is_list;
};
constexpr auto plain_constants = std::to_array<PlainConstant>({
    {"value_float", schema::attribute::f, WireType::Fixed32, DType::Float32, false},
    {"value_int", schema::attribute::i, WireType::Varint, DType::Int64, false},
    {"value_string", schema::attribute::s, WireType::Length, DType::String, false},
    {"value_floats", schema::attribute::floats, WireType::Fixed32, DType::Float32, true},
    {"value_ints", schema::attribute::ints, WireType::Varint, DType::Int64, true},
    {"value_strings", schema::attribute::strings, WireType::Length, DType::String, true},
});

class ModelWalk {
public:
    ModelWalk(Wire& wire, Model& model) : wire_(wire), model_(model) {}

    void walk_model() {
        wire_.for_each(wire_.whole(), [&](const Field& field) {
            if (field.is_delimited(schema::model::graph)) walk_graph(field.payload);
            if (field.is_delimited(schema::model::functions)) walk_function(field.payload);
            if (field.is_delimited(schema::model::training_info)) walk_training(field.payload);
        });
    }

private:
    void within(const std::string& label, const std::function<void()>& walk) {
        if (++depth_ > deepest_subgraph) {
            wire_.refuse(fmt::format("subgraphs are nested over the limit of {} levels", deepest_subgraph));
        }
        const std::size_t outer = scope_;
        const std::size_t items_before = model_.items.size();
        scope_ = model_.scopes.size();
        model_.scopes.push_back({outer, abbreviated(label, longest_label_bytes)});
        walk();
        if (model_.items.size() == items_before) model_.scopes.pop_back();
        scope_ = outer;
        --depth_;
    }

    void walk_training(Extent training) {
        wire_.for_each(training, [&](const Field& field) {
            const auto walk = [&] { walk_graph(field.payload); };
            if (field.is_delimited(schema::training::initialization)) within("training_info/initialization", walk);
            if (field.is_delimited(schema::training::algorithm)) within("training_info/algorithm", walk);
        });
    }

    void walk_function(Extent function) {
        const std::string name = abbreviated(wire_.name_in(function, schema::function::name), longest_label_bytes);
        within(name, [&] {
            wire_.for_each(function, [&](const Field& field) {
                if (field.is_delimited(schema::function::node)) walk_node(field.payload);
                if (field.is_delimited(schema::function::attribute_proto)) walk_attribute(field.payload, name, {});
            });
        });
    }

    void walk_graph(Extent graph) {
        wire_.for_each(graph, [&](const Field& field) {
            if (field.is_delimited(schema::graph::node)) walk_node(field.payload);
            if (field.is_delimited(schema::graph::initializer)) add_dense(field.payload, "", initializer_role);
            if (field.is_delimited(schema::graph::sparse_initializer)) add_sparse(field.payload, "", initializer_role);
        });
    }

    void walk_node(Extent node) {
        std::optional<std::string> label;
        std::optional<std::string> constant_name;
        wire_.for_each(node, [&](const Field& field) {
            if (!field.is_delimited(schema::node::attribute)) return;
            if (!label) {
                const std::string output = wire_.name_in(node, schema::node::output);
                const std::string name = wire_.name_in(node, schema::node::name);
                label = abbreviated(name.empty() ? output : name, longest_label_bytes);
                if (wire_.name_in(node, schema::node::op_type) == "Constant") constant_name = output;
            }
            // A node has one value. Any further one must not cost another copy of a long name.
            const std::size_t items_before = model_.items.size();
            walk_attribute(field.payload, *label, constant_name);
            if (model_.items.size() > items_before) constant_name.reset();
        });
    }

    void walk_attribute(Extent attribute, const std::string& owner, std::optional<std::string> constant_name) {
        namespace proto = schema::attribute;
        const std::string own_name = wire_.name_in(attribute, proto::name);
        const std::string label = owner + "/" + abbreviated(own_name, longest_label_bytes);
        const std::string_view role = constant_name ? "constant" : "attribute";
        bool is_reference = false;
        int listed = 0;
        const auto next_label = [&] { return fmt::format("{}/{}", label, listed++); };
        const auto only_name = [&] { return std::exchange(constant_name, std::nullopt).value_or(label); };
        wire_.for_each(attribute, [&](const Field& field) {
            const auto walk = [&] { walk_graph(field.payload); };
            is_reference |= field.is_delimited(proto::ref_attr_name);
            if (field.is_delimited(proto::t)) add_dense(field.payload, only_name(), role);
            if (field.is_delimited(proto::tensors)) add_dense(field.payload, next_label(), role);
            if (field.is_delimited(proto::sparse_tensor)) add_sparse(field.payload, only_name(), role);
            if (field.is_delimited(proto::sparse_tensors)) add_sparse(field.payload, next_label(), role);
            if (field.is_delimited(proto::g)) within(label, walk);
            if (field.is_delimited(proto::graphs)) within(next_label(), walk);
        });
        const auto plain = std::ranges::find(plain_constants, own_name, &PlainConstant::name);
        if (constant_name && plain != plain_constants.end() && !is_reference) {
            const ValueList list{attribute, plain->number, plain->item_type};
            const Shape shape = plain->is_list ? Shape{count_values(wire_, list)} : Shape{};
            add({.name = *constant_name, .dtype = plain->dtype, .shape = shape, .data = list}, role);
        }
    }

    /// Without a name, it keeps its own.
    std::size_t add_dense(Extent message, const std::string& name, std::string_view role) {
        TensorRecord tensor = read_tensor_proto(wire_, message);
        if (!name.empty()) tensor.name = name;
        return add(std::move(tensor), role);
    }

    void add_sparse(Extent message, const std::string& name, std::string_view role) {
        Extent values{message.offset_bytes, 0};
        Extent indices = values;
        wire_.for_each(message, [&](const Field& field) {
            if (field.is_delimited(schema::sparse::values)) values = field.payload;
            if (field.is_delimited(schema::sparse::indices)) indices = field.payload;
        });
        const std::size_t whole = add({}, role);
        const SparseData parts{add_dense(values, "", sparse_part_role), add_dense(indices, "", sparse_part_role)};
        const TensorRecord& stored = model_.items[parts.values].tensor;
        TensorRecord& tensor = model_.items[whole].tensor;
        tensor = {.name = name.empty() ? stored.name : name,
                  .data_type = stored.data_type,
                  .dtype = stored.dtype,
                  .data = parts,
                  .error = stored.error ? stored.error : model_.items[parts.indices].tensor.error};
        read_shape(wire_, message, schema::sparse::dims, tensor);
    }

    std::size_t add(TensorRecord tensor, std::string_view role) {
        if (model_.items.size() == most_items) {
            wire_.refuse(fmt::format("the model is over the limit of {} tensors", most_items));
        }
        model_.items.push_back({std::move(tensor), scope_, role});
        return model_.items.size() - 1;
    }

    Wire& wire_;
    Model& model_;
    std::size_t scope_ = 0;
    int depth_ = 0;
};

/// The main graph keeps its names. One that a subgraph shares gets the subgraph's path in front.
void make_names_unique(Model& model) {
    std::unordered_map<std::string, int> uses;
    for (const Model::Item& item : model.items) uses[item.tensor.name] += item.role == sparse_part_role ? 0 : 1;
    std::unordered_map<std::string, int> taken;
    const auto claim = [&](const std::string& wanted) {
        std::string name = wanted;
        while (!taken.try_emplace(name, 1).second) name = fmt::format("{} #{}", wanted, ++taken[wanted]);
        return name;
    };
    const auto turn_of = [](const Model::Item& item) {
        return item.scope > 0 ? 2 : item.role == initializer_role ? 0 : 1;
    };
    for (int turn = 0; turn < 3; ++turn) {
        for (Model::Item& item : model.items) {
            if (turn_of(item) != turn || item.role == sparse_part_role) continue;
            const std::string own = item.tensor.name.empty() ? "unnamed" : item.tensor.name;
            const bool needs_path = item.scope > 0 && uses[item.tensor.name] > 1;
            item.tensor.name = claim(needs_path ? model.path_of(item.scope) + "/" + own : own);
        }
    }
    for (const Model::Item& item : model.items) {
        if (const auto* parts = std::get_if<SparseData>(&item.tensor.data)) {
            model.items[parts->values].tensor.name = claim(item.tensor.name + "/values");
            model.items[parts->indices].tensor.name = claim(item.tensor.name + "/indices");
        }
    }
}

}  // namespace

Model Model::read(const Bytes& file) {
    Wire wire(file);
    Model model{.is_bare_tensor = content_of(file) == Content::Tensor};
    if (model.is_bare_tensor) {
        model.items.push_back({read_tensor_proto(wire, wire.whole())});
        return model;
    }
    ModelWalk(wire, model).walk_model();
    make_names_unique(model);
    return model;
}

std::string Model::path_of(std::size_t scope) const {
    std::string path;
    for (; scope > 0; scope = scopes[scope].parent) path = scopes[scope].label + (path.empty() ? "" : "/") + path;
    return abbreviated(path, 4 * longest_label_bytes);
}

}  // namespace loupe::onnx
