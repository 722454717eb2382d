#pragma once

#include <bit>

#include "core/formats/container.h"
#include "core/formats/gguf/tensor_types.h"
#include "core/io/bytes.h"

namespace loupe::gguf {

bool can_dequantise(const TensorType& type);

/// Float32 values over `blocks`, of a type for which that holds. It sets the storage and the cell's facts.
StoredTensor open_quantised(BytesPtr blocks, const TensorType& type, std::endian order, const Shape& shape);

}  // namespace loupe::gguf
