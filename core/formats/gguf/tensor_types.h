#pragma once

#include <optional>
#include <string_view>

#include "core/tensor/dtype.h"

namespace loupe::gguf {

/// One of ggml's ways to store a tensor.
struct TensorType {
    std::uint32_t id = 0;
    std::string_view name;
    std::int64_t block_elements = 1;
    std::int64_t block_bytes = 1;
    /// Nothing for a quantised type.
    std::optional<DType> plain;
};

// These give null if there is none.
const TensorType* tensor_type_by_id(std::uint32_t id);
const TensorType* tensor_type_for(DType dtype);

}  // namespace loupe::gguf
