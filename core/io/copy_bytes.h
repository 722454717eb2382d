#pragma once

#include "core/io/bytes.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe {

/// Copies all of `from` to `offset_bytes`, and advances `progress` by its size.
/// `is_onto_zeros` says that the file holds zeros there, so that long runs of them need not be written.
void copy_bytes(const Bytes& from, const FileWriter& to, std::int64_t offset_bytes, Progress& progress,
                bool is_onto_zeros = false);

}  // namespace loupe
