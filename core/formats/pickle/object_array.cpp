#include "core/formats/pickle/object_array.h"

#include "core/formats/pickle/numpy_dtype.h"

namespace loupe::pickle {
namespace {

/// Finds the dtype for a number of values, one at a time.
class CommonType {
public:
    /// Returns whether there may still be one.
    bool add(Value value) {
        const std::optional<DType> own = own_dtype(value);
        if (!own) return false;
        constexpr std::int64_t exact_in_float64 = std::int64_t{1} << 53;
        has_long_integer_ |= *own == DType::Int64 && (scalar_of(value).value().to<std::int64_t>() > exact_in_float64 ||
                                                      scalar_of(value).value().to<std::int64_t>() < -exact_in_float64);
        const auto is_plain = [](DType dtype) { return dtype == DType::Int64 || dtype == DType::Float64; };
        if (dtype_ && dtype_ != own) {
            if (!is_plain(*dtype_) || !is_plain(*own)) return false;
            dtype_ = DType::Float64;
        } else {
            dtype_ = own;
        }
        return dtype_ != DType::Float64 || !has_long_integer_;
    }

    std::optional<DType> dtype() const { return dtype_; }

private:
    std::optional<DType> dtype_;
    bool has_long_integer_ = false;
};

}  // namespace

std::optional<DType> own_dtype(Value value) {
    if (value.is_text()) return DType::String;
    const std::optional<Scalar> scalar = scalar_of(value);
    if (!scalar) return std::nullopt;
    return scalar->dtype().kind() == DType::Kind::Text ? DType::String : scalar->dtype();
}

std::optional<DType> common_dtype(Value list) {
    const bool is_ragged = list[0].is_sequence();
    // Shared items could otherwise make far more than the pickle holds.
    std::int64_t room = 4096 + 16 * list.graph().opcode_count();
    std::int64_t room_bytes = (1 << 20) + 1024 * list.size() + list.graph().bytes()->size_bytes();
    CommonType common;
    for (std::int64_t index = 0; index < list.size(); ++index) {
        const Value item = list[index];
        if (item.is_sequence() != is_ragged || (!is_ragged && !common.add(item))) return std::nullopt;
        if ((room -= item.size()) < 0 || (room_bytes -= item.spelled_bytes()) < 0) return std::nullopt;
        for (std::int64_t inner = 0; is_ragged && inner < item.size(); ++inner) {
            if (!common.add(item[inner]) || !common.dtype().value().is_numeric()) return std::nullopt;
        }
    }
    return common.dtype() && is_ragged ? DType::ragged(*common.dtype()) : common.dtype();
}

Tensor tensor_of_items(Value list, const Shape& shape, DType dtype) {
    Tensor tensor = Tensor::zeros(shape, dtype);
    const TensorView flat = tensor.view().reshape({list.size()});
    for (std::int64_t index = 0; index < list.size(); ++index) {
        const Value item = list[index];
        if (!item.is_sequence()) {
            flat.select(0, index).fill(item.is_text() ? Scalar::from_text(item.text(INT64_MAX))
                                                      : scalar_of(item).value());
            continue;
        }
        std::vector<Scalar> numbers;
        for (std::int64_t inner = 0; inner < item.size(); ++inner) numbers.push_back(scalar_of(item[inner]).value());
        flat.select(0, index).fill(Scalar::from_items(dtype, numbers));
    }
    return tensor;
}

}  // namespace loupe::pickle
