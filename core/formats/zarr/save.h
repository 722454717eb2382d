#pragma once

#include "core/formats/changes.h"
#include "core/formats/zarr/store/store.h"

namespace loupe::zarr {

/// Why no store of that version can hold the edit; empty if one can.
std::string edit_obstacle(const StructureEdit& edit, int version, bool is_lone_array);

/// Whether a group that holds the folder has a consolidated copy of its metadata, which a save of the folder alone
/// would leave stale.
bool is_consolidated_above(const std::filesystem::path& folder);

void save_store(const Store& store, const Changes& changes, StoreWriter& writer, Progress& progress);

}  // namespace loupe::zarr
