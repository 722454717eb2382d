#include "core/formats/hdf5/patch.h"

#include <algorithm>
#include <numeric>

#include "core/compute/parallel.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/filters.h"
#include "core/formats/text.h"
#include "core/io/replacement.h"
#include "core/source/file_patch.h"
#include "core/tensor/backend.h"

namespace loupe::hdf5 {
namespace {

/// What is encoded in parallel between two rounds of writing.
constexpr std::int64_t batch_bytes = 32 << 20;
constexpr std::int64_t most_chunks_per_batch = 256;

std::int64_t bytes_of(const Shape& shape, DType dtype) {
    return checked_multiply(shape.num_elements(), dtype.item_bytes());
}

/// The values of `box` as the dataset stores them, at the start of a block in the shape `frame`.
std::vector<std::byte> stored_values(const DatasetInfo& info, const Source& values, const Region& box,
                                     const Shape& frame, const std::stop_token& stop) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(bytes_of(frame, values.dtype())));
    const TensorView block(bytes.data(), frame, values.dtype());
    // What sticks out over the edge comes to light if the dataset grows.
    if (box.shape() != frame) cpu_backend().fill(frame, info.fill_value.bytes(), strided(block));
    values.read(box, block.slice(Region::all(box.shape())), stop);
    swap_if_foreign(info.type, bytes);
    return bytes;
}

/// A fill of a sparse dataset can ask for terabytes. That is refused here, rather than once the disk has run full.
std::vector<std::int64_t> changed_blocks(const DatasetInfo& info, const BlockGrid& grid, const StorageChange& change,
                                         const std::filesystem::path& clone, const std::stop_token& stop) {
    const auto room = disk_room(clone);
    if (!room || !has_own_chunks(info) || !info.filters.empty()) return grid.find(change.touches, stop);
    // All of the file may be chunks that are rewritten in place.
    const std::int64_t room_bytes = room->most_bytes + static_cast<std::int64_t>(std::filesystem::file_size(clone));
    const std::int64_t most = room_bytes / bytes_of(info.chunk_shape, change.values->dtype());
    std::vector<std::int64_t> blocks = grid.find(change.touches, stop, most + 1);
    if (std::ssize(blocks) <= most) return blocks;
    throw Error(ErrorKind::Io, "cannot write: the disk is too full: the edited chunks need more than the " +
                                   size_text(static_cast<double>(room->free_bytes)) + " that are free");
}

}  // namespace

Patcher::Patcher(std::shared_ptr<Session> original, std::filesystem::path clone, Progress& progress)
    : original_(std::move(original)), clone_(std::move(clone)), progress_(progress) {}

void Patcher::apply(const std::string& name, const DatasetInfo& info, const StorageChange& change) {
    const Source& values = *change.values;
    if (values.shape() != info.shape || values.dtype() != info.type.dtype) {
        throw_invalid("values of " + values.to_string() + " do not fit it");
    }
    if (info.storage == Storage::Contiguous) {
        const FilePlacement placement{info.offset_bytes, info.type.byte_order};
        return patch_row_major(DirectWriter(clone_), placement, values, change.touches, progress_);
    }

    const BlockGrid grid = grid_of(info);
    std::vector<std::int64_t> blocks = changed_blocks(info, grid, change, clone_, progress_.stop());
    if (blocks.empty()) return;
    if (info.storage == Storage::NeverWritten) {
        // The library does not always clear the space that it finds for the dataset.
        blocks.resize(static_cast<std::size_t>(grid.count()));
        std::iota(blocks.begin(), blocks.end(), 0);
    }
    progress_.expect(checked_multiply(std::ssize(blocks), bytes_of(grid.block_shape(), values.dtype())));
    if (has_own_chunks(info)) {
        write_chunks(name, info, values, blocks);
    } else {
        write_boxes(name, info, values, blocks);
    }
}

void Patcher::finish() {
    if (output_) output_->finish();
}

void Patcher::write_chunks(const std::string& name, const DatasetInfo& info, const Source& values,
                           std::span<const std::int64_t> chunks) {
    const OpenDataset before(original_, name);
    const OpenDataset after(output(), name);
    const BlockGrid grid = grid_of(info);
    const std::int64_t chunk_bytes = bytes_of(info.chunk_shape, values.dtype());
    const auto batch_size =
        static_cast<std::size_t>(std::clamp<std::int64_t>(batch_bytes / chunk_bytes, 1, most_chunks_per_batch));
    for (std::size_t first = 0; first < chunks.size(); first += batch_size) {
        const auto batch = chunks.subspan(first, std::min(batch_size, chunks.size() - first));
        std::vector<Dims> origins;
        for (const std::int64_t chunk : batch) origins.push_back(origin_of(grid[chunk]));
        // A chunk skips the filters that it skipped before: if its size stays, the library keeps the old mask.
        const auto places = original_->locate_chunks(before.id(), origins);
        const auto skipped = [&](std::size_t i) { return places[i].value_or(ChunkPlace{}).skipped_filters; };

        std::vector<std::vector<std::byte>> encoded(batch.size());
        parallel_for(std::ssize(batch), 1, [&](std::int64_t begin, std::int64_t end) {
            for (auto i = static_cast<std::size_t>(begin); std::cmp_less(i, end); ++i) {
                auto plain = stored_values(info, values, grid[batch[i]], info.chunk_shape, progress_.stop());
                encoded[i] = encode_chunk(info.filters, skipped(i), std::move(plain));
            }
        });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            output_->write_chunk(after.id(), origins[i], skipped(i), encoded[i]);
            progress_.advance(chunk_bytes);
        }
    }
}

void Patcher::write_boxes(const std::string& name, const DatasetInfo& info, const Source& values,
                          std::span<const std::int64_t> blocks) {
    const OpenDataset after(output(), name);
    const BlockGrid grid = grid_of(info);
    for (const std::int64_t block : blocks) {
        const Region box = grid[block];
        const std::vector<std::byte> bytes = stored_values(info, values, box, box.shape(), progress_.stop());
        output_->write_box(after.id(), box, bytes);
        // Only reading back proves that the library's filters kept every value.
        if (!info.filters.empty()) {
            std::vector<std::byte> kept(bytes.size());
            output_->read_box(after.id(), box, box.shape(), kept);
            if (kept != bytes) {
                throw Error(ErrorKind::NotImplemented, "its compression would change values in " + box.to_string());
            }
        }
        progress_.advance(bytes_of(grid.block_shape(), values.dtype()));
    }
}

const std::shared_ptr<Session>& Patcher::output() {
    if (!output_) output_ = Session::update(clone_);
    return output_;
}

}  // namespace loupe::hdf5
