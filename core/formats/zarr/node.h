#pragma once

#include <optional>

#include "core/formats/json.h"
#include "core/formats/zarr/store/store.h"

namespace loupe::zarr {

/// An array or a group. Its path is the key of its folder.
struct Node {
    /// 2 or 3.
    int version = 3;
    bool is_array = false;
    /// Null for a folder without metadata, which counts as a group.
    Json metadata;

    /// Nothing if the folder has no metadata.
    static std::optional<Node> read(const Store& store, const std::string& path);
    static Node new_group(int version);

    std::string_view file_name() const { return version == 3 ? "zarr.json" : is_array ? ".zarray" : ".zgroup"; }
    /// An Object.
    Json read_attributes(const Store& store, const std::string& path) const;
};

/// Whether a file of this name makes its folder a node.
bool is_node_file(std::string_view name);
/// Whether it is that or another file of metadata.
bool is_metadata_file(std::string_view name);

/// Whether it names something inside a store, and nothing outside.
bool is_key(std::string_view key);
/// Why no array or group can be given this path; empty if one can.
std::string why_bad_path(std::string_view path);

/// Nothing if the key is missing.
std::optional<Json> read_json(const Store& store, const std::string& key);
void write_json_file(StoreWriter& writer, const std::string& key, const Json& json);

/// Whether a folder is a node, or has one a few levels below. It looks at a bounded number of names.
bool holds_nodes(const Store& store, const std::string& folder);
/// The paths of the folders directly in a group, sorted.
std::vector<std::string> folders_in(const Store& store, const std::string& group, const std::stop_token& stop);

/// "subject: cause", where an empty subject is left out. A shape or a dtype that cannot be is the file's fault.
Error blamed_on(const Error& error, const std::string& subject);

}  // namespace loupe::zarr
