#pragma once

#include <memory>

#include "core/formats/zarr/data_type.h"
#include "core/io/bytes.h"
#include "core/io/codecs/compression.h"

namespace loupe::zarr {

using codecs::Buffer;
using codecs::InBytes;
using codecs::OutBytes;

/// The most that is decoded or encoded in one piece.
constexpr std::int64_t largest_chunk_bytes = std::int64_t{1} << 31;

/// What decoded handles point into.
using KeptBuffers = std::vector<std::shared_ptr<const void>>;

/// A chunk between two codecs.
struct ChunkForm {
    Shape shape;
    /// It gives the dtype.
    Scalar fill_value;
    /// Nothing where it depends on the values.
    std::optional<std::size_t> size_bytes;

    /// Of plain elements. Its size is unknown if it is over `largest_chunk_bytes`.
    static ChunkForm of(const Shape& shape, const Scalar& fill_value);
    DType dtype() const { return fill_value.dtype(); }
};

/// One step between the elements of a chunk and its stored bytes. Whatever makes one also advances a ChunkForm.
struct Codec {
    /// For people.
    std::string name;
    // It has one of these four.
    codecs::Decoder decode;
    std::function<void(InBytes from, OutBytes to, KeptBuffers& kept)> decode_keeping;
    /// Checks a checksum, and returns the rest.
    std::function<InBytes(InBytes)> verify;
    /// It serves both ways, on any whole elements.
    Swap swap;

    /// Null for a swap, and for a codec that changes values.
    std::function<Buffer(InBytes)> encode;
};

/// The codecs of a chunk, in the order of encoding. Safe from several threads, once it is built.
class CodecChain {
public:
    explicit CodecChain(ChunkForm form) : first_(form), last_(std::move(form)) {}

    /// `make` is given the form that the codecs so far leave, and changes it into its own.
    void add(const std::function<Codec(ChunkForm&)>& make);

    const ChunkForm& decoded_form() const { return first_; }
    const ChunkForm& encoded_form() const { return last_; }
    /// ", shuffle, zstd"
    std::string names() const;
    /// The first that cannot store every value; empty if there is none.
    std::string lossy_name() const;
    /// Whether each element is stored in its row-major place, so that any part can be read by itself.
    bool is_plain() const;

    /// Throws BadFile unless the chunk is intact and fills `values`. Handles point into `encoded` and `kept`.
    void decode(InBytes encoded, OutBytes values, KeptBuffers& kept) const;
    /// The same from an extent, whose bytes `kept` gets too.
    void read(const Bytes& file, platform::Extent extent, OutBytes values, KeptBuffers& kept) const;
    /// Some elements of a plain chunk.
    void read_part(const Bytes& file, std::int64_t offset_bytes, OutBytes values) const;
    Buffer encode(InBytes values) const;

private:
    struct Step {
        Codec codec;
        std::optional<std::size_t> decoded_bytes;
    };

    /// Of any stage whose size is unknown.
    std::size_t most_bytes() const;

    ChunkForm first_;
    ChunkForm last_;
    std::vector<Step> steps_;
};

/// Whether packed elements all are that value, bit for bit. Text and bytes of variable length go by their content.
bool is_all_fill(InBytes values, const Scalar& fill_value);

}  // namespace loupe::zarr
