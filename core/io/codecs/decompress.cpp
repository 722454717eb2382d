#include <blosc.h>
#include <bzlib.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <memory>
#include <new>

#include "core/io/byte_reader.h"
#include "core/io/codecs/compression.h"
#include "core/io/codecs/lzf_library.h"
#include "core/tensor/error.h"

namespace loupe::codecs {
namespace {

using DecodedSize = std::optional<std::size_t>;

/// For the libraries that count in `int`.
int size_as_int(std::size_t size_bytes) {
    return static_cast<int>(std::min<std::size_t>(size_bytes, INT_MAX));
}

DecodedSize from_deflate(bool is_gzip, InBytes from, OutBytes to) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!state) throw std::bad_alloc();
    const auto inflate = is_gzip ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
    std::size_t size = 0;
    // A gzip stream may have several members, and zeros after them.
    do {
        std::size_t taken = 0;
        std::size_t given = 0;
        const auto result =
            inflate(state.get(), from.data(), from.size(), to.data() + size, to.size() - size, &taken, &given);
        if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
        if (result != LIBDEFLATE_SUCCESS) throw_damaged_data("gzip");
        from = from.subspan(taken);
        size += given;
    } while (is_gzip && !from.empty() && from.front() != std::byte{0});
    return size;
}

DecodedSize from_zstd(InBytes from, OutBytes to) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!state) throw std::bad_alloc();
    const std::size_t size = ZSTD_decompressDCtx(state.get(), to.data(), to.size(), from.data(), from.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
    if (ZSTD_isError(size) != 0) throw_damaged_data("zstd");
    return size;
}

DecodedSize from_lz4(InBytes from, OutBytes to) {
    const int size = LZ4_decompress_safe(reinterpret_cast<const char*>(from.data()), reinterpret_cast<char*>(to.data()),
                                         size_as_int(from.size()), size_as_int(to.size()));
    if (size < 0) throw_damaged_data("LZ4");
    return static_cast<std::size_t>(size);
}

DecodedSize from_blosc(InBytes from, OutBytes to) {
    if (from.size() < BLOSC_MIN_HEADER_LENGTH) throw_damaged_data("Blosc");
    if (std::to_integer<int>(from[0]) > BLOSC_VERSION_FORMAT) {
        throw Error(ErrorKind::BadFile, "its Blosc data is damaged, or is Blosc2, which cannot be decoded");
    }
    // The library believes the header about where the buffer ends.
    const auto stored_bytes = load_number<std::uint32_t>(&from[12]);
    std::size_t size = 0;
    if (stored_bytes > from.size() || blosc_cbuffer_validate(from.data(), stored_bytes, &size) != 0 ||
        is_impossible_size(size, from)) {
        throw_damaged_data("Blosc");
    }
    if (size > to.size()) return std::nullopt;
    if (size > 0 && blosc_decompress_ctx(from.data(), to.data(), size, 1) != size_as_int(size)) {
        throw_damaged_data("Blosc");
    }
    return size;
}

DecodedSize from_bzip2(InBytes from, OutBytes to) {
    auto size = static_cast<unsigned>(size_as_int(to.size()));
    const int result = BZ2_bzBuffToBuffDecompress(reinterpret_cast<char*>(to.data()), &size,
                                                  const_cast<char*>(reinterpret_cast<const char*>(from.data())),
                                                  static_cast<unsigned>(size_as_int(from.size())), 0, 0);
    if (result == BZ_OUTBUFF_FULL) return std::nullopt;
    if (result != BZ_OK) throw_damaged_data("bzip2");
    return size;
}

DecodedSize from_lzma(InBytes from, OutBytes to) {
    constexpr std::uint64_t most_memory_bytes = 256 << 20;  // The highest preset needs 65 MiB.
    lzma_stream stream{};
    const std::unique_ptr<lzma_stream, decltype(&lzma_end)> ender(&stream, lzma_end);
    if (lzma_auto_decoder(&stream, most_memory_bytes, LZMA_CONCATENATED) != LZMA_OK) throw std::bad_alloc();
    stream.next_in = reinterpret_cast<const std::uint8_t*>(from.data());
    stream.avail_in = from.size();
    stream.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    stream.avail_out = to.size();
    lzma_ret result = LZMA_OK;
    while (result == LZMA_OK) result = lzma_code(&stream, LZMA_FINISH);
    if (result == LZMA_STREAM_END) return to.size() - stream.avail_out;
    if (result == LZMA_BUF_ERROR && stream.avail_out == 0) return std::nullopt;
    if (result == LZMA_MEMLIMIT_ERROR) throw Error(ErrorKind::BadFile, "its lzma dictionary is over 256 MiB");
    throw_damaged_data("lzma");
}

DecodedSize from_lzf(InBytes from, OutBytes to) {
    errno = 0;
    const unsigned size = lzf_decompress(from.data(), static_cast<unsigned>(size_as_int(from.size())), to.data(),
                                         static_cast<unsigned>(size_as_int(to.size())));
    if (size > 0) return size;
    if (errno == E2BIG) return std::nullopt;
    throw_damaged_data("LZF");
}

}  // namespace

std::string_view name_of(Compression compression) {
    switch (compression) {
        case Compression::Zlib:
        case Compression::Gzip: return "gzip";
        case Compression::Zstd: return "zstd";
        case Compression::Lz4Block: return "LZ4";
        case Compression::Blosc: return "Blosc";
        case Compression::Bzip2: return "bzip2";
        case Compression::Xz:
        case Compression::Lzma: return "lzma";
        case Compression::Lzf: break;
    }
    return "LZF";
}

std::optional<std::size_t> try_decompress(Compression compression, InBytes from, OutBytes to) {
    // Only LZF writes nothing for nothing.
    if (from.empty() && compression == Compression::Lzf) return 0;
    if (from.empty()) throw_damaged_data(name_of(compression));
    if (to.empty()) {
        // Some of the libraries want room even for nothing.
        std::byte spare{};
        return try_decompress(compression, from, {&spare, 1}) == 0U ? DecodedSize(0) : std::nullopt;
    }
    switch (compression) {
        case Compression::Zlib: return from_deflate(false, from, to);
        case Compression::Gzip: return from_deflate(true, from, to);
        case Compression::Zstd: return from_zstd(from, to);
        case Compression::Lz4Block: return from_lz4(from, to);
        case Compression::Blosc: return from_blosc(from, to);
        case Compression::Bzip2: return from_bzip2(from, to);
        case Compression::Xz:
        case Compression::Lzma: return from_lzma(from, to);
        case Compression::Lzf: break;
    }
    return from_lzf(from, to);
}

Decoder decoder_of(Compression compression) {
    return [compression](InBytes from, OutBytes to) { return try_decompress(compression, from, to); };
}

void decode_exactly(const Decoder& decoder, InBytes from, OutBytes to) {
    const DecodedSize size = decoder(from, to);
    if (size == to.size()) return;
    throw Error(ErrorKind::BadFile,
                size ? fmt::format("its data is damaged: it holds {} bytes, not {}", *size, to.size())
                     : fmt::format("its data is damaged: it holds more than {} bytes", to.size()));
}

Buffer decode_up_to(const Decoder& decoder, InBytes from, std::size_t most_bytes) {
    constexpr std::size_t growth = 4;
    for (std::size_t room_bytes = (from.size() + 1024) * growth;; room_bytes *= growth) {
        Buffer to(std::min(room_bytes, most_bytes));
        if (const DecodedSize size = decoder(from, to)) {
            to.resize(*size);
            return to;
        }
        if (room_bytes >= most_bytes) {
            throw Error(ErrorKind::BadFile, fmt::format("it decompresses to more than {} bytes", most_bytes));
        }
    }
}

void throw_damaged_data(std::string_view name) {
    throw Error(ErrorKind::BadFile, fmt::format("its {} data is damaged", name));
}

bool is_impossible_size(std::uint64_t claimed_bytes, InBytes from) {
    // zstd goes farthest, with 128 KiB from 4 bytes.
    return claimed_bytes >> 15U > from.size();
}

}  // namespace loupe::codecs
