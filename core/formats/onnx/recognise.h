#pragma once

#include "core/io/bytes.h"

namespace loupe::onnx {

enum class Content : std::uint8_t { Other, Model, Tensor };

/// There is no signature, so the first fields must all fit the schema. A file that ends too early still counts.
Content content_of(const Bytes& file);

}  // namespace loupe::onnx
