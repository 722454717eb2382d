#include "ui/models/contents_node.h"

#include <algorithm>
#include <span>

#include "ui/common/text.h"

namespace loupe::ui {
namespace {

using Kind = ContentsNode::Kind;

/// A layer's weight and bias read better side by side than in a folder of their own.
constexpr std::size_t smallest_folder = 3;

std::unique_ptr<ContentsNode> leaf(Entry entry, std::size_t label_start) {
    auto node = std::make_unique<ContentsNode>();
    node->label = entry.name.substr(std::min(label_start, entry.name.size()));
    if (entry.is_group) {
        node->kind = Kind::Group;
        if (entry.error.empty()) node->listing = ContentsNode::Listing::NotStarted;
    } else {
        node->tensor_count = 1;
        node->element_count = entry.shape ? static_cast<double>(entry.shape->num_elements()) : 0;
    }
    node->entry = std::move(entry);
    return node;
}

/// `entries` are sorted, and agree in their first `start` characters.
ContentsNode::List fold(std::span<Entry> entries, std::size_t start, int depth_left) {
    ContentsNode::List nodes;
    while (!entries.empty()) {
        const std::string name = entries.front().name;
        const auto sharing = [&](std::size_t separator) -> std::size_t {
            if (separator == std::string::npos || separator + 1 == name.size() || depth_left == 0) return 0;
            const std::string_view prefix = std::string_view(name).substr(0, separator + 1);
            return std::ranges::find_if_not(entries,
                                            [&](const Entry& entry) { return entry.name.starts_with(prefix); }) -
                   entries.begin();
        };
        std::size_t end = name.find_first_of("./", start + 1);
        const std::size_t count = sharing(end);
        if (count < smallest_folder) {
            nodes.push_back(leaf(std::move(entries.front()), start));
            entries = entries.subspan(1);
            continue;
        }
        // A folder that would hold only one other takes both names.
        while (sharing(name.find_first_of("./", end + 1)) == count) end = name.find_first_of("./", end + 1);
        auto& folder = nodes.emplace_back(std::make_unique<ContentsNode>());
        folder->kind = Kind::Folder;
        folder->entry.name = name.substr(0, end + 1);
        folder->label = name.substr(start, end - start);
        folder->adopt(fold(entries.first(count), end + 1, depth_left - 1));
        entries = entries.subspan(count);
    }
    return nodes;
}

}  // namespace

void ContentsNode::adopt(List nodes) {
    children = std::move(nodes);
    tensor_count = 0;
    element_count = 0;
    for (int i = 0; i < std::ssize(children); ++i) {
        children[i]->parent = this;
        children[i]->row = i;
        tensor_count += children[i]->tensor_count;
        element_count += children[i]->element_count;
    }
}

void ContentsNode::for_each_below(const std::function<void(ContentsNode&)>& visit) {
    for (const auto& child : children) {
        visit(*child);
        child->for_each_below(visit);
    }
}

bool are_same_lines(const ContentsNode::List& a, const ContentsNode::List& b) {
    const auto looks = [](const ContentsNode& node) {
        return std::tie(node.kind, node.entry.name, node.entry.dtype_name, node.entry.shape, node.entry.error);
    };
    return std::ranges::equal(a, b, [&](const auto& one, const auto& other) {
        return looks(*one) == looks(*other) &&
               (one->kind != Kind::Folder || are_same_lines(one->children, other->children));
    });
}

ContentsNode::List fold_entries(std::vector<Entry> entries, std::string_view group) {
    constexpr int deepest_folder = 32;
    std::ranges::sort(entries, naturally_before, &Entry::name);
    return fold(entries, group.empty() ? 0 : group.size() + 1, deepest_folder);
}

ContentsNode::List flat_entries(std::vector<Entry> entries) {
    std::ranges::sort(entries, naturally_before, &Entry::name);
    return fold(entries, 0, 0);
}

std::string search_text(const Entry& entry) {
    const std::string shape = entry.shape ? join(entry.shape->dims(), "x") : "";
    return text_of(entry.name + " " + entry.dtype_name + " " + short_dtype_name(entry) + " " + shape)
        .toLower()
        .toStdString();
}

std::string short_dtype_name(const Entry& entry) {
    if (!entry.encoding.empty()) return entry.encoding;
    const auto dtype = dtype_of(entry);
    return dtype ? dtype->short_name() : entry.dtype_name;
}

std::optional<DType> dtype_of(const Entry& entry) {
    if (const auto plain = DType::from_name(entry.dtype_name); plain || !entry.error.empty()) return plain;
    try {
        return DType::parse(entry.dtype_name);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace loupe::ui
