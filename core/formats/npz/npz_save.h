#pragma once

#include "core/formats/exporter.h"
#include "core/formats/npz/npz_members.h"
#include "core/io/file.h"

namespace loupe {

/// As Container::obstacle.
std::string npz_obstacle(const StructureEdit& edit);

void save_npz(const File& file, const NpzMembers& members, const Changes& changes, Transaction& transaction,
              Progress& progress);

/// As `np.savez` does, without compression.
void export_npz(const Export& job);

}  // namespace loupe
