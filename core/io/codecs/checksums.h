#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace loupe::codecs {

/// That of zlib and zip. `before` is the checksum of the bytes that precede these.
std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t before = 0);
/// Castagnoli's.
std::uint32_t crc32c(std::span<const std::byte> bytes);
std::uint32_t adler32(std::span<const std::byte> bytes);
/// HDF5's variant: over big-endian 16-bit words, and a sum that is a multiple of 65535 is 0 only if it is nothing.
std::uint32_t fletcher32(std::span<const std::byte> bytes);

}  // namespace loupe::codecs
