#pragma once

#include <optional>
#include <variant>

#include "core/formats/onnx/value_list.h"

namespace loupe::onnx {

/// Nothing for an unknown data_type.
std::optional<DType> dtype_of(std::int64_t data_type);

/// In the layout of raw_data. Throws InvalidArgument if that is more than any file holds.
std::int64_t raw_size_bytes(const Shape& shape, DType dtype);
SourcePtr open_raw(BytesPtr file, std::int64_t offset_bytes, const Shape& shape, DType dtype);

/// Bytes in the layout of raw_data.
struct RawData {
    /// Of external data; empty for the model's own file.
    std::string location;
    Extent extent;
    bool has_checksum = false;
};

/// Two other tensors of the model, by their index.
struct SparseData {
    std::size_t values = 0;
    std::size_t indices = 0;
};

struct TensorRecord {
    std::string name;
    /// The TensorProto; empty for a tensor that is not one.
    Extent message;
    std::int64_t data_type = 0;
    std::optional<DType> dtype;
    std::optional<Shape> shape;
    std::variant<RawData, ValueList, SparseData> data;
    /// Why it cannot be read. If nothing, it has a dtype and a shape.
    std::optional<Error> error;
};

/// It reads none of the values.
TensorRecord read_tensor_proto(Wire& wire, Extent message);

/// Sets the shape from a repeated field of the message, or else the error.
void read_shape(Wire& wire, Extent message, std::uint32_t dims_number, TensorRecord& tensor);

}  // namespace loupe::onnx
