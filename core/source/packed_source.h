#pragma once

#include <functional>

#include "core/io/bytes.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"
#include "core/tensor/source.h"

// Elements of 2, 4 or 6 bits as files pack them: in row-major order, low bits first, and padded only after the last.

namespace loupe {

/// The bytes that so many elements fill.
std::int64_t packed_size_bytes(std::int64_t element_count, DType dtype);

/// Throws BadFile if the file ends before the elements do, and InvalidArgument unless the dtype is a sub-byte one.
SourcePtr make_packed_source(BytesPtr file, std::int64_t offset_bytes, const Shape& shape, DType dtype);

/// `patch_row_major` for packed elements. It keeps the other bits of a byte that it changes.
void patch_packed(const FileWriter& file, std::int64_t offset_bytes, const Source& values,
                  const std::function<bool(const Region&)>& touches, Progress& progress);

/// Streams all the elements into new bytes of a file. Like `write_elements`, it advances `progress` by the bytes
/// written, which the caller has announced.
void write_packed(const FileWriter& file, std::int64_t offset_bytes, const Source& values, Progress& progress);

}  // namespace loupe
