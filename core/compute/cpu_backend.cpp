#include "core/compute/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/compute/block_grid.h"
#include "core/compute/convert_run.h"
#include "core/compute/copy_block.h"
#include "core/compute/copy_pattern.h"
#include "core/compute/host_memory.h"
#include "core/jobs/machine.h"
#include "core/tensor/element.h"

namespace loupe {
namespace {

/// Two such buffers fit in the first-level cache.
constexpr std::int64_t scratch_bytes = 16 << 10;

/// Lets a kernel that takes packed elements work on any block that fits in `scratch_bytes`.
class Scratch {
public:
    Scratch(const VectorKernels& kernels, Extent extent, std::int64_t item_bytes)
        : kernels_(kernels), extent_(extent), item_bytes_(item_bytes) {}

    /// The block's items, packed: where they are if they are so already.
    const std::byte* read(InputPlane from) {
        if (from.is_packed(extent_, item_bytes_)) return from.data;
        copy_block(kernels_, extent_, item_bytes_, from, packed());
        return bytes_.data();
    }

    /// Has `produce` write packed items, and brings them to the block.
    template <class Produce>
    void write(OutputPlane to, const Produce& produce) {
        if (to.is_packed(extent_, item_bytes_)) return produce(to.data);
        produce(bytes_.data());
        copy_block(kernels_, extent_, item_bytes_, packed().as_input(), to);
    }

private:
    OutputPlane packed() { return {bytes_.data(), extent_.columns * item_bytes_, item_bytes_}; }

    alignas(cache_line_bytes) std::array<std::byte, scratch_bytes> bytes_;
    const VectorKernels& kernels_;
    Extent extent_;
    std::int64_t item_bytes_;
};

template <std::size_t N, class Visit>
void for_each_scratch_block(const StridedLoop<N>& loop, std::int64_t item_bytes, const Visit& visit) {
    BlockGrid<N>(loop, scratch_bytes / item_bytes, 64).for_each(item_bytes, visit);
}

bool equal_run(DType dtype, const std::byte* a, const std::byte* b, std::int64_t count) {
    return dispatch(dtype, [&]<class T>(std::type_identity<T>) {
        if (std::memcmp(a, b, count * sizeof(T)) == 0) return true;
        for (; count > 0; --count, a += sizeof(T), b += sizeof(T)) {
            if (!same_value(load_element<T>(a), load_element<T>(b))) return false;
        }
        return true;
    });
}

}  // namespace

std::shared_ptr<std::byte> CpuBackend::allocate(std::int64_t size_bytes) const {
    return allocate_host_memory(size_bytes);
}

std::int64_t CpuBackend::free_bytes() const {
    return platform::free_memory_bytes();
}

Stores CpuBackend::stores_for(std::int64_t size_bytes) const {
    return size_bytes >= streaming_bytes_ ? Stores::Streaming : Stores::Cached;
}

void CpuBackend::copy(const Shape& shape, std::int64_t item_bytes, const StridedInput& from,
                      const StridedOutput& to) const {
    if (shape.num_elements() == 0 || item_bytes == 0) return;
    StridedLoop<2> loop(shape, {&to.strides_bytes, &from.strides_bytes});
    // A short packed run, such as a pixel, moves as one item, which can uncover a transposition around it.
    if (loop.rank > 1 && loop.axes[0].strides_bytes == std::array{item_bytes, item_bytes} &&
        loop.axes[0].size * item_bytes < 4 * cache_line_bytes) {
        item_bytes *= loop.axes[0].size;
        loop.drop_innermost();
    }
    if (try_copy_by_pattern(loop, item_bytes, from.data, to.data)) return;
    const Stores stores = stores_for(loop.num_elements() * item_bytes);
    // Streamed writes need only short runs, which leaves the rest of a block for long reads.
    constexpr std::int64_t transposed_row_bytes = 4 * cache_line_bytes;
    const BlockGrid<2> grid(loop, divide_up(copy_block_bytes, item_bytes), divide_up(transposed_row_bytes, item_bytes));
    grid.for_each(item_bytes, [&](const auto& block) {
        copy_block(kernels_, block.extent, item_bytes, block.plane(1, from.data), block.plane(0, to.data), stores);
    });
}

void CpuBackend::fill(const Shape& shape, std::span<const std::byte> item, const StridedOutput& to) const {
    if (shape.num_elements() == 0 || item.empty()) return;
    const std::int64_t item_bytes = std::ssize(item);
    const StridedLoop<1> loop(shape, {&to.strides_bytes});
    const std::int64_t size_bytes = loop.num_elements() * item_bytes;
    // Some processors clear a run far larger than their cache faster than streaming stores can, and memset knows how.
    constexpr std::int64_t cleared_run_bytes = 128 << 20;
    if (size_bytes >= cleared_run_bytes && loop.rank == 1 && loop.axes[0].strides_bytes[0] == item_bytes &&
        std::count(item.begin(), item.end(), std::byte{0}) == item_bytes) {
        return parallel_for(size_bytes, cleared_run_bytes, [&](std::int64_t begin, std::int64_t end) {
            std::memset(to.data + loop.offsets_bytes[0] + begin, 0, end - begin);
        });
    }
    const Stores stores = stores_for(size_bytes);
    BlockGrid<1>(loop, divide_up(copy_block_bytes, item_bytes), 1).for_each(item_bytes, [&](const auto& block) {
        copy_block(kernels_, block.extent, item_bytes, {item.data(), 0, 0}, block.plane(0, to.data), stores);
    });
}

void CpuBackend::convert(const Shape& shape, DType from_dtype, const StridedInput& from, DType to_dtype,
                         const StridedOutput& to) const {
    if (shape.num_elements() == 0) return;
    const std::int64_t from_bytes = from_dtype.item_bytes();
    const std::int64_t to_bytes = to_dtype.item_bytes();
    if (from_dtype == to_dtype && to_dtype != DType::Bool) return copy(shape, to_bytes, from, to);
    const RunConverter convert_run(kernels_, from_dtype, to_dtype);
    const StridedLoop<2> loop(shape, {&to.strides_bytes, &from.strides_bytes});
    for_each_scratch_block(loop, std::max(from_bytes, to_bytes), [&](const auto& block) {
        const Extent extent = block.extent;
        const InputPlane input = block.plane(1, from.data);
        const OutputPlane output = block.plane(0, to.data);
        if (extent.columns >= 32 && input.column_stride_bytes == from_bytes && output.column_stride_bytes == to_bytes) {
            for (std::int64_t row = 0; row < extent.rows; ++row) {
                convert_run(input.at(row, 0), output.at(row, 0), extent.columns);
            }
            return;
        }
        Scratch values(kernels_, extent, from_bytes);
        Scratch(kernels_, extent, to_bytes).write(output, [&](std::byte* results) {
            convert_run(values.read(input), results, extent.num_elements());
        });
    });
}

void CpuBackend::swap_bytes(const Shape& shape, DType dtype, const StridedOutput& values) const {
    const std::int64_t item_bytes = dtype.item_bytes();
    if (!dtype.is_numeric()) throw_not_numeric(dtype);
    const std::int64_t word_bytes = dtype.component().item_bytes();
    if (shape.num_elements() == 0 || word_bytes == 1) return;
    const StridedLoop<1> loop(shape, {&values.strides_bytes});
    for_each_scratch_block(loop, item_bytes, [&](const auto& block) {
        const OutputPlane plane = block.plane(0, values.data);
        Scratch scratch(kernels_, block.extent, item_bytes);
        scratch.read(plane.as_input());
        scratch.write(plane, [&](std::byte* words) {
            kernels_.swap_bytes(words, block.extent.num_elements() * item_bytes / word_bytes, word_bytes);
        });
    });
}

bool CpuBackend::equal(const Shape& shape, DType dtype, const StridedInput& a, const StridedInput& b) const {
    if (shape.num_elements() == 0) return true;
    const std::int64_t item_bytes = dtype.item_bytes();
    const StridedLoop<2> loop(shape, {&a.strides_bytes, &b.strides_bytes});
    std::atomic<bool> differ = false;
    for_each_scratch_block(loop, item_bytes, [&](const auto& block) {
        if (differ.load(std::memory_order_relaxed)) return;
        Scratch left(kernels_, block.extent, item_bytes);
        Scratch right(kernels_, block.extent, item_bytes);
        if (!equal_run(dtype, left.read(block.plane(0, a.data)), right.read(block.plane(1, b.data)),
                       block.extent.num_elements())) {
            differ = true;
        }
    });
    return !differ;
}

const Backend& cpu_backend() {
    static const CpuBackend backend(supported_vector_kernels().front());
    return backend;
}

}  // namespace loupe
