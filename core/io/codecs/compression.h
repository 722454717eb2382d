#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Whole buffers through the compression libraries, on any thread. Damaged data throws BadFile, with a cause that
/// continues a sentence about the buffer: "its zstd data is damaged". No size in the data is trusted.
namespace loupe::codecs {

using Buffer = std::vector<std::byte>;
using InBytes = std::span<const std::byte>;
using OutBytes = std::span<std::byte>;

enum class Compression : std::uint8_t {
    Zlib,
    Gzip,
    Zstd,
    Lz4Block,  ///< It does not tell its size, so too little room looks like damage.
    Blosc,     ///< Version 1.
    Bzip2,
    Xz,
    Lzma,  ///< The format before xz. Either of the two decodes both.
    Lzf,
};

std::string_view name_of(Compression compression);

/// Returns the size of what it wrote, or nothing if there was too little room.
using Decoder = std::function<std::optional<std::size_t>(InBytes from, OutBytes to)>;

/// A Decoder.
std::optional<std::size_t> try_decompress(Compression compression, InBytes from, OutBytes to);
Decoder decoder_of(Compression compression);

/// Throws BadFile unless the result fills `to`.
void decode_exactly(const Decoder& decoder, InBytes from, OutBytes to);
/// For a result of unknown size. Throws BadFile if it exceeds `most_bytes`.
Buffer decode_up_to(const Decoder& decoder, InBytes from, std::size_t most_bytes);

/// Throws "its `name` data is damaged".
[[noreturn]] void throw_damaged_data(std::string_view name);
/// Whether a size that compressed data claims for itself is more than LZ4, zstd or szip can make of so few bytes.
bool is_impossible_size(std::uint64_t claimed_bytes, InBytes from);

/// A level is brought into the library's range. Nothing means its usual one.
Buffer compress(Compression compression, InBytes from, std::optional<int> level = std::nullopt);
Buffer compress_zstd(InBytes from, int level, bool has_checksum);

struct BloscOptions {
    enum class Shuffle : std::uint8_t { None, Bytes, Bits };

    /// One that this build lacks gives way to LZ4, since each buffer names its own.
    std::string compressor = "lz4";
    int level = 5;
    Shuffle shuffle = Shuffle::Bytes;
    std::size_t item_bytes = 1;
};
Buffer compress_blosc(InBytes from, const BloscOptions& options);

}  // namespace loupe::codecs
