#include "core/formats/zarr/hierarchy.h"

#include <algorithm>
#include <set>

#include "core/formats/zarr/array_writer.h"
#include "core/formats/zarr/attributes.h"

namespace loupe::zarr {
namespace {

PlannedNode read_planned_node(const Store& store, const std::string& path) {
    PlannedNode planned{.origin = path};
    try {
        planned.node = Node::read(store, path).value_or(Node{});
        planned.attributes = planned.node.read_attributes(store, path);
    } catch (const Error& error) {
        planned.damage = error;
    }
    return planned;
}

class HierarchyEditor {
public:
    HierarchyEditor(const Store& store, StoreWriter& writer, const std::stop_token& stop)
        : store_(store), writer_(writer), stop_(stop) {
        for (std::vector<std::string> pending{""}; !pending.empty();) {
            const std::string path = std::move(pending.back());
            pending.pop_back();
            const PlannedNode& planned = nodes_[path] = read_planned_node(store, path);
            origins_.insert(path);
            if (planned.node.is_array || (planned.damage && planned.node.metadata.is_null())) continue;
            for (std::string& folder : folders_in(store, path, stop)) {
                if (holds_nodes(store, folder)) pending.push_back(std::move(folder));
            }
        }
    }

    void apply(const StructureEdit& edit) {
        using Kind = StructureEdit::Kind;
        switch (edit.kind) {
            case Kind::Rename: rename(edit.name, edit.text); break;
            case Kind::Remove: remove(edit.name); break;
            case Kind::Add: add(edit.name, edit.values); break;
            case Kind::Replace: replace(edit.name, edit.values); break;
            case Kind::SetAttribute: set_attribute(edit.name, edit.text, *edit.values); break;
            case Kind::RemoveAttribute: attributes_to_change(edit.name).erase(edit.text); break;
        }
        mark_stale(edit.name);
    }

    Hierarchy take() { return std::move(nodes_); }

private:
    PlannedNode& find(const std::string& path) {
        const auto found = nodes_.find(path);
        if (found == nodes_.end()) throw Error(ErrorKind::NotFound, "there is no such array or group");
        return found->second;
    }

    PlannedNode& find_sound(const std::string& path) {
        PlannedNode& planned = find(path);
        if (planned.damage) throw Error(*planned.damage);
        return planned;
    }

    void mark_stale(std::string path) {
        for (; !path.empty(); path = parent_key(path)) {
            if (nodes_.contains(path)) nodes_[path].is_stale = true;
        }
        nodes_[""].is_stale = true;
    }

    /// A group and its members have one version, so a folder without metadata takes that of the first node below.
    int version_in(const std::string& group) const {
        const auto first = std::find_if(nodes_.lower_bound(group), nodes_.end(),
                                        [](const auto& entry) { return !entry.second.node.metadata.is_null(); });
        return first == nodes_.end() ? 3 : first->second.node.version;
    }

    /// Makes the groups on the way to a free path, and returns the version of the last.
    int make_way(const std::string& path) {
        if (nodes_.contains(path)) throw Error(ErrorKind::Conflict, "the name '" + path + "' is taken");
        const std::string group = parent_key(path);
        if (!nodes_.contains(group)) {
            const int version = make_way(group);
            nodes_[group] = {.node = Node::new_group(version), .has_new_metadata = true};
        }
        const PlannedNode& parent = find_sound(group);
        if (parent.node.is_array) throw Error(ErrorKind::NotImplemented, "'" + group + "' is an array, not a group");
        if (parent.origin) require_vacant(*parent.origin, last_part(path));
        return version_in(group);
    }

    /// Chunks that were left behind would show in a new array, and other files would be lost.
    void require_vacant(const std::string& group, const std::string& name) const {
        const std::string path = child_key(group, name);
        if (origins_.contains(path)) return;
        const bool is_empty = store_.list(path, [](const std::string&, bool) { return false; });
        const auto is_other = [&](const std::string& found, bool is_folder) { return is_folder || found != name; };
        if (is_empty && (!store_.contains(path) || store_.list(group, is_other))) return;
        throw Error(ErrorKind::NotImplemented, "the store has other files under the name '" + path + "'");
    }

    Hierarchy take_subtree(const std::string& path) {
        find(path);
        Hierarchy taken;
        taken.insert(nodes_.extract(path));
        for (auto next = nodes_.lower_bound(path + '/'); next != nodes_.end() && next->first.starts_with(path + '/');) {
            taken.insert(nodes_.extract(next++));
        }
        return taken;
    }

    static bool is_stored(const Hierarchy& nodes) {
        return std::ranges::any_of(nodes, [](const auto& entry) { return entry.second.origin.has_value(); });
    }

    void rename(const std::string& from, const std::string& to) {
        make_way(to);
        Hierarchy moved = take_subtree(from);
        if (is_stored(moved)) writer_.move(from, to);
        for (auto& [path, planned] : moved) nodes_[to + path.substr(from.size())] = std::move(planned);
        mark_stale(to);
    }

    void remove(const std::string& path) {
        if (is_stored(take_subtree(path))) writer_.remove(path);
    }

    void add(const std::string& path, const SourcePtr& values) {
        Node node = new_array_node(make_way(path), *values, storable_dtype(values->dtype()), stop_);
        nodes_[path] = {.node = std::move(node), .new_values = values, .has_new_metadata = true};
    }

    void replace(const std::string& path, const SourcePtr& values) {
        PlannedNode& planned = find_sound(path);
        if (!planned.node.is_array) throw Error(ErrorKind::NotImplemented, "it is a group, not an array");
        if (planned.origin && !planned.new_values) remove_chunks(path, *planned.origin, planned.node);
        Node node = new_array_node(planned.node.version, *values, storable_dtype(values->dtype()), stop_);
        // In another shape, the names would no longer be those of the axes.
        const Json& old = planned.node.metadata;
        if (old["shape"].to_string() != node.metadata["shape"].to_string()) {
            if (!planned.attributes[axis_names_key].is_null()) attributes_to_change(path).erase(axis_names_key);
        } else if (node.version == 3 && !old["dimension_names"].is_null()) {
            node.metadata.set("dimension_names", old["dimension_names"]);
        }
        planned.node = std::move(node);
        planned.new_values = values;
        planned.has_new_metadata = true;
    }

    /// Other files in the array's folder stay.
    void remove_chunks(const std::string& path, const std::string& origin, const Node& node) {
        store_.list(origin, [&](const std::string& name, bool /*is_folder*/) {
            throw_if_stopped(stop_);
            const bool is_chunk =
                name.find_first_not_of("0123456789.", name.starts_with('c') ? 1 : 0) == std::string::npos;
            // An array that was migrated to version 3 may still have its old metadata.
            if (is_chunk || (node.version == 3 && name == ".zarray")) writer_.remove(child_key(path, name));
            return true;
        });
    }

    Json& attributes_to_change(const std::string& path) {
        PlannedNode& planned = find_sound(path);
        if (planned.node.metadata.is_null()) {
            planned.node = Node::new_group(version_in(path));
            planned.has_new_metadata = true;
        }
        planned.has_new_attributes = true;
        return planned.attributes;
    }

    void set_attribute(const std::string& path, const std::string& key, const Source& values) {
        Json& attributes = attributes_to_change(path);
        Json value = json_of_values(values.read_all(stop_).view());
        // What was shown as JSON is edited as JSON.
        const bool was_json = std::ranges::count(attributes.keys, key) > 0 &&
                              attributes_of_json(Json::of_object({{"", attributes[key]}})).front().is_json;
        if (was_json && value.kind == Json::Kind::Text) {
            try {
                value = Json::parse(value.text);
            } catch (const Error&) {
                // Then it is plain text.
            }
        }
        attributes.set(key, std::move(value));
    }

    const Store& store_;
    StoreWriter& writer_;
    const std::stop_token& stop_;
    Hierarchy nodes_;
    std::set<std::string> origins_;
};

}  // namespace

Hierarchy edit_hierarchy(const Store& store, const std::vector<StructureEdit>& edits, StoreWriter& writer,
                         const std::stop_token& stop) {
    HierarchyEditor editor(store, writer, stop);
    for (const StructureEdit& edit : edits) {
        try {
            editor.apply(edit);
        } catch (const Error& error) {
            throw blamed_on(error, edit.name);
        }
    }
    return editor.take();
}

}  // namespace loupe::zarr
