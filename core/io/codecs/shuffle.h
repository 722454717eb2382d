#pragma once

#include <cstddef>
#include <span>

namespace loupe::codecs {

/// The shuffle filter: the first byte of every item, then the second of each, and so on. Bytes after the last whole
/// item stay as they are. `to` is as long as `from`, and does not overlap it.
void shuffle(std::size_t item_bytes, std::span<const std::byte> from, std::span<std::byte> to);
void unshuffle(std::size_t item_bytes, std::span<const std::byte> from, std::span<std::byte> to);

}  // namespace loupe::codecs
