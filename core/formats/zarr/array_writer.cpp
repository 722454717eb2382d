#include "core/formats/zarr/array_writer.h"

#include <algorithm>

#include "core/compute/parallel.h"
#include "core/source/parts.h"

namespace loupe::zarr {
namespace {

/// Of the chunks that are encoded at once, unless one alone is larger.
constexpr std::int64_t encoding_room_bytes = 64 << 20;
/// A shard beyond this goes to the disk as it is made.
constexpr std::size_t most_held_shard_bytes = 32 << 20;
constexpr std::size_t largest_whole_shard_bytes = 1 << 30;
constexpr std::int64_t most_changed_files = 1 << 24;

std::int64_t how_many_at_once(const Shape& shape, DType dtype) {
    return std::clamp<std::int64_t>(encoding_room_bytes / dtype.item_bytes() / shape.num_elements(), 1, 1024);
}

}  // namespace

void ArrayWriter::write_all() const {
    if (array_.files.count() > 0) write_box(Region::all(array_.files.blocks()));
}

// The unwritten parts of a sparse source are passed over without reading them.
void ArrayWriter::write_box(const Region& files) const {
    const Layout numbers = Layout::row_major(array_.files.blocks()).slice(files);
    Region box = array_.files[numbers.offset()];
    const Region last = array_.files[numbers.highest_position()];
    for (int axis = 0; axis < box.ndim(); ++axis) box[axis].count = last[axis].last() + 1 - box[axis].start;

    std::int64_t fill_count = 0;
    const auto count_fill = [&](const scan::Part& part) {
        if (part.constant && part.constant->cast(array_.dtype()) == array_.fill_value())
            fill_count += part.places.num_elements();
        return true;
    };
    scan::for_each_part(values_, box, Layout::row_major(box.shape()), count_fill, progress_.stop());
    if (fill_count == box.num_elements()) return progress_.advance(fill_count);
    if (fill_count > box.num_elements() / 2 && numbers.num_elements() > 1) {
        for (const Region& half : halves(files.shape())) write_box(files.part(half));
        return;
    }
    for_each_file(numbers.num_elements(),
                  [&](std::int64_t i) { write_chunk(numbers.position_of(numbers.shape().unravel(i))); });
}

std::vector<std::int64_t> ArrayWriter::plan_changes(const Array& array, const StorageChange& change,
                                                    Progress& progress) {
    if (change.values->shape() != array.shape() || change.values->dtype() != array.dtype()) {
        throw Error(ErrorKind::Conflict, "it is no longer of " + change.values->to_string());
    }
    if (const std::string reason = array.read_only_reason(); !reason.empty())
        throw Error(ErrorKind::NotImplemented, reason);
    std::vector<std::int64_t> files = array.files.find(change.touches, progress.stop(), most_changed_files + 1);
    if (std::ssize(files) > most_changed_files) {
        throw Error(ErrorKind::NotImplemented,
                    "the edits touch over 16 million chunk files, which is too many to write");
    }
    for (const std::int64_t file : files) progress.expect(array.files[file].num_elements());
    return files;
}

void ArrayWriter::write_changes(std::span<const std::int64_t> files, const StorageChange& change, const Store& store,
                                const std::string& old_path) const {
    const auto old_key = [&](std::int64_t file) { return child_key(old_path, array_.file_key(file)); };
    const auto require_unchanged = [&] {
        for (const std::int64_t file : files) {
            throw_if_stopped(progress_.stop());
            store.require_unchanged(old_key(file));
        }
    };
    require_unchanged();
    for_each_file(std::ssize(files), [&](std::int64_t i) {
        const std::int64_t file = files[i];
        const bool is_written = array_.sharding ? rewrite_shard(file, change, store, old_key(file)) : write_chunk(file);
        if (!is_written && store.contains(old_key(file))) writer_.remove(child_key(path_, array_.file_key(file)));
    });
    // Once more, for a change while they were read.
    require_unchanged();
}

void ArrayWriter::for_each_file(std::int64_t count, const std::function<void(std::int64_t)>& action) const {
    const std::int64_t at_once = how_many_at_once(array_.files.block_shape(), array_.dtype());
    for (std::int64_t first = 0; first < count; first += std::min(at_once, count - first)) {
        parallel_for(std::min(at_once, count - first), 1, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t i = begin; i < end; ++i) action(first + i);
        });
    }
}

std::optional<Buffer> ArrayWriter::encode_chunk(const Region& box) const {
    Tensor chunk = Tensor::uninitialized(array_.chunk_shape(), array_.dtype());
    // What sticks out over the edge comes to light if the array grows.
    if (box.shape() != chunk.shape()) chunk.view().fill(array_.fill_value());
    const TensorView inside = chunk.view().slice(Region::all(box.shape()));
    if (values_.dtype() == array_.dtype()) {
        values_.read(box, inside, progress_.stop());
    } else {
        values_.read(box, progress_.stop()).view().copy_to(inside, progress_.stop());
    }
    progress_.advance(box.num_elements());
    const InBytes bytes(chunk.view().data(), static_cast<std::size_t>(chunk.view().byte_size()));
    if (array_.has_fill_value && is_all_fill(bytes, array_.fill_value())) return std::nullopt;
    return array_.chain.encode(bytes);
}

bool ArrayWriter::write_chunk(std::int64_t file) const {
    const std::optional<Buffer> encoded = encode_chunk(array_.files[file]);
    if (encoded) writer_.put(child_key(path_, array_.file_key(file)), *encoded);
    return encoded.has_value();
}

bool ArrayWriter::rewrite_shard(std::int64_t file, const StorageChange& change, const Store& store,
                                const std::string& old_key) const {
    const Region whole = array_.files[file];
    const BlockGrid inside(whole.shape(), array_.chunk_shape());
    const auto changed =
        inside.find([&](const Region& part) { return change.touches(whole.part(part)); }, progress_.stop());
    OldShard old;
    // One that is written over entirely may well be damaged.
    if (const auto value = std::ssize(changed) < inside.count() ? store.get(old_key) : std::nullopt) {
        old = {value->bytes, Buffer(static_cast<std::size_t>(array_.sharding->index_bytes()))};
        try {
            array_.sharding->read_index(*old.bytes, old.index);
        } catch (const Error& error) {
            throw blamed_on(error, old_key);
        }
    }
    return write_shard(file, changed, old);
}

bool ArrayWriter::write_shard(std::int64_t file, std::span<const std::int64_t> changed, const OldShard& old) const {
    const Region whole = array_.files[file];
    const BlockGrid inside(whole.shape(), array_.chunk_shape());
    const std::string key = child_key(path_, array_.file_key(file));
    const auto number_in_shard = [&](std::int64_t chunk) {
        return array_.sharding->grid().blocks().ravel(inside.blocks().unravel(chunk));
    };
    // Chunks that no edit touches keep their bytes.
    const auto encoded_chunk = [&](std::int64_t chunk) -> std::optional<Buffer> {
        if (std::ranges::binary_search(changed, chunk)) return encode_chunk(whole.part(inside[chunk]));
        progress_.advance(inside[chunk].num_elements());
        if (!old.bytes || !Sharding::is_written(old.index.data(), number_in_shard(chunk))) return std::nullopt;
        const auto extent = Sharding::extent_of(old.index.data(), number_in_shard(chunk), old.bytes->size_bytes());
        Buffer kept(static_cast<std::size_t>(extent.size_bytes));
        old.bytes->read(extent.offset_bytes, kept);
        return kept;
    };

    ShardBuilder builder(*array_.sharding);
    const FileWriter* stream = nullptr;
    const std::int64_t at_once = how_many_at_once(array_.chunk_shape(), array_.dtype());
    for (std::int64_t first = 0; first < inside.count(); first += at_once) {
        std::vector<std::optional<Buffer>> batch(static_cast<std::size_t>(std::min(at_once, inside.count() - first)));
        parallel_for(std::ssize(batch), 1, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t i = begin; i < end; ++i) batch[i] = encoded_chunk(first + i);
        });
        for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
            if (batch[i]) builder.add(number_in_shard(first + i), *batch[i]);
        }
        if (builder.is_empty() || builder.held_bytes() <= most_held_shard_bytes) continue;
        if (stream == nullptr) stream = writer_.try_create(key);
        if (stream != nullptr) builder.flush_to(*stream);
        if (builder.held_bytes() > largest_whole_shard_bytes) {
            throw Error(ErrorKind::NotImplemented, "a shard of over 1 GiB cannot be saved in a zip archive");
        }
    }
    if (builder.is_empty()) return false;
    stream != nullptr ? builder.finish_in(*stream) : writer_.put(key, builder.finish());
    return true;
}

}  // namespace loupe::zarr
