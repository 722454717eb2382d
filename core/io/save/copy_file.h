#pragma once

#include "core/io/file.h"
#include "core/jobs/progress.h"

namespace loupe {

/// Fills the empty file `copy` at `path` with `original`'s bytes, by the cheapest means, and keeps its holes. It checks
/// the free space first, and advances `progress` by the size. Throws Conflict if the original is written to meanwhile.
/// Its own errors are about `name`; a refusal is thrown as std::system_error.
void copy_content(const File& original, const platform::Handle& copy, const std::filesystem::path& path,
                  std::string_view name, Progress& progress);

}  // namespace loupe
