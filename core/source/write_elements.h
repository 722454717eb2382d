#pragma once

#include "core/io/file_writer.h"
#include "core/jobs/progress.h"
#include "core/tensor/source.h"

namespace loupe {

/// Streams the elements, as `stored` and in this machine's byte order, to their row-major places from `offset_bytes`
/// on, though not in that order. It advances `progress` by the bytes written. `device` is where the reads run.
void write_elements(const Source& source, Device device, DType stored, const FileWriter& file,
                    std::int64_t offset_bytes, Progress& progress);

}  // namespace loupe
