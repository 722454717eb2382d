#pragma once

#include "core/formats/changes.h"
#include "core/formats/hdf5/dependents.h"
#include "core/formats/hdf5/patch.h"

namespace loupe::hdf5 {

/// As Container::obstacle.
std::string structure_obstacle(const StructureEdit& edit);

/// By how much the edit advances the progress.
std::int64_t bytes_to_write(const StructureEdit& edit);

/// For an edit without an obstacle. Errors name no file.
void apply_structure_edit(const StructureEdit& edit, Patcher& patcher, Dependents& dependents);

}  // namespace loupe::hdf5
