#include <algorithm>

#include "core/formats/zarr/codecs/codecs.h"
#include "core/io/codecs/checksums.h"
#include "core/io/codecs/framing.h"
#include "core/io/codecs/shuffle.h"

namespace loupe::zarr {
namespace {

using codecs::Compression;

int small_setting(const Json& value, int usual) {
    return static_cast<int>(std::clamp<std::int64_t>(value.integer_or(usual), INT32_MIN, INT32_MAX));
}

Codec plain_compressor(std::string name, Compression compression, int level) {
    return {.name = std::move(name), .decode = codecs::decoder_of(compression), .encode = [=](InBytes from) {
                return codecs::compress(compression, from, level);
            }};
}

Codec zstd_codec(const Json& settings) {
    return {.name = "zstd",
            .decode = codecs::decoder_of(Compression::Zstd),
            .encode = [level = small_setting(settings["level"], 0), has_checksum = settings["checksum"].text == "true"](
                          InBytes from) { return codecs::compress_zstd(from, level, has_checksum); }};
}

Codec lzma_codec(const Json& settings) {
    const std::int64_t format = settings["format"].integer_or(1);
    if (format == 3)
        throw Error(ErrorKind::NotImplemented, "it needs the codec 'lzma' in its raw format, which cannot be decoded");
    // The high bits of a preset are flags.
    const auto level = static_cast<int>(settings["preset"].integer_or(6) & 0x1f);
    return plain_compressor("lzma", format == 2 ? Compression::Lzma : Compression::Xz, level);
}

Codec blosc_codec(const Json& settings, DType dtype) {
    using Shuffle = codecs::BloscOptions::Shuffle;
    codecs::BloscOptions options{.compressor = settings["cname"].text_or("lz4"),
                                 .level = small_setting(settings["clevel"], 5)};
    options.item_bytes = settings["typesize"].integer_or(dtype.has_handles() ? 1 : dtype.item_bytes());
    const std::string& shuffle = settings["shuffle"].text;
    if (shuffle == "0" || shuffle == "noshuffle") options.shuffle = Shuffle::None;
    if (shuffle == "2" || shuffle == "bitshuffle" || (shuffle == "-1" && options.item_bytes == 1)) {
        options.shuffle = Shuffle::Bits;
    }
    return {.name = "Blosc", .decode = codecs::decoder_of(Compression::Blosc), .encode = [options](InBytes from) {
                return codecs::compress_blosc(from, options);
            }};
}

/// One block, after its size.
Codec lz4_codec() {
    const auto decode = [](InBytes from, OutBytes to) -> std::optional<std::size_t> {
        const std::size_t size = codecs::take_number<std::uint32_t>(from, std::endian::little, "LZ4");
        if (codecs::is_impossible_size(size, from)) codecs::throw_damaged_data("LZ4");
        if (size > to.size()) return std::nullopt;
        return codecs::try_decompress(Compression::Lz4Block, from, to.first(size));
    };
    const auto encode = [](InBytes from) {
        Buffer to;
        codecs::put_number<std::uint32_t>(to, from.size(), std::endian::little);
        codecs::put_bytes(to, codecs::compress(Compression::Lz4Block, from));
        return to;
    };
    return {.name = "LZ4", .decode = decode, .encode = encode};
}

std::optional<Codec> compressor_named(const std::string& name, const Json& settings, DType dtype) {
    if (name == "zstd") return zstd_codec(settings);
    if (name == "blosc") return blosc_codec(settings, dtype);
    if (name == "lz4") return lz4_codec();
    if (name == "lzma") return lzma_codec(settings);
    if (name == "gzip") return plain_compressor(name, Compression::Gzip, small_setting(settings["level"], 1));
    if (name == "zlib") return plain_compressor(name, Compression::Zlib, small_setting(settings["level"], 1));
    if (name == "bz2") return plain_compressor("bzip2", Compression::Bzip2, small_setting(settings["level"], 1));
    return std::nullopt;
}

constexpr std::size_t stored_sum_bytes = 4;

std::optional<Codec> checksum_named(const std::string& name, const Json& settings) {
    std::uint32_t (*sum_of)(InBytes) = nullptr;
    if (name == "crc32") sum_of = [](InBytes bytes) { return codecs::crc32(bytes); };
    if (name == "adler32") sum_of = codecs::adler32;
    if (name == "crc32c") sum_of = codecs::crc32c;
    if (name == "fletcher32") sum_of = codecs::fletcher32;
    if (sum_of == nullptr) return std::nullopt;
    const bool is_first =
        settings["location"].text_or(name == "crc32" || name == "adler32" ? "start" : "end") == "start";
    const auto verify = [=](InBytes from) {
        if (from.size() < stored_sum_bytes) throw Error(ErrorKind::BadFile, "it is too short to have a checksum");
        const InBytes data = from.subspan(is_first ? stored_sum_bytes : 0, from.size() - stored_sum_bytes);
        if (load_number<std::uint32_t>(&from[is_first ? 0 : data.size()]) == sum_of(data)) return data;
        throw Error(ErrorKind::BadFile, "its " + name + " checksum is wrong");
    };
    const auto encode = [=](InBytes from) {
        Buffer to;
        to.reserve(from.size() + stored_sum_bytes);
        if (!is_first) codecs::put_bytes(to, from);
        codecs::put_number(to, sum_of(from), std::endian::little);
        if (is_first) codecs::put_bytes(to, from);
        return to;
    };
    return Codec{.name = name, .verify = verify, .encode = encode};
}

Codec shuffle_codec(const Json& settings, DType dtype) {
    const auto item_bytes =
        static_cast<std::size_t>(std::max<std::int64_t>(settings["elementsize"].integer_or(dtype.item_bytes()), 1));
    const auto decode = [item_bytes](InBytes from, OutBytes to) -> std::optional<std::size_t> {
        if (from.size() > to.size()) return std::nullopt;
        codecs::unshuffle(item_bytes, from, to.first(from.size()));
        return from.size();
    };
    const auto encode = [item_bytes](InBytes from) {
        Buffer to(from.size());
        codecs::shuffle(item_bytes, from, to);
        return to;
    };
    return {.name = "shuffle", .decode = decode, .encode = encode};
}

}  // namespace

std::optional<Codec> byte_codec(const std::string& name, const Json& settings, ChunkForm& form) {
    if (name == "shuffle") return shuffle_codec(settings, form.dtype());
    if (auto checksum = checksum_named(name, settings)) {
        if (form.size_bytes) *form.size_bytes += stored_sum_bytes;
        return checksum;
    }
    std::optional<Codec> compressor = compressor_named(name, settings, form.dtype());
    if (compressor) form.size_bytes.reset();
    return compressor;
}

}  // namespace loupe::zarr
