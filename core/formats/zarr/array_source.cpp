#include "core/formats/zarr/array_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "core/source/chunked_source.h"
#include "core/tensor/backend.h"

namespace loupe::zarr {
namespace {

/// What a read takes at once: a chunk, or a run of a large one that is stored plainly.
Shape block_shape_of(const Array& array) {
    const Shape& chunk = array.chunk_shape();
    if (!array.chain.is_plain()) return chunk;
    const std::int64_t most_items = std::max<std::int64_t>((1 << 20) / array.dtype().item_bytes(), 1);
    Dims block = BlockGrid::contiguous(chunk, most_items).block_shape().dims();
    for (int axis = 0; axis < chunk.ndim(); ++axis) {
        // No block may reach into the next chunk, if there is one.
        while (chunk[axis] < array.shape()[axis] && chunk[axis] % block[axis] != 0) --block[axis];
    }
    const bool is_tiny = Shape(block).num_elements() < most_items / 256;
    return is_tiny && array.chain.decoded_form().size_bytes ? chunk : Shape(block);
}

/// Serves the blocks of `blocks()`.
class ArrayChunks final : public ChunkStore {
public:
    ArrayChunks(StorePtr store, std::string path, Array array, std::string subject, std::shared_ptr<ChunkCache> cache)
        : store_(std::move(store)),
          path_(std::move(path)),
          array_(std::move(array)),
          subject_(std::move(subject)),
          blocks_(array_.shape(), block_shape_of(array_)),
          cache_(std::move(cache)),
          index_owner_(cache_->new_owner()) {}
    ~ArrayChunks() override { cache_->forget(index_owner_); }
    ArrayChunks(const ArrayChunks&) = delete;
    ArrayChunks& operator=(const ArrayChunks&) = delete;

    const BlockGrid& blocks() const { return blocks_; }
    bool may_be_sparse() const override { return true; }

    std::vector<bool> are_written(std::span<const std::int64_t> blocks) const override {
        BlocksByFile by_file;
        std::vector<bool> written(blocks.size());
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            const Place place = place_of(blocks[i]);
            if (is_listed_ && !std::ranges::binary_search(listing_.files, place.file)) continue;
            by_file.emplace(place.file, std::pair(i, place.inner_chunk));
        }
        prefetch_files(by_file);
        for (auto next = by_file.begin(); next != by_file.end();) {
            const std::int64_t file = next->first;
            const Presence presence = presence_of(file);
            for (; next != by_file.end() && next->first == file; ++next) {
                written[next->second.first] = presence.has(next->second.second);
            }
        }
        return written;
    }

    const std::vector<Region>* written_boxes(std::int64_t block_count, const std::stop_token& stop) const override {
        if (is_listed_) return &listing_.boxes;
        const std::unique_lock lock(list_mutex_, std::try_to_lock);
        if (!lock || !store_->lists_all()) return nullptr;
        // A name in a listing costs less than a question about a key. Attempts that fail grow fourfold.
        const std::int64_t most_names = std::min(block_count, most_boxes);
        if (!is_listed_ && most_names / 4 > failed_names_) {
            try {
                if (std::optional<Listing> listing = try_to_list(most_names, stop)) {
                    listing_ = *std::move(listing);
                    is_listed_ = true;
                }
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Cancelled) throw;
            }
            failed_names_ = most_names;
        }
        return is_listed_ ? &listing_.boxes : nullptr;
    }

    void decode(std::int64_t block, std::span<std::byte> values) const override {
        KeptBuffers kept;
        fetch(block, values, kept);
    }

    std::int64_t decode_handles(std::int64_t block, const TensorView& values) const override {
        std::vector<ValueHandle> handles(static_cast<std::size_t>(values.size()));
        KeptBuffers kept;
        fetch(block, std::as_writable_bytes(std::span(handles)), kept);
        ConstTensorView(handles.data(), values.shape(), values.dtype()).copy_to(values);
        std::int64_t payload_bytes = 0;
        for (const ValueHandle& handle : handles) payload_bytes += handle.count;
        return payload_bytes;
    }

private:
    static constexpr std::int64_t most_boxes = 1 << 20;

    /// The position among those that were asked about, and the chunk in the file.
    using BlocksByFile = std::multimap<std::int64_t, std::pair<std::size_t, std::int64_t>>;

    struct Listing {
        /// Sorted.
        std::vector<std::int64_t> files;
        std::vector<Region> boxes;
    };

    struct Place {
        std::int64_t file = 0;
        std::int64_t inner_chunk = 0;
        /// Of the block's first element, within its chunk.
        std::int64_t position = 0;
    };

    /// Which chunks of a file are there.
    struct Presence {
        bool is_there = false;
        Chunk index;

        bool has(std::int64_t inner_chunk) const {
            return index.data ? Sharding::is_written(index.data.get(), inner_chunk) : is_there;
        }
    };

    Place place_of(std::int64_t block) const {
        const Dims index = blocks_.blocks().unravel(block);
        Place place;
        for (int axis = 0; axis < std::ssize(index); ++axis) {
            const std::int64_t start = index[axis] * blocks_.block_shape()[axis];
            const std::int64_t file_size = array_.files.block_shape()[axis];
            const std::int64_t chunk_size = array_.chunk_shape()[axis];
            place.file = place.file * array_.files.blocks()[axis] + start / file_size;
            place.inner_chunk = place.inner_chunk * (file_size / chunk_size) + start % file_size / chunk_size;
            place.position = place.position * chunk_size + start % chunk_size;
        }
        return place;
    }

    std::string key_of(std::int64_t file) const { return child_key(path_, array_.file_key(file)); }

    /// Asking a server whether a chunk is there costs as much as getting it.
    void prefetch_files(const BlocksByFile& by_file) const {
        std::vector<std::string> keys;
        for (auto next = by_file.begin(); next != by_file.end(); next = by_file.upper_bound(next->first))
            keys.push_back(key_of(next->first));
        const bool is_read_whole = !array_.sharding && blocks_.block_shape() == array_.chunk_shape();
        store_->prefetch(keys, is_read_whole ? INT64_MAX : 1);
    }

    /// Cached by the stamp, so an index never serves a shard that was replaced since.
    Chunk index_of(const Store::Value& shard) const {
        return cache_->get({index_owner_, static_cast<std::int64_t>(shard.stamp)}, [&] {
            const Sharding& sharding = *array_.sharding;
            sharding.index_extent(shard.bytes->size_bytes());
            std::shared_ptr<std::byte> index = cpu_backend().allocate(sharding.index_bytes());
            sharding.read_index(*shard.bytes, {index.get(), static_cast<std::size_t>(sharding.index_bytes())});
            return Chunk{std::move(index), sharding.index_bytes()};
        });
    }

    Presence presence_of(std::int64_t file) const {
        try {
            if (!array_.sharding) return {store_->contains(key_of(file))};
            const std::optional<Store::Value> shard = store_->get(key_of(file));
            return shard ? Presence{true, index_of(*shard)} : Presence{};
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::OutOfMemory || error.kind() == ErrorKind::Cancelled) throw;
            return {true};  // Reading it will say what is wrong, and spare the others.
        }
    }

    std::optional<Listing> try_to_list(std::int64_t most_names, const std::stop_token& stop) const {
        std::vector<std::int64_t> files;
        const auto keep = [&](std::int64_t file) { files.push_back(file); };
        if (!array_.list_files(*store_, path_, most_names, keep, stop)) return std::nullopt;
        std::ranges::sort(files);
        std::vector<Region> boxes;
        for (const std::int64_t file : files) {
            throw_if_stopped(stop);
            const Region whole = array_.files[file];
            array_.sharding ? add_boxes_of_shard(whole, presence_of(file), boxes) : boxes.push_back(whole);
            if (std::ssize(boxes) > most_boxes) return std::nullopt;
        }
        return Listing{std::move(files), std::move(boxes)};
    }

    void add_boxes_of_shard(const Region& whole, const Presence& presence, std::vector<Region>& boxes) const {
        if (presence.is_there && !presence.index.data) return boxes.push_back(whole);
        const BlockGrid inside(whole.shape(), array_.chunk_shape());
        std::vector<std::int64_t> written;
        for (std::int64_t chunk = 0; chunk < inside.count(); ++chunk) {
            if (presence.has(array_.sharding->grid().blocks().ravel(inside.blocks().unravel(chunk))))
                written.push_back(chunk);
        }
        if (std::ssize(written) == inside.count()) return boxes.push_back(whole);
        for (const std::int64_t chunk : written) boxes.push_back(whole.part(inside[chunk]));
    }

    void fetch(std::int64_t block, OutBytes values, KeptBuffers& kept) const {
        const Place place = place_of(block);
        try {
            const std::optional<Store::Value> file = store_->get(key_of(place.file));
            const Presence presence{file.has_value(), file && array_.sharding ? index_of(*file) : Chunk{}};
            if (!presence.has(place.inner_chunk)) throw Error(ErrorKind::BadFile, "another program has removed it");
            platform::Extent extent{0, file->bytes->size_bytes()};
            if (array_.sharding)
                extent = Sharding::extent_of(presence.index.data.get(), place.inner_chunk, extent.size_bytes);
            if (blocks_.block_shape() == array_.chunk_shape())
                return array_.chain.read(*file->bytes, extent, values, kept);
            fetch_part(*file->bytes, extent, place.position, values);
        } catch (const Error& error) {
            const std::string what = fmt::format("the {} {} cannot be read", array_.sharding ? "shard" : "chunk",
                                                 array_.file_key(place.file));
            throw blamed_on(error, what).about(subject_);
        }
    }

    void fetch_part(const Bytes& file, platform::Extent chunk, std::int64_t position, OutBytes values) const {
        const std::int64_t item_bytes = array_.dtype().item_bytes();
        const std::int64_t chunk_bytes = checked_multiply(array_.chunk_shape().num_elements(), item_bytes);
        if (chunk.size_bytes != chunk_bytes) {
            throw Error(ErrorKind::BadFile, fmt::format("it holds {} bytes, not {}", chunk.size_bytes, chunk_bytes));
        }
        const std::int64_t start = position * item_bytes;
        array_.chain.read_part(file, chunk.offset_bytes + start,
                               values.first(std::min<std::int64_t>(std::ssize(values), chunk_bytes - start)));
    }

    StorePtr store_;
    std::string path_;
    Array array_;
    std::string subject_;
    BlockGrid blocks_;
    std::shared_ptr<ChunkCache> cache_;
    std::uint64_t index_owner_;
    mutable std::mutex list_mutex_;
    /// It starts at what single questions answer in no time.
    mutable std::int64_t failed_names_ = 256;
    /// It never changes once `is_listed_` is set.
    mutable Listing listing_;
    mutable std::atomic<bool> is_listed_ = false;
};

}  // namespace

SourcePtr array_source(StorePtr store, std::string path, Array array, std::string subject,
                       std::shared_ptr<ChunkCache> cache) {
    const Scalar fill_value = array.fill_value();
    const auto chunks =
        std::make_shared<ArrayChunks>(std::move(store), std::move(path), std::move(array), std::move(subject), cache);
    return std::make_shared<ChunkedSource>(chunks->blocks(), fill_value, chunks, std::move(cache));
}

}  // namespace loupe::zarr
