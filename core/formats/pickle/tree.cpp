#include "core/formats/pickle/tree.h"

#include <fmt/core.h>

#include "core/formats/pickle/printing.h"

namespace loupe::pickle {

Leaf Leaf::of(Array array, std::string suffix, std::string python) {
    Entry entry{.name = std::move(suffix), .dtype_name = array.dtype().name(), .shape = array.layout.shape()};
    entry.is_interpretation = entry.name.ends_with(')');
    entry.error = array.error();
    const ErrorKind error_kind = array.buffer->error_kind;
    return {std::move(entry), error_kind, std::move(array), nullptr, std::move(python)};
}

const Tree::Item& Tree::find(const std::string& name) const {
    const auto found = by_name_.find(name);
    if (found != by_name_.end()) return items_[found->second];
    throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", file_name_, name));
}

void Tree::list(const std::string& group, const std::function<void(Entry)>& found, const std::stop_token& stop) const {
    for (const std::size_t child : (group.empty() ? items_.front() : find(group)).children) {
        throw_if_stopped(stop);
        const Item& item = items_[child];
        Entry entry = item.leaf != nullptr ? item.leaf->entry : Entry{.is_group = true, .error = item.error};
        entry.name = item.name;
        found(std::move(entry));
    }
}

const Leaf& Tree::leaf(const std::string& name) const {
    const Leaf* const found = find(name).leaf;
    if (found == nullptr) {
        throw Error(ErrorKind::NotFound, fmt::format("{}: '{}' is a group, not a tensor", file_name_, name));
    }
    if (found->entry.error.empty()) return *found;
    throw Error(found->error_kind,
                fmt::format("{}: {}{}", file_name_, name.empty() ? "" : "tensor '" + name + "': ", found->entry.error));
}

StoredTensor Tree::open(const std::string& name) const {
    const Leaf& found = leaf(name);
    try {
        return found.array ? found.array->open() : found.compute();
    } catch (const Error& error) {
        throw error.about(file_name_);
    }
}

std::vector<Attribute> Tree::attributes(const std::string& name) const {
    std::vector<Attribute> result;
    const auto add_those_of = [&](const Item& item) {
        const std::size_t shown_bytes = item.values.size() < 1000 ? 2000 : 80;
        result.insert(result.end(), item.remarks.begin(), item.remarks.end());
        for (const auto& [key, value] : item.values) result.push_back(attribute_of(key, value, shown_bytes));
    };
    if (name.empty()) add_those_of(items_.front());
    if (!name.empty() || has(name)) add_those_of(find(name));
    return result;
}

std::string Tree::python_path(const std::string& name) const {
    std::string path = leaf(name).python;
    for (const Item* item = &find(name);; item = &items_[item->parent]) {
        if (!item->python) {
            throw Error(ErrorKind::NotImplemented,
                        fmt::format("{}: only the class around '{}' knows where Python keeps it", file_name_, name));
        }
        path.insert(0, *item->python);
        if (item == &items_.front()) return path;
    }
}

}  // namespace loupe::pickle
