#pragma once

#include <bit>
#include <span>
#include <vector>

#include "core/tensor/tensor_view.h"

namespace loupe {

/// Which words of an element are reversed between a file and memory. It is the same in both directions.
/// The default changes nothing.
class ByteSwap {
public:
    /// For a dtype of any kind whose numbers and characters all have the byte order `order`.
    static ByteSwap of(DType dtype, std::endian order);

    /// For the fields of a record: also swaps `count` neighbouring items of `item_bytes` each.
    void add(std::int64_t offset_bytes, const ByteSwap& item, std::int64_t item_bytes, std::int64_t count = 1);

    bool is_empty() const { return word_bytes_ == 0 && parts_.empty(); }

    /// In place, on any device. It was made for their dtype.
    void apply(const TensorView& values) const;

private:
    void apply_to_items(std::byte* first, std::int64_t count, std::int64_t stride_bytes) const;

    /// Of an element that is one word; 0 for one with parts.
    std::int64_t word_bytes_ = 0;
    std::vector<ByteSwap> parts_;
    // Where and how often it lies in the element that it is a part of.
    std::int64_t offset_bytes_ = 0;
    std::int64_t count_ = 1;
    std::int64_t stride_bytes_ = 0;
};

}  // namespace loupe
