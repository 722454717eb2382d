#include "core/formats/vertex/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/text.h"

namespace loupe::vertex {
namespace {

using EditKind = StructureEdit::Kind;

/// The rest of a longer name stays in one key.
constexpr int most_made_levels = 32;
constexpr std::int64_t most_name_bytes = 64 << 20;

bool mark_changed(Node& node) {
    for (Node& child : node.children) node.is_changed |= mark_changed(child);
    return node.is_changed;
}

void number_structs(Node& node) {
    std::int64_t index = 0;
    bool is_numbered = node.kind == Node::Kind::Struct && !node.children.empty();
    for (Node& child : node.children) {
        is_numbered &= child.key == std::to_string(index++);
        number_structs(child);
    }
    if (is_numbered) node.kind = Node::Kind::List;
}

}  // namespace

Tree::Tree(Node root, Encoding encoding) : root_(std::move(root)), encoding_(encoding) {
    index(root_, nullptr);
}

void Tree::index(Node& node, Node* parent) {
    if (node.kind == Node::Kind::Other) return;
    const std::string wanted =
        parent == nullptr ? "" : parent->name + (parent == &root_ ? "" : "/") + (node.key.empty() ? "\"\"" : node.key);
    name_bytes_ += std::ssize(wanted);
    if (name_bytes_ > most_name_bytes)
        throw Error(ErrorKind::BadFile, fmt::format("the names take more than {} MiB", most_name_bytes >> 20));
    // A key may hold a slash, and so take the name of another's item.
    node.name = wanted;
    while (!places_.try_emplace(node.name, Place{&node, parent}).second)
        node.name += fmt::format(" ({})", places_.size());
    for (Node& child : node.children) index(child, &node);
}

const Node* Tree::find(const std::string& name) const {
    const auto place = places_.find(name);
    return place == places_.end() ? nullptr : place->second.node;
}

Node& Tree::existing(const std::string& name) {
    const auto place = places_.find(name);
    if (place == places_.end()) throw Error(ErrorKind::NotFound, "there is no tensor '" + name + "'");
    return *place->second.node;
}

std::string Tree::obstacle_to_name(const std::string& name) const {
    if (std::ssize(name) > longest_key_bytes || !is_utf8(name)) return "the name is too long, or not UTF-8";
    const Node* parent = &root_;
    std::size_t start = 0;
    for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != name.npos;) {
        if (const Node* group = find(name.substr(0, slash)); group != nullptr && group->is_group()) {
            parent = group;
            start = slash + 1;
        }
    }
    const std::string key = name.substr(start, name.find('/', start) - start);
    if (parent->is_indexed() && key.find_first_not_of("0123456789") != key.npos)
        return fmt::format("the items of a list have numbers, not names; the next one is {}", parent->children.size());
    if (parent->kind == Node::Kind::Object && encoding_ == Encoding::Protobuf && key != "parameters")
        return "a prediction holds only its list of tensors and 'parameters'";
    return "";
}

std::string Tree::obstacle(const StructureEdit& edit) const {
    if (edit.kind == EditKind::SetAttribute || edit.kind == EditKind::RemoveAttribute)
        return "a Vertex AI Tensor has no attributes";
    try {
        if (edit.values && stored_dtype(edit.values->dtype()) != edit.values->dtype())
            return "a Vertex AI Tensor cannot hold " + edit.values->dtype().name() + "; convert it first";
    } catch (const Error& error) {
        return error.what();
    }
    if (edit.kind == EditKind::Replace) return "";
    if (root_.kind == Node::Kind::Leaf)
        return "the file is one tensor, without a name; export it into a struct to give it one";
    const Node* node = edit.kind == EditKind::Add ? nullptr : find(edit.name);
    if (node != nullptr && node != &root_ && (node->kind == Node::Kind::Array || node->kind == Node::Kind::Object))
        return "that is a part of the prediction, and no tensor, list or struct";
    return edit.kind == EditKind::Remove ? "" : obstacle_to_name(edit.kind == EditKind::Add ? edit.name : edit.text);
}

void Tree::apply(const Changes& changes) {
    for (const StorageChange& change : changes.values) {
        Node& leaf = existing(change.tensor_name);
        leaf.new_values = change.values;
        leaf.is_changed = true;
    }
    for (const StructureEdit& edit : changes.structure) {
        if (edit.kind == EditKind::Add) add(edit.name, edit.values);
        if (edit.kind == EditKind::Remove) take_out(edit.name);
        if (edit.kind == EditKind::Rename) put(edit.text, take_out(edit.name));
        if (edit.kind != EditKind::Replace) continue;
        Node& leaf = existing(edit.name);
        leaf.new_values = edit.values;
        leaf.is_replaced = leaf.is_changed = true;
    }
    mark_changed(root_);
}

void Tree::add(const std::string& name, SourcePtr values) {
    put(name, {.kind = Node::Kind::Leaf, .new_values = std::move(values), .is_replaced = true, .is_changed = true});
}

void Tree::turn_numbered_structs_into_lists() {
    number_structs(root_);
}

Node Tree::take_out(const std::string& name) {
    Node& node = existing(name);
    Node* const parent = places_.at(name).parent;
    if (parent == nullptr) throw_invalid("the top of the file can be neither renamed nor removed");
    for (std::vector<const Node*> left{&node}; !left.empty();) {
        const Node* const gone = left.back();
        left.pop_back();
        if (gone->kind != Node::Kind::Other) places_.erase(gone->name);
        for (const Node& child : gone->children) left.push_back(&child);
    }
    const auto place = std::ranges::find_if(parent->children, [&](const Node& child) { return &child == &node; });
    Node taken = std::move(*place);
    parent->children.erase(place);
    parent->is_changed = true;
    return taken;
}

void Tree::put(const std::string& name, Node node) {
    Node* parent = &root_;
    std::size_t start = 0;
    const auto append = [&](Node child, std::size_t end) -> Node& {
        child.key = name.substr(start, end - start);
        child.lead = {};
        // Where the parent is a prediction, this is its parameters.
        child.field_number = root_.children.empty() ? 0 : root_.children.front().field_number + 1;
        parent->is_changed = true;
        Node& placed = parent->children.emplace_back(std::move(child));
        index(placed, parent);
        return placed;
    };
    int made_count = 0;
    for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != name.npos;) {
        const auto place = places_.find(name.substr(0, slash));
        const bool is_there = place != places_.end();
        if (is_there ? !place->second.node->is_group() : slash == start || ++made_count > most_made_levels) continue;
        parent = is_there ? place->second.node : &append({.is_changed = true}, slash);
        start = slash + 1;
    }
    append(std::move(node), name.size());
}

DType stored_dtype(DType dtype) {
    const DType plain = dtype.kind() == DType::Kind::Enum ? dtype.underlying() : dtype;
    if (plain.kind() == DType::Kind::Bytes || plain.kind() == DType::Kind::Raw) return DType::Blob;
    return TensorMessage::from_tensor(Tensor::zeros({0}, plain).view()).to_tensor().dtype();
}

}  // namespace loupe::vertex
