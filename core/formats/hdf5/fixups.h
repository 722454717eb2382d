#pragma once

#include <span>

#include "core/formats/hdf5/facts.h"

namespace loupe::hdf5 {

/// Turns whole items as the file holds them into what memory holds.
void fix_for_memory(std::span<const Fixup> fixups, std::int64_t item_bytes, std::span<std::byte> items);
/// The way back. Throws InvalidArgument for text that would not read as it is.
void fix_for_file(std::span<const Fixup> fixups, std::int64_t item_bytes, std::span<std::byte> items);

}  // namespace loupe::hdf5
