#pragma once

#include <string>

#include "core/formats/hdf5/facts.h"
#include "core/source/blocks.h"
#include "core/source/file_source.h"

namespace loupe::hdf5 {

/// Why a dataset cannot be read, if it cannot.
std::optional<Error> read_obstacle(const DatasetInfo& info);

// The rest is for datasets without one.

/// Why new values could not be saved exactly; empty if they could.
std::string write_obstacle(const DatasetInfo& info);

/// "64×64×64 chunks, shuffle, gzip"
std::string storage_text(const DatasetInfo& info);

Scalar fill_value_of(const DatasetInfo& info);

/// Whether the dataset has chunks that we encode and decode ourselves.
bool has_own_chunks(const DatasetInfo& info);

/// The dataset's chunks, or for other storage, blocks of a handy size.
BlockGrid grid_of(const DatasetInfo& info);
/// How many elements such a block has.
std::int64_t handy_count(DType dtype);

/// What the library decodes or encodes for one block of that grid, at most.
std::int64_t work_bytes_of(const DatasetInfo& info);

/// The index of the first element.
Dims origin_of(const Region& box);

/// Of contiguous values, unless the type has more to fix than its byte order.
std::optional<FilePlacement> placement_of(const DatasetInfo& info);

// Between whole items as the file holds them and as memory does, for a type that does not need the library.
void to_memory_form(const ElementType& type, std::span<std::byte> values);
void to_file_form(const ElementType& type, std::span<std::byte> values);

}  // namespace loupe::hdf5
