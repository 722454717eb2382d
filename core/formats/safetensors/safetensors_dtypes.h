#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/dtype.h"

namespace loupe::safetensors {

/// The dtype that a header spells so, such as "BF16".
std::optional<DType> dtype_of(std::string_view code);
/// Empty for a dtype that the format lacks.
std::string_view code_of(DType dtype);

/// The reference writer places tensors by descending rank, which keeps each one aligned. One of an unknown dtype gets a
/// rank that suits its size.
int placement_rank(std::string_view code, std::int64_t size_bytes);

/// Why the format cannot hold such a tensor; empty if it can.
std::string why_unfit(DType dtype, const Shape& shape);
/// Of a tensor that it can hold.
std::int64_t size_bytes_of(DType dtype, const Shape& shape);

}  // namespace loupe::safetensors
