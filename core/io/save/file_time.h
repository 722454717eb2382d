#pragma once

#include <cstdint>
#include <filesystem>

namespace loupe {

/// Versions of a file are told apart by size and time, and a disk's clock ticks only every few milliseconds, or every
/// two seconds. If the file at `path` has the time `old_ns`, this touches it until it has another. Returns false if
/// the disk keeps no times. A refusal is thrown as std::system_error.
bool move_time_on(const std::filesystem::path& path, std::int64_t old_ns);

}  // namespace loupe
