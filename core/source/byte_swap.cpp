#include "core/source/byte_swap.h"

#include <algorithm>

#include "core/tensor/backend.h"
#include "core/tensor/tensor.h"

namespace loupe {

ByteSwap ByteSwap::of(DType dtype, std::endian order) {
    ByteSwap swap;
    if (order == std::endian::native || dtype.is_variable()) return swap;
    const auto add_all = [&](DType item) {
        swap.add(0, of(item, order), item.item_bytes(), dtype.item_bytes() / item.item_bytes());
    };
    switch (dtype.kind()) {
        case DType::Kind::Record:
            for (const DType::Field& field : dtype.fields()) {
                swap.add(field.offset_bytes, of(field.dtype, order), field.dtype.item_bytes());
            }
            break;
        case DType::Kind::SubArray: add_all(dtype.element()); break;
        case DType::Kind::Complex: add_all(dtype.component()); break;
        case DType::Kind::Text: add_all(DType::UInt32); break;
        default:
            if (dtype.underlying().is_numeric() && dtype.item_bytes() > 1) swap.word_bytes_ = dtype.item_bytes();
    }
    return swap;
}

void ByteSwap::add(std::int64_t offset_bytes, const ByteSwap& item, std::int64_t item_bytes, std::int64_t count) {
    if (item.is_empty()) return;
    ByteSwap& part = parts_.emplace_back(item);
    part.offset_bytes_ = offset_bytes;
    part.count_ = count;
    part.stride_bytes_ = item_bytes;
}

void ByteSwap::apply(const TensorView& values) const {
    if (is_empty() || values.empty()) return;
    if (const DType number = values.dtype().underlying(); number.is_numeric()) {
        values.device().backend().swap_bytes(values.shape(), number, strided(values));
    } else if (values.device().is_cpu() && values.is_contiguous()) {
        apply_to_items(values.data(), values.size(), values.dtype().item_bytes());
    } else {
        Tensor packed = values.to_cpu();
        apply(packed.view());
        packed.view().copy_to(values);
    }
}

void ByteSwap::apply_to_items(std::byte* first, std::int64_t count, std::int64_t stride_bytes) const {
    for (std::int64_t i = 0; i < count; ++i) {
        std::byte* const item = first + i * stride_bytes;
        std::reverse(item, item + word_bytes_);
        for (const ByteSwap& part : parts_) {
            part.apply_to_items(item + part.offset_bytes_, part.count_, part.stride_bytes_);
        }
    }
}

}  // namespace loupe
