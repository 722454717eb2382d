#pragma once

#include <span>

#include "core/formats/hdf5/facts.h"
#include "core/tensor/tensor.h"

namespace loupe::hdf5 {

// Values pass to and from the library packed, in row-major order. What has no handles is its bytes in memory.
// A string or a ragged list is its length, as a Packer writes numbers, and its contents. A record is its fields.

/// `values` is contiguous, and in host memory.
Buffer packed(const ConstTensorView& values);
/// `values` is a Tensor's if it has handles. Throws BadFile unless the bytes fill it exactly.
void unpack(std::span<const std::byte> bytes, const TensorView& values);
Tensor unpacked(std::span<const std::byte> bytes, const Shape& shape, DType dtype);

/// The dtype itself if HDF5 can hold it so that h5py reads it, or else one that holds all its values.
DType storable_as(DType dtype);
Tensor converted(const ConstTensorView& values, DType dtype);

}  // namespace loupe::hdf5
