#pragma once

#include <optional>

#include "core/formats/pickle/graph.h"
#include "core/tensor/tensor.h"

/// Lists of plain Python values as tensors.
namespace loupe::pickle {

/// Of text or of a number.
std::optional<DType> own_dtype(Value value);

/// A dtype that holds every item of a list exactly, if they are all text, all numbers, or all lists of numbers.
std::optional<DType> common_dtype(Value list);

/// `dtype` is the common one, and `shape` has as many elements as the list.
Tensor tensor_of_items(Value list, const Shape& shape, DType dtype);

}  // namespace loupe::pickle
