#include "core/source/write_elements.h"

#include <algorithm>
#include <deque>
#include <future>
#include <vector>

#include "core/jobs/priority.h"
#include "core/source/blocks.h"
#include "core/tensor/backend.h"

namespace loupe {
namespace {

constexpr std::int64_t smallest_block_bytes = std::int64_t{4} << 20;
constexpr std::int64_t largest_block_bytes = std::int64_t{64} << 20;
/// Shorter writes spend their time in system calls.
constexpr std::int64_t long_write_bytes = std::int64_t{1} << 20;

/// The smallest blocks that hold whole chunks of the source, and also land in the file in long runs.
BlockGrid blocks_for(const Source& source, DType stored) {
    const std::int64_t widening = divide_up(stored.item_bytes(), source.dtype().item_bytes());
    const std::int64_t chunk_elements = source.chunk_shape().num_elements();
    for (std::int64_t budget_bytes = smallest_block_bytes;; budget_bytes *= 2) {
        BlockGrid grid = BlockGrid::aligned_to_chunks(source, budget_bytes / widening);
        if (grid.count() <= 1 || budget_bytes >= largest_block_bytes) return grid;
        const bool has_long_runs = run_length(source.shape(), grid[0]) * stored.item_bytes() >= long_write_bytes;
        if (has_long_runs && chunk_elements <= budget_bytes / stored.item_bytes()) return grid;
    }
}

/// A few buffers that the blocks of a grid use in turn, in the host memory that `device` copies to fastest.
class BlockBuffers {
public:
    BlockBuffers(const BlockGrid& grid, DType dtype, std::int64_t count, Device device) : grid_(grid), dtype_(dtype) {
        buffers_.resize(static_cast<std::size_t>(std::min(count, grid.count())));
        for (auto& buffer : buffers_) {
            buffer = device.backend().allocate_staging(grid.block_shape().num_elements() * dtype.item_bytes());
        }
    }

    TensorView operator[](std::int64_t number) const {
        return {buffers_[static_cast<std::size_t>(number) % buffers_.size()].get(), grid_[number].shape(), dtype_};
    }

private:
    const BlockGrid& grid_;
    DType dtype_;
    std::vector<std::shared_ptr<std::byte>> buffers_;
};

}  // namespace

// One block is written while the next is read. A GPU reads two at a time, so that it packs one while the other
// crosses the bus.
void write_elements(const Source& source, Device device, DType stored, const FileWriter& file,
                    std::int64_t offset_bytes, Progress& progress) {
    const BlockGrid grid = blocks_for(source, stored);
    const std::int64_t item_bytes = stored.item_bytes();
    const auto write_block = [&](const Region& region, const std::byte* data) {
        for_each_run(source.shape(), region, [&](std::int64_t position, std::int64_t count) {
            file.write(offset_bytes + position * item_bytes, {data, static_cast<std::size_t>(count * item_bytes)});
            data += count * item_bytes;
            progress.advance(count * item_bytes);
        });
    };

    const std::int64_t reads_at_once = device.is_cpu() ? 1 : 2;
    const bool widens = stored != source.dtype();
    const BlockBuffers blocks(grid, stored, reads_at_once + 1, widens ? Device::cpu() : device);
    const bool has_handles = source.dtype().has_handles();
    const BlockBuffers narrow_blocks(grid, source.dtype(), widens && !has_handles ? reads_at_once : 0, device);
    const auto read_block = [&, priority = current_priority()](std::int64_t number) {
        const PriorityScope scope(priority);
        // Only a Tensor can own what handles point to.
        if (has_handles) return source.read(grid[number], progress.stop()).view().copy_to(blocks[number]);
        source.read(grid[number], widens ? narrow_blocks[number] : blocks[number], progress.stop());
        if (widens) narrow_blocks[number].copy_to(blocks[number]);
    };

    // Declared last, so that a failure waits for them before the buffers go.
    std::deque<std::future<void>> reading;
    std::future<void> writing;
    for (std::int64_t number = 0, started = 0; number < grid.count(); ++number) {
        for (; started < std::min(number + reads_at_once, grid.count()); ++started) {
            reading.push_back(
                std::async(device.is_cpu() ? std::launch::deferred : std::launch::async, read_block, started));
        }
        reading.front().get();
        reading.pop_front();
        if (writing.valid()) writing.get();
        // Nothing overlaps the last write, and a file may have 100,000 small tensors.
        writing = std::async(number + 1 < grid.count() ? std::launch::async : std::launch::deferred, write_block,
                             grid[number], blocks[number].data());
    }
    if (writing.valid()) writing.get();
}

}  // namespace loupe
