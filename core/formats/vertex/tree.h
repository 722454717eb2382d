#pragma once

#include <map>

#include "core/formats/changes.h"
#include "core/formats/vertex/node.h"

namespace loupe::vertex {

/// The nodes of a file, or of one to be written, by their names.
class Tree {
public:
    Tree(Node root, Encoding encoding);
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;

    const Node& root() const { return root_; }
    Encoding encoding() const { return encoding_; }
    /// The top one is "". Null if there is none.
    const Node* find(const std::string& name) const;

    /// As in Container.
    std::string obstacle(const StructureEdit& edit) const;
    /// The items of a list keep their names until the file is read again.
    void apply(const Changes& changes);
    void add(const std::string& name, SourcePtr values);
    /// Makes a list of each struct whose keys count from 0.
    void turn_numbered_structs_into_lists();

private:
    void index(Node& node, Node* parent);
    Node& existing(const std::string& name);
    Node take_out(const std::string& name);
    void put(const std::string& name, Node node);
    std::string obstacle_to_name(const std::string& name) const;

    Node root_;
    Encoding encoding_;
    struct Place {
        Node* node;
        Node* parent;
    };
    std::map<std::string, Place> places_;
    std::int64_t name_bytes_ = 0;
};

/// The dtype that a message holds these values as. Throws NotImplemented if there is none.
DType stored_dtype(DType dtype);

}  // namespace loupe::vertex
