#pragma once

#include <zlib.h>

/// Debian has no libdeflate for MinGW. The journals need only this, and zlib has the same checksum.
#define libdeflate_crc32(earlier, data, size) crc32_z(earlier, reinterpret_cast<const Bytef*>(data), size)
