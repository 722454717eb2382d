#pragma once

#include "core/formats/hdf5/library/driver.h"

/// Asking a dataset's chunk index, as Session describes. Every call needs a Turn.
namespace loupe::hdf5 {

std::optional<ChunkPlace> locate_chunk(Driver& driver, hid_t dataset, const Dims& origin);

std::optional<std::int64_t> count_chunks(hid_t dataset);
std::vector<Dims> list_chunks(hid_t dataset, std::int64_t first, std::int64_t count);

}  // namespace loupe::hdf5
