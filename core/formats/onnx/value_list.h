#pragma once

#include <optional>

#include "core/formats/onnx/wire.h"
#include "core/tensor/source.h"

namespace loupe::onnx {

/// A field that holds a tensor's elements as protobuf values. It may be packed or not, and appear several times.
struct ValueList {
    Extent message;
    std::uint32_t number = 0;
    /// Length for strings.
    WireType item_type = WireType::Varint;
};

/// How many bytes of the layout of raw_data one value stands for: an element, half a complex one, or packed ones.
std::int64_t bytes_per_value(DType dtype);

/// It reads the whole list.
std::int64_t count_values(Wire& wire, const ValueList& list);

/// It walks the list once, to count it and to note where reads can start. Throws BadFile unless it fills the shape.
SourcePtr open_value_list(const BytesPtr& file, const ValueList& list, const Shape& shape, DType dtype);

}  // namespace loupe::onnx
