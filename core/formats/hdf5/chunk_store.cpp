#include "core/formats/hdf5/chunk_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "core/formats/hdf5/chunk_list.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/errors.h"
#include "core/formats/hdf5/filters.h"
#include "core/formats/hdf5/values.h"
#include "core/io/io_error.h"
#include "core/source/chunked_source.h"
#include "core/tensor/backend.h"

namespace loupe::hdf5 {
namespace {

/// Runs of a chunk that are equally long, so that none crosses its end.
Shape part_of_chunk(const Shape& chunk, int whole_axes, std::int64_t most_items, std::int64_t least_items) {
    Dims part = chunk.dims();
    std::int64_t items = chunk.num_elements();
    for (std::int64_t& size : std::span(part).first(part.size() - static_cast<std::size_t>(whole_axes))) {
        const std::int64_t slice_items = items / size;
        std::int64_t kept = std::clamp<std::int64_t>(most_items / slice_items, 1, size);
        while (size % kept != 0) --kept;
        if (kept * slice_items < least_items) break;
        size = kept;
        items = kept * slice_items;
        if (items <= most_items) break;
    }
    return part;
}

/// A large chunk is read in parts, where that does not mean decoding it again for each.
BlockGrid blocks_to_read(const DatasetInfo& info) {
    if (info.storage != Storage::Chunked) return grid_of(info);
    const DType dtype = info.type.dtype.value();
    Dims block = info.chunk_shape.dims();
    const bool is_own = has_own_chunks(info);
    // The library gives nothing of what lies beyond the edge.
    for (int axis = 0; axis < std::ssize(block) && !is_own; ++axis) {
        block[axis] = std::clamp<std::int64_t>((*info.shape)[axis], 1, block[axis]);
    }
    if (!info.filters.empty() && (is_own || work_bytes_of(info) > cached_chunk_bytes)) return {*info.shape, block};
    const std::int64_t most_items = 4 * handy_count(dtype);
    return {*info.shape,
            part_of_chunk(block, info.item_axes, most_items, most_items / (dtype.has_handles() ? 32 : 256))};
}

/// Serves the blocks of `blocks()`, which are the dataset's chunks where it has any, or parts of those.
class DatasetStore final : public ChunkStore {
public:
    DatasetStore(const Found& dataset, std::shared_ptr<const File> home, std::string name)
        : home_(std::move(home)),
          name_(std::move(name)),
          file_(dataset.file->input->file()),
          session_(dataset.file->session),
          path_(dataset.path),
          info_(dataset.object.dataset),
          item_bytes_(info_.type.dtype.value().item_bytes()),
          chunks_(grid_of(info_)),
          blocks_(blocks_to_read(info_)),
          has_parts_(blocks_.block_shape() != chunks_.block_shape()),
          list_(*session_, path_, chunks_, file_->size_bytes() / item_bytes_ / chunks_.block_shape().num_elements()) {}

    const BlockGrid& blocks() const { return blocks_; }

    bool may_be_sparse() const override {
        return (info_.storage == Storage::Chunked || info_.storage == Storage::NeverWritten) && !info_.has_mixed_fill;
    }

    std::vector<bool> are_written(std::span<const std::int64_t> blocks) const override {
        std::vector<bool> written(blocks.size(), info_.storage != Storage::NeverWritten || info_.has_mixed_fill);
        if (info_.storage != Storage::Chunked || info_.has_mixed_fill) return written;
        for (std::size_t begin = 0; begin < blocks.size(); begin += lookups_per_call) {
            const auto some = blocks.subspan(begin, std::min(lookups_per_call, blocks.size() - begin));
            if (is_listed(lookups_of_a_screen, {})) {
                for (std::size_t i = 0; i < some.size(); ++i) {
                    written[begin + i] = list_.contains(chunk_of(some[i]));
                }
            } else {
                const auto places = about_tensor(*home_, name_, [&] { return locate(some); });
                for (std::size_t i = 0; i < some.size(); ++i) written[begin + i] = places[i].has_value();
                unwritten_lookups_ += std::ranges::count_if(places, [](const auto& place) { return !place; });
            }
        }
        return written;
    }

    const std::vector<Region>* written_boxes(std::int64_t block_count, const std::stop_token& stop) const override {
        return info_.storage == Storage::NeverWritten || is_listed(block_count, stop) ? &list_.boxes() : nullptr;
    }

    void prefetch(std::span<const std::int64_t> blocks) const override {
        if (!file_->is_remote() || info_.storage != Storage::Chunked || has_parts_) return;
        about_tensor(*home_, name_, [&] {
            std::vector<platform::Extent> extents;
            for (const Place& place : locate(blocks)) {
                if (place) extents.push_back(place->extent);
            }
            file_->prefetch(extents);
        });
    }

    void decode(std::int64_t block, std::span<std::byte> values) const override {
        about_block(block, [&] {
            if (has_own_chunks(info_)) {
                fetch(block, values);
                to_memory_form(info_.type, values);
            } else {
                ask_library(block, TensorView(values.data(), blocks_.block_shape(), info_.type.dtype.value()));
            }
        });
    }

    std::int64_t decode_handles(std::int64_t block, const TensorView& values) const override {
        std::int64_t size_bytes = 0;
        about_block(block, [&] { size_bytes = ask_library(block, values); });
        return size_bytes;
    }

private:
    using Place = std::optional<ChunkPlace>;

    static constexpr std::size_t lookups_per_call = 1024;
    /// So many take about as long as the way to the library and back.
    static constexpr std::int64_t lookups_ahead = 16;
    static constexpr std::size_t most_kept_places = 8192;
    /// What a list may cost a read, which takes a few milliseconds.
    static constexpr std::int64_t lookups_of_a_screen = 2048;

    std::int64_t chunk_at(const Dims& index) const {
        Dims position = index;
        for (int axis = 0; axis < std::ssize(index); ++axis) position[axis] /= chunks_.block_shape()[axis];
        return chunks_.blocks().ravel(position);
    }

    std::int64_t chunk_of(std::int64_t block) const { return has_parts_ ? chunk_at(origin_of(blocks_[block])) : block; }

    void about_block(std::int64_t block, const std::function<void()>& action) const {
        try {
            action();
        } catch (const Error& error) {
            const char* piece = info_.storage == Storage::Chunked ? "chunk" : "block";
            const std::string box = chunks_[chunk_of(block)].to_string();
            throw explained(error, *home_, fmt::format("{}: the {} {} cannot be read", name_, piece, box));
        }
    }

    std::int64_t ask_library(std::int64_t block, const TensorView& values) const {
        // No filter packs a chunk this tightly, so a damaged size buys no more time or memory.
        constexpr std::int64_t best_ratio = 1 << 15;
        const std::int64_t work_bytes =
            std::min(work_bytes_of(info_) / best_ratio + 1, file_->size_bytes()) * best_ratio;
        const Region box = blocks_[block];
        const Buffer bytes = session_->read_box(path_, box, work_bytes);
        unpack(bytes, values.slice(Region::all(box.shape())));
        return std::ssize(bytes);
    }

    /// Keeps the answers, since a chunk that proves written is soon read.
    std::vector<Place> look_up(const std::vector<std::int64_t>& chunks) const {
        std::vector<Dims> origins;
        for (const std::int64_t chunk : chunks) origins.push_back(origin_of(chunks_[chunk]));
        std::vector<Place> places = session_->locate_chunks(path_, origins);
        const std::lock_guard lock(mutex_);
        if (places_.size() > most_kept_places) places_.clear();
        for (std::size_t i = 0; i < chunks.size(); ++i) places_[chunks[i]] = places[i];
        return places;
    }

    std::vector<Place> locate(std::span<const std::int64_t> blocks) const {
        std::vector<Place> places(blocks.size());
        std::vector<std::size_t> unknown;
        std::vector<std::int64_t> chunks;
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            const std::int64_t chunk = chunk_of(blocks[i]);
            const std::lock_guard lock(mutex_);
            if (const auto known = places_.find(chunk); known != places_.end()) {
                places[i] = known->second;
            } else {
                unknown.push_back(i);
                chunks.push_back(chunk);
            }
        }
        if (chunks.empty()) return places;
        const std::vector<Place> found = chunks.size() == 1 ? look_up_onward(chunks.front()) : look_up(chunks);
        for (std::size_t i = 0; i < unknown.size(); ++i) places[unknown[i]] = found[i];
        return places;
    }

    /// Whoever asks for one chunk at a time mostly wants the next ones too.
    std::vector<Place> look_up_onward(std::int64_t first) const {
        std::vector<std::int64_t> chunks(static_cast<std::size_t>(std::min(lookups_ahead, chunks_.count() - first)));
        std::iota(chunks.begin(), chunks.end(), first);
        try {
            if (!has_damaged_index_) return look_up(chunks);
        } catch (const Error&) {
            has_damaged_index_ = true;
        }
        return look_up({first});
    }

    /// Whether `list_` has the written chunks. It is worth making only once the dataset has proved sparse.
    bool is_listed(std::int64_t saved_lookups, const std::stop_token& stop) const {
        constexpr std::int64_t proof_of_sparseness = 256;
        return unwritten_lookups_ >= proof_of_sparseness && list_.try_to_list(saved_lookups, stop);
    }

    void read_file(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
        // A live writer may have added the chunk since the file was opened.
        const auto read_beyond = [&] { return file_->handle().read(offset_bytes, bytes) == bytes.size(); };
        const bool is_beyond = !file_->is_remote() && std::ssize(bytes) > file_->size_bytes() - offset_bytes;
        if (!is_beyond || !attempt_io("", "read", read_beyond)) file_->read(offset_bytes, bytes);
    }

    void fetch(std::int64_t block, std::span<std::byte> values) const {
        const auto place = locate({&block, 1}).front();
        if (!place) throw Error(ErrorKind::BadFile, "the chunk index contradicts itself");
        const auto [offset_bytes, size_bytes] = place->extent;
        if (size_bytes > file_->size_bytes() + 2 * std::ssize(values)) {
            throw Error(ErrorKind::BadFile, "it is larger than the file");
        }
        if (info_.filters.empty()) {
            if (size_bytes / item_bytes_ < info_.chunk_shape.num_elements()) {
                throw Error(ErrorKind::BadFile, "it is too short");
            }
            Dims start = origin_of(blocks_[block]);
            for (int axis = 0; axis < std::ssize(start); ++axis) start[axis] %= info_.chunk_shape[axis];
            return read_file(offset_bytes + info_.chunk_shape.ravel(start) * item_bytes_, values);
        }
        const std::shared_ptr<std::byte> buffer = cpu_backend().allocate(size_bytes);
        const std::span encoded(buffer.get(), static_cast<std::size_t>(size_bytes));
        read_file(offset_bytes, encoded);
        decode_chunk(info_.filters, place->skipped_filters, encoded, values);
    }

    std::shared_ptr<const File> home_;
    std::string name_;
    std::shared_ptr<const File> file_;
    std::shared_ptr<Session> session_;
    std::string path_;
    DatasetInfo info_;
    std::int64_t item_bytes_;
    BlockGrid chunks_;
    BlockGrid blocks_;
    bool has_parts_;
    mutable std::atomic<std::int64_t> unwritten_lookups_ = 0;
    mutable std::atomic<bool> has_damaged_index_ = false;
    mutable ChunkList list_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<std::int64_t, Place> places_;
};

}  // namespace

SourcePtr chunked_source(const Found& dataset, std::shared_ptr<const File> home, std::string name) {
    const auto store = std::make_shared<DatasetStore>(dataset, std::move(home), std::move(name));
    return std::make_shared<ChunkedSource>(store->blocks(), fill_value_of(dataset.object.dataset), store,
                                           dataset.file->input->cache());
}

}  // namespace loupe::hdf5
