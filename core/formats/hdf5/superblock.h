#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/io/file.h"

namespace loupe::hdf5 {

/// Bytes that the library is to see in place of the file's own.
struct Overlay {
    std::int64_t offset_bytes = 0;
    std::vector<std::byte> bytes;
};

/// Where the signature is: at 0, or behind a user block of 512 bytes, 1024, 2048 and so on.
std::optional<std::int64_t> find_superblock(const File& file);

/// The superblock without its "open for writing" marks, if it has any. The library refuses to read a file with them,
/// and has no option to go on.
std::optional<Overlay> unmarked_superblock(const File& file);

}  // namespace loupe::hdf5
