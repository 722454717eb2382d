#include "core/formats/vertex/vertex.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/exporter.h"
#include "core/formats/text.h"
#include "core/formats/vertex/index.h"
#include "core/formats/vertex/values.h"
#include "core/formats/vertex/writer.h"
#include "core/io/transaction.h"

namespace loupe::vertex {
namespace {

class VertexContainer final : public Container {
public:
    VertexContainer(InputPtr input, Encoding encoding)
        : input_(std::move(input)),
          tree_(encoding == Encoding::Json ? index_json(input_->file()) : index_protobuf(input_->file()), encoding) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        const Node& node = named(group);
        if (!node.is_group() && !group.empty()) throw missing("group", group);
        if (!node.is_group()) return found(entry_of(node));
        for (const Node& child : node.children) {
            throw_if_stopped(stop);
            if (child.kind != Node::Kind::Other) found(entry_of(child));
        }
    }

    StoredTensor open(const std::string& name) const override {
        const Node& leaf = named(name);
        if (leaf.is_group()) throw missing("tensor", name);
        if (!leaf.error.empty())
            throw Error(ErrorKind::BadFile,
                        fmt::format("{}: {}{}{}", input_->name(), name, name.empty() ? "" : ": ", leaf.error));
        const std::string_view field = leaf.content ? "tensor_val" : leaf.values.field.name;
        return {
            .storage_id = name,
            .storage = leaf_values(input_->file(), tree_.encoding(), leaf, input_->cache()),
            .layout = Layout::row_major(leaf.shape),
            .storage_text = fmt::format("{}{}{}", is_in_json() ? "JSON" : "protobuf", field.empty() ? "" : ", ", field),
            .warning = leaf.warning};
    }

    /// What a prediction holds beside its tensors.
    std::vector<Attribute> attributes(const std::string& name) const override {
        const Node& node = named(name);
        std::vector<Attribute> all;
        for (const Node& child : node.children) {
            if (child.kind == Node::Kind::Other && !node.is_indexed()) all.push_back(attribute_of(child));
        }
        return all;
    }

    std::string obstacle(const StructureEdit& edit) const override { return tree_.obstacle(edit); }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        Tree changed(tree_.root(), tree_.encoding());
        changed.apply(changes);
        write_tree(changed, input_->file().get(), transaction.rewrite(*input_->file()), progress);
    }

private:
    bool is_in_json() const { return tree_.encoding() == Encoding::Json; }

    Error missing(std::string_view what, const std::string& name) const {
        return {ErrorKind::NotFound, fmt::format("{}: there is no {} '{}'", input_->name(), what, name)};
    }

    const Node& named(const std::string& name) const {
        const Node* node = tree_.find(name);
        if (node == nullptr) throw missing("tensor", name);
        return *node;
    }

    static Entry entry_of(const Node& node) {
        if (node.is_group() || !node.error.empty())
            return {.name = node.name, .is_group = node.is_group(), .error = abbreviated(node.error, 4096)};
        return {.name = node.name,
                .dtype_name = node.dtype.name(),
                .shape = node.shape,
                .encoding = node.content ? "tensor_val" : ""};
    }

    Attribute attribute_of(const Node& member) const {
        constexpr std::int64_t longest_attribute_bytes = 1 << 20;
        const Extent span = member.span;
        const std::string json =
            input_->file()->read_text({span.offset_bytes, std::min(span.size_bytes, longest_attribute_bytes)});
        if (!is_json(json)) return {member.key, abbreviated(json, 200)};
        if (json.starts_with('"'))
            return Attribute::of_text(member.key,
                                      TensorMessage::from_json("{\"stringVal\":[" + json + "]}").string_val().at(0));
        Attribute attribute = Attribute::of_text(member.key, json);
        attribute.is_json = true;
        return attribute;
    }

    InputPtr input_;
    Tree tree_;
};

bool is_vertex(const Input& input) {
    return is_json_of_tensors(*input.file()) || is_protobuf_of_tensors(input.file());
}

std::unique_ptr<Container> open_vertex(InputPtr input) {
    const std::string name = input->name();
    const Encoding encoding = is_json_of_tensors(*input->file()) ? Encoding::Json : Encoding::Protobuf;
    try {
        return std::make_unique<VertexContainer>(std::move(input), encoding);
    } catch (const Error& error) {
        throw error.about(name);
    }
}

DType stored_in_message(const Source& values) {
    return stored_dtype(values.dtype());
}

void export_message(const Export& job) {
    const bool is_lone = job.tensors.size() == 1;
    Node root{.is_changed = true};
    if (is_lone)
        root = {.kind = Node::Kind::Leaf,
                .new_values = job.tensors.front().values,
                .is_replaced = true,
                .is_changed = true};
    Tree tree(std::move(root), job.extension == "json" ? Encoding::Json : Encoding::Protobuf);
    for (const ExportedTensor& tensor : is_lone ? std::span<const ExportedTensor>() : std::span(job.tensors))
        tree.add(tensor.name, tensor.values);
    tree.turn_numbered_structs_into_lists();
    write_tree(tree, nullptr, job.output.create(""), job.progress);
}

constexpr Exporter message_exporter{
    .extensions = "json pb", .holds_several = true, .stored_as = stored_in_message, .write = export_message};

}  // namespace
}  // namespace loupe::vertex

namespace loupe {

Format vertex_format() {
    return {"Vertex AI Tensor", "json pb", vertex::is_vertex, vertex::open_vertex, nullptr, &vertex::message_exporter};
}

}  // namespace loupe
