#pragma once

#include <cstring>
#include <optional>
#include <span>

#include "core/source/chunk_pieces.h"
#include "core/tensor/backend.h"
#include "core/tensor/tensor.h"

namespace loupe {

/// The part of a read's destination that belongs to each piece.
class PieceDestination {
public:
    PieceDestination(const ChunkPieces& pieces, const TensorView& view)
        : pieces_(pieces), view_(view), item_bytes_(view.dtype().item_bytes()) {
        if (!view.device().is_cpu()) throw_invalid("chunks are read into host memory, not " + view.device().name());
    }

    void fill(std::int64_t piece, std::span<const std::byte> item) const {
        const Place place = place_of(piece, nullptr);
        if (place.count == 1) {
            std::memcpy(place.data, item.data(), item.size());
        } else {
            cpu_backend().fill(shape_of(piece), item, {place.data, strided(view_).strides_bytes});
        }
    }

    void copy(std::int64_t piece, const std::byte* chunk, const Dims& chunk_strides) const {
        const Place place = place_of(piece, &chunk_strides);
        const std::byte* from = chunk + place.position_in_chunk * item_bytes_;
        if (place.count == 1) {
            std::memcpy(place.data, from, static_cast<std::size_t>(item_bytes_));
            return;
        }
        const Shape shape = shape_of(piece);
        StridedInput input{from, chunk_strides};
        for (int axis = 0; axis < shape.ndim(); ++axis) {
            input.strides_bytes[axis] *= shape[axis] > 1 ? pieces_.region()[axis].step * item_bytes_ : 0;
        }
        cpu_backend().copy(shape, item_bytes_, input, {place.data, strided(view_).strides_bytes});
    }

    /// For a dtype with handles. `chunk` is empty if it was never written.
    void copy_handles(std::int64_t piece, const std::optional<ConstTensorView>& chunk, const Scalar& fill_value) const {
        Region from = pieces_.region();
        Region to = from;
        pieces_.for_each_span(piece, [&](int axis, const ChunkPieces::Span& span) {
            from[axis] = {span.start_in_chunk, span.count, from[axis].step};
            to[axis] = {span.start_in_region, span.count, 1};
        });
        chunk ? chunk->slice(from).copy_to(view_.slice(to)) : view_.slice(to).fill(fill_value);
    }

    /// How many pieces are worth a thread.
    std::int64_t grain() const { return divide_up(copy_grain_bytes, view_.byte_size() / pieces_.size()); }

private:
    /// The least copying that is worth another thread.
    static constexpr std::int64_t copy_grain_bytes = 256 << 10;

    /// Needs no allocation, since a sampled read has thousands of pieces of one element.
    struct Place {
        std::byte* data;
        std::int64_t count = 1;
        std::int64_t position_in_chunk = 0;
    };

    Place place_of(std::int64_t piece, const Dims* chunk_strides) const {
        Place place{view_.data()};
        pieces_.for_each_span(piece, [&](int axis, const ChunkPieces::Span& span) {
            place.data += span.start_in_region * view_.strides()[axis] * item_bytes_;
            place.count *= span.count;
            if (chunk_strides != nullptr) place.position_in_chunk += span.start_in_chunk * (*chunk_strides)[axis];
        });
        return place;
    }

    Shape shape_of(std::int64_t piece) const {
        Dims dims(static_cast<std::size_t>(view_.rank()));
        pieces_.for_each_span(piece, [&](int axis, const ChunkPieces::Span& span) { dims[axis] = span.count; });
        return {std::move(dims)};
    }

    const ChunkPieces& pieces_;
    const TensorView& view_;
    std::int64_t item_bytes_;
};

}  // namespace loupe
