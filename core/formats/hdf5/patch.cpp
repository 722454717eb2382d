#include "core/formats/hdf5/patch.h"

#include <algorithm>
#include <numeric>

#include "core/compute/parallel.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/filters.h"
#include "core/formats/hdf5/values.h"
#include "core/formats/text.h"
#include "core/source/file_patch.h"
#include "core/source/write_elements.h"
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
    if (box.shape() != frame) cpu_backend().fill(frame, fill_value_of(info).bytes(), strided(block));
    values.read(box, block.slice(Region::all(box.shape())), stop);
    to_file_form(info.type, bytes);
    return bytes;
}

/// A fill of a sparse dataset can ask for terabytes. That is refused here, rather than once the disk has run full.
std::vector<std::int64_t> changed_blocks(const DatasetInfo& info, const BlockGrid& grid, const StorageChange& change,
                                         const FileWriter& file, const std::stop_token& stop) {
    const auto room = file.room_bytes();
    if (!room || !has_own_chunks(info) || !info.filters.empty()) return grid.find(change.touches, stop);
    // All of the file may be chunks that are rewritten in place.
    const std::int64_t room_bytes = *room + file.size_bytes();
    const std::int64_t most = room_bytes / bytes_of(info.chunk_shape, change.values->dtype());
    std::vector<std::int64_t> blocks = grid.find(change.touches, stop, most + 1);
    if (std::ssize(blocks) <= most) return blocks;
    throw Error(ErrorKind::Io, "cannot write: the disk is too full: the edited chunks need more than the " +
                                   size_text(static_cast<double>(*room)) + " that are free");
}

}  // namespace

Patcher::Patcher(const FileWriter& file, Progress& progress, std::shared_ptr<Session> session)
    : file_(file), progress_(progress), session_(std::move(session)) {}

Session& Patcher::session() {
    if (!session_) session_ = Session::update(file_, progress_.stop());
    return *session_;
}

void Patcher::apply(const std::string& path, const DatasetInfo& info, const StorageChange& change) {
    const Source& values = *change.values;
    if (values.shape() != info.shape || values.dtype() != info.type.dtype) {
        throw_invalid("values of " + values.to_string() + " do not fit it");
    }
    const bool is_in_place = info.storage == Storage::Contiguous && !info.type.needs_library;
    if (const auto placement = is_in_place ? placement_of(info) : std::nullopt) {
        return patch_row_major(file_, *placement, values, change.touches, progress_);
    }

    const BlockGrid grid = grid_of(info);
    std::vector<std::int64_t> blocks = changed_blocks(info, grid, change, file_, progress_.stop());
    if (blocks.empty()) return;
    if (info.storage == Storage::NeverWritten) {
        // The library does not always clear the space that it finds for the dataset.
        blocks.resize(static_cast<std::size_t>(grid.count()));
        std::iota(blocks.begin(), blocks.end(), 0);
    }
    for (const std::int64_t block : blocks) progress_.expect(bytes_of(grid[block].shape(), values.dtype()));
    if (has_own_chunks(info)) return write_chunks(path, info, values, blocks);
    for (const std::int64_t block : blocks) {
        const Region box = grid[block];
        is_in_place ? write_in_place(info, values, box)
                    : write_box(path, info, box, values.read(box, progress_.stop()));
    }
}

void Patcher::add(const std::string& path, const NewDataset& dataset, const Source& values, Device device) {
    if (!dataset.is_compressed) file_.require_space(bytes_of(dataset.shape, dataset.dtype));
    const DatasetInfo info = session().create_dataset(path, dataset);
    if (values.shape().num_elements() == 0) return;
    if (info.storage == Storage::Contiguous && !dataset.dtype.has_handles()) {
        return write_elements(values, device, dataset.dtype, file_, info.offset_bytes, progress_);
    }
    const BlockGrid grid = dataset.chunk_shape ? BlockGrid(values.shape(), *dataset.chunk_shape)
                                               : BlockGrid::contiguous(values.shape(), handy_count(dataset.dtype));
    if (has_own_chunks(info) && info.type.dtype == values.dtype() && info.chunk_shape == dataset.chunk_shape) {
        std::vector<std::int64_t> chunks;
        for (std::int64_t chunk = 0; chunk < grid.count(); ++chunk) {
            chunks.push_back(chunk);
            if (chunk + 1 == grid.count() || std::ssize(chunks) == most_chunks_per_batch) {
                write_chunks(path, info, values, std::exchange(chunks, {}));
            }
        }
        return;
    }
    for (std::int64_t block = 0; block < grid.count(); ++block) {
        const Region box = grid[block];
        Tensor part = values.read(box, progress_.stop());
        write_box(path, info, box,
                  part.dtype() == dataset.dtype ? std::move(part) : converted(part.view(), dataset.dtype));
    }
}

void Patcher::finish() {
    if (session_) session_->finish();
}

void Patcher::write_in_place(const DatasetInfo& info, const Source& values, const Region& box) {
    const Buffer bytes = stored_values(info, values, box, box.shape(), progress_.stop());
    file_.write(info.offset_bytes + values.shape().ravel(origin_of(box)) * values.dtype().item_bytes(), bytes);
    progress_.advance(std::ssize(bytes));
}

void Patcher::write_chunks(const std::string& path, const DatasetInfo& info, const Source& values,
                           std::span<const std::int64_t> chunks) {
    const BlockGrid grid = grid_of(info);
    const std::int64_t chunk_bytes = bytes_of(info.chunk_shape, values.dtype());
    const auto batch_size =
        static_cast<std::size_t>(std::clamp<std::int64_t>(batch_bytes / chunk_bytes, 1, most_chunks_per_batch));
    for (std::size_t first = 0; first < chunks.size(); first += batch_size) {
        const auto batch = chunks.subspan(first, std::min(batch_size, chunks.size() - first));
        std::vector<Dims> origins;
        for (const std::int64_t chunk : batch) origins.push_back(origin_of(grid[chunk]));
        // A chunk skips the filters that it skipped before: if its size stays, the library keeps the old mask.
        const auto places = session().locate_chunks(path, origins);
        const auto skipped = [&](std::size_t i) { return places[i].value_or(ChunkPlace{}).skipped_filters; };

        std::vector<Buffer> encoded(batch.size());
        parallel_for(std::ssize(batch), 1, [&](std::int64_t begin, std::int64_t end) {
            for (auto i = static_cast<std::size_t>(begin); std::cmp_less(i, end); ++i) {
                auto plain = stored_values(info, values, grid[batch[i]], info.chunk_shape, progress_.stop());
                encoded[i] = encode_chunk(info.filters, skipped(i), std::move(plain));
            }
        });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            session().write_chunk(path, origins[i], skipped(i), encoded[i]);
            progress_.advance(bytes_of(grid[batch[i]].shape(), values.dtype()));
        }
    }
}

void Patcher::write_box(const std::string& path, const DatasetInfo& info, const Region& box, const Tensor& values) {
    const Buffer bytes = packed(values.view());
    session().write_box(path, box, bytes, work_bytes_of(info));
    // Only reading back proves that the library's own filters kept every value.
    if (!are_own_filters(info.filters) && session().read_box(path, box, work_bytes_of(info)) != bytes) {
        throw Error(ErrorKind::NotImplemented, "its compression would change values in " + box.to_string());
    }
    progress_.advance(values.view().byte_size());
}

}  // namespace loupe::hdf5
