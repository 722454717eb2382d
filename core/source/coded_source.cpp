#include "core/source/coded_source.h"

#include <algorithm>

#include "core/compute/parallel.h"
#include "core/source/blocks.h"

namespace loupe {
namespace {

/// What is decoded at a time stays in the processor's cache.
constexpr std::int64_t most_decoded_elements = 64 << 10;
/// Decoding this many unwanted elements costs about as much as another system call.
constexpr std::int64_t longest_decoded_gap = 4096;

/// Cuts ascending positions into pieces, each of which is best decoded from its first element to its last.
BlockGrid decoded_pieces(const Layout& positions) {
    Dims piece(positions.dims().size(), 1);
    std::int64_t length = 1;
    for (int axis = positions.ndim(); axis-- > 0;) {
        const std::int64_t size = positions.shape()[axis];
        const std::int64_t stride = positions.strides()[axis];
        if (size == 1) continue;
        if (stride - length > longest_decoded_gap) break;
        piece[axis] = std::min(size, (most_decoded_elements - length) / stride + 1);
        length += (piece[axis] - 1) * stride;
        if (piece[axis] < size) break;
    }
    return {positions.shape(), piece};
}

}  // namespace

CodedSource::CodedSource(BytesPtr blocks, BlockCoding coding, const Shape& shape, DType dtype)
    : blocks_(std::move(blocks)), coding_(std::move(coding)), layout_(Layout::row_major(shape)), dtype_(dtype) {}

void CodedSource::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    const Layout positions = layout_.slice(region);
    const BlockGrid pieces = decoded_pieces(positions);
    const std::int64_t piece_cost = std::max(pieces.block_shape().num_elements(), longest_decoded_gap);
    parallel_for(pieces.count(), 8 * most_decoded_elements / piece_cost, [&](std::int64_t begin, std::int64_t end) {
        Scratch scratch;
        for (std::int64_t number = begin; number < end; ++number) {
            throw_if_stopped(stop);
            const Region piece = pieces[number];
            read_piece(positions.slice(piece), destination.slice(piece), scratch);
        }
    });
}

void CodedSource::read_piece(const Layout& positions, const TensorView& destination, Scratch& scratch) const {
    const std::int64_t first_block = positions.offset() / coding_.block_elements;
    const std::int64_t block_count = positions.highest_position() / coding_.block_elements + 1 - first_block;
    const std::int64_t offset_bytes = first_block * coding_.block_bytes;
    const std::int64_t size_bytes = block_count * coding_.block_bytes;
    scratch.blocks.resize(static_cast<std::size_t>(size_bytes));
    const std::int64_t stored_bytes = std::min(size_bytes, blocks_->size_bytes() - offset_bytes);
    blocks_->read(offset_bytes, std::span(scratch.blocks).first(static_cast<std::size_t>(stored_bytes)));

    const std::int64_t element_count = block_count * coding_.block_elements;
    if (element_count == destination.size() && destination.is_contiguous()) {
        return coding_.decode(scratch.blocks.data(), block_count, destination.data());
    }
    scratch.elements.resize(static_cast<std::size_t>(element_count * dtype_.item_bytes()));
    coding_.decode(scratch.blocks.data(), block_count, scratch.elements.data());
    const Layout wanted(positions.shape(), positions.strides(), positions.offset() % coding_.block_elements);
    ConstTensorView(scratch.elements.data(), wanted, dtype_).copy_to(destination);
}

}  // namespace loupe
