#include "core/compute/copy_block.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/tensor/shape.h"

namespace loupe {
namespace {

/// A call per row does not pay for shorter rows.
constexpr std::int64_t min_run_bytes = 64;
/// Shorter rows are mostly parts of cache lines, which cannot be streamed.
constexpr std::int64_t min_streamed_run_bytes = 4 * cache_line_bytes;

template <class Move>
void for_each_item(Extent extent, InputPlane from, OutputPlane to, Move move) {
    for (std::int64_t row = 0; row < extent.rows; ++row) {
#pragma GCC unroll 4
        for (std::int64_t column = 0; column < extent.columns; ++column) move(to.at(row, column), from.at(row, column));
    }
}

/// For items of `Bytes` up to twice that: two moves that overlap are far cheaper than a call to memcpy.
template <std::size_t Bytes>
void gather_words(Extent extent, std::size_t item_bytes, InputPlane from, OutputPlane to) {
    if (item_bytes == Bytes) {
        for_each_item(extent, from, to, [](std::byte* out, const std::byte* in) { std::memcpy(out, in, Bytes); });
    } else {
        for_each_item(extent, from, to, [rest = item_bytes - Bytes](std::byte* out, const std::byte* in) {
            std::memcpy(out, in, Bytes);
            std::memcpy(out + rest, in + rest, Bytes);
        });
    }
}

void gather(Extent extent, std::size_t item_bytes, InputPlane from, OutputPlane to) {
    if (extent.columns < 8 && extent.rows > extent.columns) {
        extent = extent.transposed();
        from = from.transposed();
        to = to.transposed();
    }
    switch (std::bit_floor(item_bytes)) {
        case 1: return gather_words<1>(extent, item_bytes, from, to);
        case 2: return gather_words<2>(extent, item_bytes, from, to);
        case 4: return gather_words<4>(extent, item_bytes, from, to);
        case 8: return gather_words<8>(extent, item_bytes, from, to);
        case 16: return gather_words<16>(extent, item_bytes, from, to);
        case 32: return gather_words<32>(extent, item_bytes, from, to);
        default:
            for_each_item(extent, from, to,
                          [=](std::byte* out, const std::byte* in) { std::memcpy(out, in, item_bytes); });
    }
}

/// For long packed rows of output from items that lie apart. Streaming them from a buffer spares reading the output.
bool gather_and_stream(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from,
                       OutputPlane to) {
    alignas(cache_line_bytes) std::array<std::byte, 2048> buffer;
    const std::int64_t most = std::int64_t{sizeof buffer} / item_bytes;
    if (!is_vector_item(item_bytes) || extent.columns < most) return false;
    // The processor fetches ahead only while the addresses keep one direction.
    if ((from.column_stride_bytes < 0) != (from.row_stride_bytes < 0)) {
        from = from.upside_down(extent);
        to = to.upside_down(extent);
    }
    for (std::int64_t row = 0; row < extent.rows; ++row) {
        // After the first run, each starts on a line of its own.
        const auto past_line =
            static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to.at(row, 0)) % cache_line_bytes);
        for (std::int64_t column = 0, count = 0; column < extent.columns; column += count) {
            count = std::min(most - (column == 0 ? past_line / item_bytes : 0), extent.columns - column);
            if (from.column_stride_bytes == -item_bytes) {
                kernels.reverse(from.at(row, column + count - 1), buffer.data(), count, item_bytes);
            } else {
                gather({1, count}, item_bytes, from.from(row, column), {buffer.data(), 0, item_bytes});
            }
            kernels.stream(buffer.data(), to.at(row, column), count * item_bytes);
        }
    }
    return true;
}

/// For packed rows of output whose input is packed, reversed or one item. Returns false for any other.
bool copy_rows(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from, OutputPlane to,
               Stores stores) {
    const std::int64_t run_bytes = extent.columns * item_bytes;
    const std::int64_t step_bytes = from.column_stride_bytes;
    if (step_bytes == item_bytes) {
        if (stores == Stores::Cached || run_bytes < min_streamed_run_bytes) {
            gather({1, extent.rows}, run_bytes, from.transposed(), to.transposed());
        } else {
            for (std::int64_t row = 0; row < extent.rows; ++row)
                kernels.stream(from.at(row, 0), to.at(row, 0), run_bytes);
        }
        return true;
    }
    if (!is_vector_item(item_bytes) || run_bytes < min_run_bytes) return false;
    if (step_bytes != 0 && step_bytes != -item_bytes) return false;
    if (step_bytes != 0 && stores == Stores::Streaming && gather_and_stream(kernels, extent, item_bytes, from, to))
        return true;
    for (std::int64_t row = 0; row < extent.rows; ++row) {
        if (step_bytes == 0) {
            kernels.fill(from.at(row, 0), to.at(row, 0), extent.columns, item_bytes, stores);
        } else {
            kernels.reverse(from.at(row, extent.columns - 1), to.at(row, 0), extent.columns, item_bytes);
        }
    }
    return true;
}

/// For an input whose rows are closer together than its columns.
void transpose(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from, OutputPlane to) {
    if (from.row_stride_bytes == item_bytes && is_vector_item(item_bytes) &&
        kernels.transpose(extent, item_bytes, from, to)) {
        return;
    }
    // A few columns at a time stay in the cache, even if their stride puts them all in one set of it.
    const std::int64_t strip = extent.rows < 8 ? extent.columns : 8;
    for (std::int64_t column = 0; column < extent.columns; column += strip) {
        gather({extent.rows, std::min(strip, extent.columns - column)}, item_bytes, from.from(0, column),
               to.from(0, column));
    }
}

/// Memory is fast only in runs, and a transposition cannot both read and write them. So it reads runs into a buffer
/// that stays in the cache, and writes runs from there. Returns false for a block that would not gain from it.
bool transpose_through_buffer(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from,
                              OutputPlane to, Stores stores) {
    struct Buffer {
        alignas(cache_line_bytes) std::array<std::byte, copy_block_bytes * 3 / 2> bytes;
    };
    const std::int64_t run_bytes = extent.columns * item_bytes;
    // An odd number of lines per row spreads a column over all sets of the cache.
    const std::int64_t row_bytes = (divide_up(run_bytes, cache_line_bytes) | 1) * cache_line_bytes;
    const bool rows_share_sets = to.row_stride_bytes % 1024 == 0;
    if (stores == Stores::Cached && !rows_share_sets) return false;
    if (extent.rows < 8 || run_bytes < min_streamed_run_bytes) return false;
    if (extent.rows * row_bytes > std::int64_t{sizeof(Buffer)}) return false;

    thread_local const auto buffer = std::make_unique_for_overwrite<Buffer>();
    const OutputPlane rows{buffer->bytes.data(), row_bytes, item_bytes};
    transpose(kernels, extent, item_bytes, from, rows);
    return copy_rows(kernels, extent, item_bytes, rows.as_input(), to, stores);
}

/// For packed rows of output whose input runs the other way. Returns false for any other.
bool copy_transposed(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from,
                     OutputPlane to, Stores stores) {
    if (from.row_stride_bytes == 0 || std::abs(from.row_stride_bytes) >= std::abs(from.column_stride_bytes))
        return false;
    if (from.row_stride_bytes < 0) {
        from = from.upside_down(extent);
        to = to.upside_down(extent);
    }
    if (!transpose_through_buffer(kernels, extent, item_bytes, from, to, stores))
        transpose(kernels, extent, item_bytes, from, to);
    return true;
}

}  // namespace

void copy_block(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes, InputPlane from, OutputPlane to,
                Stores stores) {
    const bool done = to.column_stride_bytes == item_bytes &&
                      (copy_rows(kernels, extent, item_bytes, from, to, stores) ||
                       copy_transposed(kernels, extent, item_bytes, from, to, stores) ||
                       (stores == Stores::Streaming && gather_and_stream(kernels, extent, item_bytes, from, to)));
    if (!done) gather(extent, item_bytes, from, to);
    if (stores == Stores::Streaming) kernels.finish_streaming();
}

}  // namespace loupe
