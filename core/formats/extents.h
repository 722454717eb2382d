#pragma once

#include <map>
#include <vector>

#include "core/io/bytes.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe {

/// For the index of each extent that shares a byte with others, the index of one of those.
std::map<std::size_t, std::size_t> overlapping_extents(const std::vector<platform::Extent>& extents);

/// Advances `progress` by the bytes copied.
void copy_extent(const Bytes& from, platform::Extent extent, const FileWriter& to, std::int64_t offset_bytes,
                 Progress& progress);

}  // namespace loupe
