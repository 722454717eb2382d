#pragma once

#include "core/formats/json.h"
#include "core/formats/zarr/codecs/chain.h"
#include "core/io/file_writer.h"
#include "core/source/blocks.h"

namespace loupe::zarr {

/// How a shard holds its inner chunks. An index is a pair of uint64 for each of them, in this machine's byte order.
class Sharding {
public:
    /// `settings` are those of the codec `sharding_indexed`.
    Sharding(const Json& settings, const ChunkForm& shard);

    /// The inner chunks of one shard.
    const BlockGrid& grid() const { return grid_; }
    const CodecChain& chain() const { return chain_; }
    std::int64_t index_bytes() const { return grid_.count() * 16; }

    /// Where a shard of this size stores its index. Throws BadFile if it is too short.
    platform::Extent index_extent(std::int64_t shard_bytes) const;
    void decode_index(InBytes stored, OutBytes index) const;
    void read_index(const Bytes& shard, OutBytes index) const;

    static bool is_written(const std::byte* index, std::int64_t chunk);
    /// Of a written chunk. Throws BadFile if it lies outside the shard.
    static platform::Extent extent_of(const std::byte* index, std::int64_t chunk, std::int64_t shard_bytes);

private:
    friend class ShardBuilder;

    BlockGrid grid_;
    CodecChain chain_;
    CodecChain index_chain_;
    bool is_index_first_;
    std::int64_t stored_index_bytes_;
};

/// Puts a shard together from its encoded chunks.
class ShardBuilder {
public:
    explicit ShardBuilder(const Sharding& sharding);

    void add(std::int64_t chunk, InBytes encoded);
    bool is_empty() const { return is_empty_; }
    std::size_t held_bytes() const { return held_.size(); }

    /// Hands over what it holds, for a shard that is too large for memory. Such a one ends with `finish_in`.
    void flush_to(const FileWriter& file);
    void finish_in(const FileWriter& file);
    Buffer finish();

private:
    Buffer stored_index() const;

    const Sharding& sharding_;
    std::vector<std::uint64_t> index_;
    Buffer held_;
    std::int64_t flushed_bytes_ = 0;
    bool is_empty_ = true;
};

/// For a shard that cannot be read in parts, as it is nested in another or has other codecs around it.
Codec whole_shard_codec(const Json& settings, ChunkForm& form);

}  // namespace loupe::zarr
