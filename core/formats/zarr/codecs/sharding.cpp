#include "core/formats/zarr/codecs/sharding.h"

#include <algorithm>
#include <functional>

#include "core/formats/zarr/codecs/codecs.h"
#include "core/io/codecs/framing.h"
#include "core/tensor/backend.h"

namespace loupe::zarr {
namespace {

constexpr std::uint64_t unwritten_mark = UINT64_MAX;
constexpr std::int64_t most_inner_chunks = 1 << 24;

BlockGrid inner_grid(const Json& settings, const Shape& shard) {
    const Json& listed = settings.at("chunk_shape");
    const Dims chunk = listed.as_integers();
    const auto divides = [](std::int64_t part, std::int64_t whole) { return part > 0 && whole % part == 0; };
    if (!std::ranges::equal(chunk, shard, divides))
        listed.refuse("a shape that divides the shard " + shard.to_string());
    BlockGrid grid(shard, chunk);
    if (grid.count() > most_inner_chunks)
        throw Error(ErrorKind::NotImplemented, "a shard of it has over 16 million chunks");
    return grid;
}

ChunkForm index_form(const BlockGrid& grid) {
    Dims dims = grid.blocks().dims();
    dims.push_back(2);
    return ChunkForm::of(dims, unwritten_mark);
}

std::uint64_t index_word(const std::byte* index, std::int64_t word) {
    return load_number<std::uint64_t>(index + 8 * word, std::endian::native);
}

void decode_whole_shard(const Sharding& sharding, InBytes from, OutBytes to, KeptBuffers& kept) {
    const auto part = [&](platform::Extent extent) { return from.subspan(extent.offset_bytes, extent.size_bytes); };
    const InBytes stored_index = part(sharding.index_extent(std::ssize(from)));
    Buffer index(static_cast<std::size_t>(sharding.index_bytes()));
    sharding.decode_index(stored_index, index);

    const ChunkForm& form = sharding.chain().decoded_form();
    // Handles move as plain bytes. Those of the fill value point into the codec.
    const DType item = DType::raw(form.dtype().item_bytes());
    const TensorView shard(to.data(), sharding.grid().shape(), item);
    Tensor chunk = Tensor::uninitialized(form.shape, item);
    for (std::int64_t number = 0; number < sharding.grid().count(); ++number) {
        const TensorView place = shard.slice(sharding.grid()[number]);
        if (!Sharding::is_written(index.data(), number)) {
            cpu_backend().fill(form.shape, form.fill_value.bytes(), strided(place));
            continue;
        }
        const InBytes encoded = part(Sharding::extent_of(index.data(), number, std::ssize(from)));
        sharding.chain().decode(encoded, {chunk.view().data(), form.size_bytes.value()}, kept);
        chunk.view().copy_to(place);
    }
}

Buffer encode_whole_shard(const Sharding& sharding, InBytes from) {
    const ChunkForm& form = sharding.chain().decoded_form();
    const ConstTensorView shard(from.data(), sharding.grid().shape(), DType::raw(form.dtype().item_bytes()));
    ShardBuilder builder(sharding);
    for (std::int64_t number = 0; number < sharding.grid().count(); ++number) {
        const Tensor chunk = shard.slice(sharding.grid()[number]).make_contiguous();
        const InBytes values(chunk.view().data(), form.size_bytes.value());
        if (!is_all_fill(values, form.fill_value)) builder.add(number, sharding.chain().encode(values));
    }
    return builder.finish();
}

}  // namespace

Sharding::Sharding(const Json& settings, const ChunkForm& shard)
    : grid_(inner_grid(settings, shard.shape)),
      chain_(chain_of_version_3(settings.at("codecs"), ChunkForm::of(grid_.block_shape(), shard.fill_value))),
      index_chain_(chain_of_version_3(settings.at("index_codecs"), index_form(grid_))),
      is_index_first_(settings["index_location"].text_or("end") == "start"),
      stored_index_bytes_(static_cast<std::int64_t>(index_chain_.encoded_form().size_bytes.value_or(0))) {
    if (!is_index_first_ && settings["index_location"].text_or("end") != "end") {
        settings["index_location"].refuse("\"start\" or \"end\"");
    }
    if (stored_index_bytes_ < index_bytes() || !index_chain_.lossy_name().empty()) {
        settings["index_codecs"].refuse("codecs that keep the size of a shard's index");
    }
}

platform::Extent Sharding::index_extent(std::int64_t shard_bytes) const {
    if (shard_bytes < stored_index_bytes_) throw Error(ErrorKind::BadFile, "the shard is too short to have an index");
    return {is_index_first_ ? 0 : shard_bytes - stored_index_bytes_, stored_index_bytes_};
}

void Sharding::decode_index(InBytes stored, OutBytes index) const {
    try {
        KeptBuffers kept;
        index_chain_.decode(stored, index, kept);
    } catch (const Error& error) {
        throw error.about("the index of the shard");
    }
}

void Sharding::read_index(const Bytes& shard, OutBytes index) const {
    const std::string stored = shard.read_text(index_extent(shard.size_bytes()));
    decode_index(std::as_bytes(std::span(stored)), index);
}

bool Sharding::is_written(const std::byte* index, std::int64_t chunk) {
    return index_word(index, 2 * chunk) != unwritten_mark || index_word(index, 2 * chunk + 1) != unwritten_mark;
}

platform::Extent Sharding::extent_of(const std::byte* index, std::int64_t chunk, std::int64_t shard_bytes) {
    const std::uint64_t offset = index_word(index, 2 * chunk);
    const std::uint64_t size = index_word(index, 2 * chunk + 1);
    const auto end = static_cast<std::uint64_t>(shard_bytes);
    if (offset > end || size > end - offset)
        throw Error(ErrorKind::BadFile, "the index of the shard points past its end");
    return {static_cast<std::int64_t>(offset), static_cast<std::int64_t>(size)};
}

ShardBuilder::ShardBuilder(const Sharding& sharding)
    : sharding_(sharding),
      index_(static_cast<std::size_t>(2 * sharding.grid_.count()), unwritten_mark),
      held_(static_cast<std::size_t>(sharding.is_index_first_ ? sharding.stored_index_bytes_ : 0)) {}

void ShardBuilder::add(std::int64_t chunk, InBytes encoded) {
    index_[2 * chunk] = flushed_bytes_ + held_.size();
    index_[2 * chunk + 1] = encoded.size();
    codecs::put_bytes(held_, encoded);
    is_empty_ = false;
}

void ShardBuilder::flush_to(const FileWriter& file) {
    file.write(flushed_bytes_, held_);
    flushed_bytes_ += std::ssize(held_);
    held_.clear();
}

void ShardBuilder::finish_in(const FileWriter& file) {
    flush_to(file);
    file.write(sharding_.is_index_first_ ? 0 : flushed_bytes_, stored_index());
}

Buffer ShardBuilder::finish() {
    if (sharding_.is_index_first_) {
        std::ranges::copy(stored_index(), held_.begin());
    } else {
        codecs::put_bytes(held_, stored_index());
    }
    return std::move(held_);
}

Buffer ShardBuilder::stored_index() const {
    return sharding_.index_chain_.encode(std::as_bytes(std::span(index_)));
}

Codec whole_shard_codec(const Json& settings, ChunkForm& form) {
    if (!ChunkForm::of(form.shape, form.fill_value).size_bytes) {
        throw Error(ErrorKind::NotImplemented, "its shards are over 2 GiB, and cannot be read in parts");
    }
    const auto sharding = std::make_shared<const Sharding>(settings, form);
    form.size_bytes.reset();
    Codec codec{"shards of " + join(sharding->grid().block_shape().dims(), "×") + sharding->chain().names()};
    codec.decode_keeping = [sharding](InBytes from, OutBytes to, KeptBuffers& kept) {
        decode_whole_shard(*sharding, from, to, kept);
    };
    if (sharding->chain().lossy_name().empty()) {
        codec.encode = [sharding](InBytes from) { return encode_whole_shard(*sharding, from); };
    }
    return codec;
}

}  // namespace loupe::zarr
