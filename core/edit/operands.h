#pragma once

#include "core/tensor/source.h"

/// Sources for the right side of a step, and reading them for the cells on the left.
namespace loupe {

/// Any number of one value.
SourcePtr make_constant(const Shape& shape, const Scalar& value);

/// `input`, which is read whole at the first use and then kept.
SourcePtr make_remembered(SourcePtr input);

/// The row-major positions of a tensor of the shape `from`, as it broadcasts to the shape `to`.
Layout broadcast(const Shape& from, const Shape& to);

/// The elements at such positions, each read once.
Tensor read_broadcast(const Source& source, const Layout& positions, const std::stop_token& stop);

/// The elements at any row-major positions, of which there is at least one, in a row. Near ones are read together.
Tensor read_scattered(const Source& source, const Dims& positions, const std::stop_token& stop);

/// Copies one element between views of one dtype in host memory. Places count elements from `data()`.
void copy_element(const ConstTensorView& from, std::int64_t from_place, const TensorView& to, std::int64_t to_place);

}  // namespace loupe
