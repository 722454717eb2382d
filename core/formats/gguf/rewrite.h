#pragma once

#include "core/formats/changes.h"
#include "core/formats/gguf/header.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe::gguf {

/// `Container::obstacle`, for a file that is not split.
std::string structure_obstacle(const StructureEdit& edit);

/// Writes the whole file anew, with its version, byte order and alignment. What no change names keeps its bytes.
void rewrite(const Bytes& file, const Header& header, const Changes& changes, const FileWriter& output,
             Progress& progress);

}  // namespace loupe::gguf
