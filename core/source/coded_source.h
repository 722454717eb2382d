#pragma once

#include <functional>
#include <vector>

#include "core/io/bytes.h"
#include "core/tensor/source.h"

namespace loupe {

/// A way to hold a fixed number of neighbouring elements in a fixed number of bytes.
struct BlockCoding {
    std::int64_t block_elements = 1;
    std::int64_t block_bytes = 1;
    /// Neither address is aligned, and it may change the blocks. Safe from several threads.
    std::function<void(std::byte* blocks, std::int64_t block_count, std::byte* elements)> decode;
};

/// Row-major elements that a file holds in such blocks. It keeps no values, and decodes little beyond what is asked.
class CodedSource final : public Source {
public:
    /// `blocks` holds just them. The last block may lack the bytes that no element needs.
    CodedSource(BytesPtr blocks, BlockCoding coding, const Shape& shape, DType dtype);

    const Shape& shape() const override { return layout_.shape(); }
    DType dtype() const override { return dtype_; }

private:
    struct Scratch {
        std::vector<std::byte> blocks;
        std::vector<std::byte> elements;
    };

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;
    void read_piece(const Layout& positions, const TensorView& destination, Scratch& scratch) const;

    BytesPtr blocks_;
    BlockCoding coding_;
    Layout layout_;
    DType dtype_;
};

}  // namespace loupe
