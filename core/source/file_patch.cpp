#include "core/source/file_patch.h"

#include <algorithm>

#include "core/source/blocks.h"

namespace loupe {

void patch_row_major(const FileWriter& file, const FilePlacement& placement, const Source& values,
                     const std::function<bool(const Region&)>& touches, Progress& progress) {
    constexpr std::int64_t block_budget_bytes = 256 << 10;
    const DType dtype = values.dtype();
    const Layout positions = Layout::row_major(values.shape());
    const BlockGrid grid =
        BlockGrid::contiguous(values.shape(), std::max<std::int64_t>(block_budget_bytes / dtype.item_bytes(), 1));
    const std::vector<std::int64_t> changed = grid.find(touches, progress.stop());
    const std::int64_t block_bytes = grid.block_shape().num_elements() * dtype.item_bytes();
    progress.expect(std::ssize(changed) * block_bytes);

    const ByteSwap swap = placement.swap_for(dtype);
    Tensor buffer = Tensor::uninitialized(grid.block_shape(), dtype);
    for (const std::int64_t number : changed) {
        const Region region = grid[number];
        const TensorView block(buffer.view().data(), region.shape(), dtype);
        values.read(region, block, progress.stop());
        swap.apply(block);
        file.write(placement.offset_bytes + positions.slice(region).offset() * dtype.item_bytes(),
                   {block.data(), static_cast<std::size_t>(block.byte_size())});
        progress.advance(block_bytes);
    }
}

}  // namespace loupe
