#pragma once

#include <bit>
#include <functional>
#include <span>

#include "core/formats/json.h"
#include "core/tensor/scalar.h"

/// Between dtypes and their descriptions. One that the other side lacks throws NotImplemented.
namespace loupe::zarr {

/// Changes packed elements in place, between a file's byte order and the machine's. Null if they are the same.
using Swap = std::function<void(std::span<std::byte>)>;

Swap byte_swap_of(DType dtype, std::endian order);

struct DataType {
    DType dtype;
    Swap swap;
};

/// From NumPy's description: a type string, or a list of fields.
DataType data_type_of_descr(const Json& descr);
/// From all the metadata of an array, since only the filters tell what its objects are.
DataType data_type_of_version_2(const Json& metadata);
DType data_type_of_version_3(const Json& type);

/// In this machine's byte order.
Json describe_data_type(DType dtype, int version);
/// The dtype itself, or the one that takes its place in a store: an enum's integer, a record without gaps.
DType storable_dtype(DType dtype);

/// Null gives zeros. The swap is for a value that is given as its bytes.
Scalar fill_value_of(const Json& fill, const DataType& type);
Json describe_fill_value(const Scalar& value, int version);

}  // namespace loupe::zarr
