#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// What the systems make of names, and what they forbid.
namespace loupe::platform {

// A path in UTF-8, and the way back. POSIX passes any bytes through; Windows takes U+FFFD for what is not text.
std::string utf8_of(const std::filesystem::path& path);
std::filesystem::path path_of_utf8(std::string_view text);

/// Whether the system takes each part between the slashes as the plain name of a file. Windows does not if it holds a
/// backslash or a colon, ends in a dot or a space, or names a device.
bool has_plain_names(std::string_view key);

/// Whether a Mapping keeps other programs from truncating or overwriting its file.
#ifdef _WIN32
constexpr bool mapping_blocks_writers = true;
#else
constexpr bool mapping_blocks_writers = false;
#endif

}  // namespace loupe::platform
