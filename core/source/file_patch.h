#pragma once

#include <functional>

#include "core/io/file_writer.h"
#include "core/jobs/progress.h"
#include "core/source/file_source.h"

namespace loupe {

/// Brings row-major elements in a file up to date with `values`, rewriting only the blocks for which `touches` holds.
/// `touches` is as in BlockGrid::find.
void patch_row_major(const FileWriter& file, const FilePlacement& placement, const Source& values,
                     const std::function<bool(const Region&)>& touches, Progress& progress);

}  // namespace loupe
