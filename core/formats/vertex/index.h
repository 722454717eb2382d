#pragma once

#include "core/formats/vertex/node.h"

namespace loupe::vertex {

// Recognition reads the start of JSON, and the outer fields of protobuf.
bool is_json_of_tensors(const Bytes& file);
bool is_protobuf_of_tensors(const BytesPtr& file);

// One pass that finds the tensors, and keeps none of their values. A tensor that breaks the schema gets an error of its
// own. These throw BadFile if the encoding itself is damaged.
Node index_json(const BytesPtr& file);
Node index_protobuf(const BytesPtr& file);

}  // namespace loupe::vertex
