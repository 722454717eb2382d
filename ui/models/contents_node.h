#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/container.h"

namespace loupe::ui {

/// One line of the contents tree.
struct ContentsNode {
    /// A Group is one in the file, and is listed when it is opened. A Folder gathers names that start alike.
    enum class Kind { File, Group, Folder, Tensor };
    enum class Listing { NotStarted, Running, Done };
    using List = std::vector<std::unique_ptr<ContentsNode>>;

    ContentsNode() = default;
    ContentsNode(const ContentsNode&) = delete;
    ContentsNode& operator=(const ContentsNode&) = delete;

    Kind kind = Kind::Tensor;
    Entry entry;
    std::string label;
    /// Of all that is listed below, and of itself.
    std::int64_t tensor_count = 0;
    double element_count = 0;

    Listing listing = Listing::Done;
    ContentsNode* parent = nullptr;
    int row = 0;
    List children;

    /// Takes `nodes` as its children.
    void adopt(List nodes);
    /// Calls `visit` on every line below it.
    void for_each_below(const std::function<void(ContentsNode&)>& visit);
};

/// Whether they look the same, down to the groups, whose contents are listed apart.
bool are_same_lines(const ContentsNode::List& a, const ContentsNode::List& b);

/// The lines for the entries of `group`, in natural order, with dotted names folded into folders.
ContentsNode::List fold_entries(std::vector<Entry> entries, std::string_view group);

/// One line for each tensor, under its full name, in natural order.
ContentsNode::List flat_entries(std::vector<Entry> entries);

/// What a filter searches: the name, dtype and shape, in lower case.
std::string search_text(const Entry& entry);

/// Nothing for one that cannot be read.
std::optional<DType> dtype_of(const Entry& entry);

/// The dtype as the tree shows it.
std::string short_dtype_name(const Entry& entry);

}  // namespace loupe::ui
