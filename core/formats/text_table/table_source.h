#pragma once

#include <memory>

#include "core/formats/text_table/table.h"
#include "core/tensor/source.h"

namespace loupe {
class ChunkCache;
}  // namespace loupe

namespace loupe::text_table {

// These parse the rows that are read, by the chunk.
/// A matrix, or a vector of records.
SourcePtr table_values(std::shared_ptr<const Table> table, std::shared_ptr<ChunkCache> cache);
/// Null if no column labels the rows.
SourcePtr row_labels(std::shared_ptr<const Table> table, std::shared_ptr<ChunkCache> cache);

}  // namespace loupe::text_table
