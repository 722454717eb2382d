#pragma once

#include "core/formats/vertex/tree.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe::vertex {

/// Streams the tree into an empty file. What has not changed is copied from `original`, which a new tree does not have.
void write_tree(const Tree& tree, const Bytes* original, const FileWriter& output, Progress& progress);

}  // namespace loupe::vertex
