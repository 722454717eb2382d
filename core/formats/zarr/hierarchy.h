#pragma once

#include <map>

#include "core/formats/changes.h"
#include "core/formats/zarr/node.h"

namespace loupe::zarr {

/// A node as a save leaves it.
struct PlannedNode {
    Node node;
    Json attributes = Json::of_object();
    /// Its path in the store; nothing for a new one.
    std::optional<std::string> origin;
    /// Why its metadata cannot be read. Such a one can only be renamed or removed.
    std::optional<Error> damage;
    /// Of an array that is added or replaced.
    SourcePtr new_values;
    bool has_new_metadata = false;
    bool has_new_attributes = false;
    /// Whether it or any node below has changed.
    bool is_stale = false;
};

/// By path.
using Hierarchy = std::map<std::string, PlannedNode>;

/// Reads all the metadata of a store, and applies the edits to it. Only their moves and removals reach the writer.
Hierarchy edit_hierarchy(const Store& store, const std::vector<StructureEdit>& edits, StoreWriter& writer,
                         const std::stop_token& stop);

/// Writes the metadata that has changed, and refreshes the consolidated copies of it.
void write_metadata(const Store& store, const Hierarchy& nodes, StoreWriter& writer);

}  // namespace loupe::zarr
