#pragma once

#include <filesystem>
#include <string_view>

#include "core/jobs/progress.h"

namespace loupe::remote {

/// Fetches a whole file. The target is replaced only once all of it is there.
void download(std::string_view url, const std::filesystem::path& target, Progress& progress);

}  // namespace loupe::remote
