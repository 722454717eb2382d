#include "core/formats/onnx/python.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/formats/onnx/model.h"
#include "core/formats/onnx/schema.h"
#include "core/io/file.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe::onnx {
namespace {

enum class Message : std::uint8_t { Model, Graph, Node, Attribute, Function, Training, Sparse, Tensor };

/// A field through which Python gets from one message to another.
struct Link {
    Message from;
    std::uint32_t number;
    std::string_view name;
    bool is_repeated;
    Message to;
};
constexpr auto links = std::to_array<Link>({
    {Message::Model, schema::model::graph, "graph", false, Message::Graph},
    {Message::Model, schema::model::functions, "functions", true, Message::Function},
    {Message::Model, schema::model::training_info, "training_info", true, Message::Training},
    {Message::Training, schema::training::initialization, "initialization", false, Message::Graph},
    {Message::Training, schema::training::algorithm, "algorithm", false, Message::Graph},
    {Message::Function, schema::function::node, "node", true, Message::Node},
    {Message::Function, schema::function::attribute_proto, "attribute_proto", true, Message::Attribute},
    {Message::Graph, schema::graph::node, "node", true, Message::Node},
    {Message::Graph, schema::graph::initializer, "initializer", true, Message::Tensor},
    {Message::Graph, schema::graph::sparse_initializer, "sparse_initializer", true, Message::Sparse},
    {Message::Node, schema::node::attribute, "attribute", true, Message::Attribute},
    {Message::Attribute, schema::attribute::t, "t", false, Message::Tensor},
    {Message::Attribute, schema::attribute::tensors, "tensors", true, Message::Tensor},
    {Message::Attribute, schema::attribute::g, "g", false, Message::Graph},
    {Message::Attribute, schema::attribute::graphs, "graphs", true, Message::Graph},
    {Message::Attribute, schema::attribute::sparse_tensor, "sparse_tensor", false, Message::Sparse},
    {Message::Attribute, schema::attribute::sparse_tensors, "sparse_tensors", true, Message::Sparse},
    {Message::Sparse, schema::sparse::values, "values", false, Message::Tensor},
    {Message::Sparse, schema::sparse::indices, "indices", false, Message::Tensor},
});

/// ".graph.initializer[3]": the way from a message to one inside it.
std::string accessor(Wire& wire, Message kind, Extent message, Extent wanted) {
    std::string text;
    for (const Link& link : links) {
        if (link.from != kind) continue;
        int index = 0;
        wire.for_each(message, [&](const Field& field) {
            if (!field.is_delimited(link.number)) return;
            if (field.payload.offset_bytes <= wanted.offset_bytes && end_of(wanted) <= field.end_bytes()) {
                text = fmt::format(".{}{}{}", link.name, link.is_repeated ? fmt::format("[{}]", index) : "",
                                   accessor(wire, link.to, field.payload, wanted));
            }
            ++index;
        });
    }
    return text;
}

}  // namespace

// A name does not say where in the model a tensor is, so this looks.
PythonLoader load_in_python(const PythonRequest& request) {
    const auto file = File::open(path_from_text(request.path));
    const Model model = Model::read(*file);
    const auto item =
        std::ranges::find_if(model.items, [&](const Model::Item& one) { return one.tensor.name == request.name; });
    if (item == model.items.end()) {
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", file->name(), request.name));
    }
    Wire wire(*file);
    const auto place_of = [&](Extent message) {
        return model.is_bare_tensor ? "tensor" : "model" + accessor(wire, Message::Model, wire.whole(), message);
    };
    const auto array_of = [&](const TensorRecord& tensor) {
        const auto* raw = std::get_if<RawData>(&tensor.data);
        const bool is_external = raw != nullptr && !raw->location.empty();
        return fmt::format("onnx.numpy_helper.to_array({}{})", place_of(tensor.message),
                           is_external ? ", " + quoted_utf8(path_text(file->path().parent_path())) : "");
    };

    PythonLoader loader{{"import onnx"}};
    const std::string path = quoted_utf8(request.path);
    loader.lines = model.is_bare_tensor
                       ? fmt::format("tensor = onnx.load_tensor({}, 'protobuf')\n", path)
                       : fmt::format("model = onnx.load({}, 'protobuf', load_external_data=False)\n", path);
    const TensorRecord& tensor = item->tensor;
    const std::string dtype = quoted_utf8(request.dtype.name());
    if (const auto* parts = std::get_if<SparseData>(&tensor.data)) {
        loader.lines += fmt::format(
            "indices = {}\nx = np.zeros({}, {})\n"
            "x[tuple(indices.T) if indices.ndim == 2 else np.unravel_index(indices, x.shape)] = {}\n",
            array_of(model.items[parts->indices].tensor), request.shape.to_string(), dtype,
            array_of(model.items[parts->values].tensor));
        if (!request.is_whole()) loader.lines += "x = x" + request.index() + "\n";
    } else if (const auto* list = std::get_if<ValueList>(&tensor.data);
               list != nullptr && tensor.message.size_bytes == 0) {
        const std::string value = "onnx.helper.get_attribute_value(" + place_of(list->message) + ")";
        loader.lines += request.dtype == DType::String
                            ? fmt::format("x = np.char.decode(np.array({}, 'S'), 'utf-8'){}\n", value, request.index())
                            : fmt::format("x = np.array({}, {}){}\n", value, dtype, request.index());
    } else {
        loader.lines += "x = " + array_of(tensor) + request.index() + "\n";
    }
    return loader;
}

}  // namespace loupe::onnx
