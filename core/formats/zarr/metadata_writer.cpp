#include "core/formats/zarr/hierarchy.h"

namespace loupe::zarr {
namespace {

constexpr const char* copies_key = "consolidated_metadata";

/// Calls `visit` with the relative path of each node below a group that has sound metadata.
void for_each_below(const Hierarchy& nodes, const std::string& group,
                    const std::function<void(const std::string&, const PlannedNode&)>& visit) {
    const std::string start = group.empty() ? "" : group + '/';
    for (auto next = nodes.lower_bound(start); next != nodes.end() && next->first.starts_with(start); ++next) {
        if (next->first != group && !next->second.damage) visit(next->first.substr(start.size()), next->second);
    }
}

Json inline_copies(const Json& copies) {
    return Json::of_object(
        {{"kind", Json::of_text("inline")}, {"must_understand", Json::of_bool(false)}, {"metadata", copies}});
}

Json whole_zarr_json(const PlannedNode& planned) {
    Json json = planned.node.metadata.is_null() ? Node::new_group(3).metadata : planned.node.metadata;
    json.set("attributes", planned.attributes);
    return json;
}

Json copies_of_version_3(const Hierarchy& nodes, const std::string& group) {
    Json copies = Json::of_object();
    for_each_below(nodes, group, [&](const std::string& path, const PlannedNode& planned) {
        if (planned.node.version != 3) return;
        Json json = whole_zarr_json(planned);
        // The copies are flat, so that of a group has none of its own.
        if (!planned.node.is_array) json.set(copies_key, inline_copies(Json::of_object()));
        copies.append(path, std::move(json));
    });
    return inline_copies(copies);
}

Json copies_of_version_2(const Hierarchy& nodes, const std::string& group) {
    Json copies = Json::of_object();
    const auto add = [&](const std::string& path, const PlannedNode& planned) {
        if (planned.node.version != 2) return;
        copies.append(child_key(path, planned.node.file_name()), planned.node.metadata);
        copies.append(child_key(path, ".zattrs"), planned.attributes);
    };
    add("", nodes.at(group));
    for_each_below(nodes, group, add);
    return Json::of_object({{"metadata", copies}, {"zarr_consolidated_format", Json::of_integer(1)}});
}

}  // namespace

void write_metadata(const Store& store, const Hierarchy& nodes, StoreWriter& writer) {
    for (const auto& entry : nodes) {
        const std::string& path = entry.first;
        const PlannedNode& planned = entry.second;
        if (planned.damage) continue;
        const auto write = [&](std::string_view name, const Json& json) {
            if (planned.origin) store.require_unchanged(child_key(*planned.origin, name));
            write_json_file(writer, child_key(path, name), json);
        };
        const Node& node = planned.node;
        if (node.version == 2) {
            if (planned.has_new_metadata) write(node.file_name(), node.metadata);
            if (planned.has_new_attributes) write(".zattrs", planned.attributes);
            if (planned.is_stale && planned.origin && store.contains(child_key(*planned.origin, ".zmetadata"))) {
                write(".zmetadata", copies_of_version_2(nodes, path));
            }
            continue;
        }
        const bool has_stale_copies = planned.is_stale && !node.metadata[copies_key].is_null();
        if (!planned.has_new_metadata && !planned.has_new_attributes && !has_stale_copies) continue;
        Json json = whole_zarr_json(planned);
        if (has_stale_copies) json.set(copies_key, copies_of_version_3(nodes, path));
        write(node.file_name(), json);
    }
}

}  // namespace loupe::zarr
