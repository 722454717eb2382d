#pragma once

#include "core/formats/vertex/node.h"

namespace loupe {
class ChunkCache;
}  // namespace loupe

namespace loupe::vertex {

/// The values of a leaf without an error, as one axis. A list is parsed by the chunk, as it is read.
SourcePtr leaf_values(BytesPtr file, Encoding encoding, const Node& leaf, std::shared_ptr<ChunkCache> cache);

/// The start of a protobuf field that has a length.
std::string field_start(std::uint32_t number, std::int64_t size_bytes);

}  // namespace loupe::vertex
