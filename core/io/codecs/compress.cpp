#include <blosc.h>
#include <bzlib.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "core/io/codecs/compression.h"
#include "core/io/codecs/lzf_library.h"
#include "core/tensor/error.h"

namespace loupe::codecs {
namespace {

/// Room for what any of the libraries makes of noise.
Buffer room_to_compress(Compression compression, InBytes from) {
    // Several of them count in `int`.
    const bool counts_far = compression == Compression::Zlib || compression == Compression::Gzip ||
                            compression == Compression::Zstd || compression == Compression::Xz;
    if (!counts_far && from.size() > std::size_t{1900} << 20) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("{} bytes are too many for {}", from.size(), name_of(compression)));
    }
    return Buffer(from.size() + from.size() / 16 + 1024);
}

/// Most of the libraries report a failure as a size of 0.
Buffer cut_to_result(Compression compression, Buffer room, std::size_t size_bytes) {
    if (size_bytes == 0 || size_bytes > room.size()) {
        throw Error(ErrorKind::Internal, fmt::format("{} could not compress a chunk", name_of(compression)));
    }
    room.resize(size_bytes);
    return room;
}

std::size_t to_deflate(bool is_gzip, int level, InBytes from, OutBytes to) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
        libdeflate_alloc_compressor(level < 0 ? 6 : std::min(level, 9)), libdeflate_free_compressor);
    if (!state) throw std::bad_alloc();
    const auto deflate = is_gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress;
    return deflate(state.get(), from.data(), from.size(), to.data(), to.size());
}

std::size_t to_bzip2(int level, InBytes from, OutBytes to) {
    auto size = static_cast<unsigned>(to.size());
    char nothing = 0;  // The library refuses a null pointer.
    char* const start = from.empty() ? &nothing : const_cast<char*>(reinterpret_cast<const char*>(from.data()));
    const int result = BZ2_bzBuffToBuffCompress(reinterpret_cast<char*>(to.data()), &size, start,
                                                static_cast<unsigned>(from.size()), std::clamp(level, 1, 9), 0, 0);
    return result == BZ_OK ? size : 0;
}

std::size_t to_lzma(bool is_xz, int level, InBytes from, OutBytes to) {
    lzma_options_lzma options{};
    if (lzma_lzma_preset(&options, static_cast<std::uint32_t>(std::clamp(level, 0, 9))) != 0) return 0;
    // A dictionary beyond the input would only take memory, ten times its size.
    while (options.dict_size / 2 >= std::max<std::size_t>(from.size(), LZMA_DICT_SIZE_MIN)) options.dict_size /= 2;
    const std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
    lzma_stream stream{};
    const std::unique_ptr<lzma_stream, decltype(&lzma_end)> ender(&stream, lzma_end);
    lzma_ret result =
        is_xz ? lzma_stream_encoder(&stream, filters.data(), LZMA_CHECK_CRC64) : lzma_alone_encoder(&stream, &options);
    stream.next_in = reinterpret_cast<const std::uint8_t*>(from.data());
    stream.avail_in = from.size();
    stream.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    stream.avail_out = to.size();
    while (result == LZMA_OK) result = lzma_code(&stream, LZMA_FINISH);
    return result == LZMA_STREAM_END ? to.size() - stream.avail_out : 0;
}

std::size_t to_lz4(InBytes from, OutBytes to) {
    return static_cast<std::size_t>(LZ4_compress_default(reinterpret_cast<const char*>(from.data()),
                                                         reinterpret_cast<char*>(to.data()),
                                                         static_cast<int>(from.size()), static_cast<int>(to.size())));
}

}  // namespace

Buffer compress(Compression compression, InBytes from, std::optional<int> level) {
    if (compression == Compression::Zstd) return compress_zstd(from, level.value_or(0), false);
    if (compression == Compression::Blosc) return compress_blosc(from, {.level = level.value_or(5)});
    if (compression == Compression::Lzf && from.empty()) return {};
    Buffer to = room_to_compress(compression, from);
    const std::size_t size = [&]() -> std::size_t {
        switch (compression) {
            case Compression::Zlib: return to_deflate(false, level.value_or(6), from, to);
            case Compression::Gzip: return to_deflate(true, level.value_or(6), from, to);
            case Compression::Lz4Block: return to_lz4(from, to);
            case Compression::Bzip2: return to_bzip2(level.value_or(9), from, to);
            case Compression::Xz: return to_lzma(true, level.value_or(6), from, to);
            case Compression::Lzma: return to_lzma(false, level.value_or(6), from, to);
            default:
                return lzf_compress(from.data(), static_cast<unsigned>(from.size()), to.data(),
                                    static_cast<unsigned>(to.size()));
        }
    }();
    return cut_to_result(compression, std::move(to), size);
}

Buffer compress_zstd(InBytes from, int level, bool has_checksum) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!state) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(state.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(state.get(), ZSTD_c_checksumFlag, has_checksum ? 1 : 0);
    Buffer to = room_to_compress(Compression::Zstd, from);
    const std::size_t size = ZSTD_compress2(state.get(), to.data(), to.size(), from.data(), from.size());
    return cut_to_result(Compression::Zstd, std::move(to), size);
}

Buffer compress_blosc(InBytes from, const BloscOptions& options) {
    Buffer to = room_to_compress(Compression::Blosc, from);
    const char* const wanted = options.compressor.c_str();
    const bool is_item = options.item_bytes >= 1 && options.item_bytes <= BLOSC_MAX_TYPESIZE;
    const int size = blosc_compress_ctx(std::clamp(options.level, 0, 9), static_cast<int>(options.shuffle),
                                        is_item ? options.item_bytes : 1, from.size(), from.data(), to.data(),
                                        from.size() + BLOSC_MAX_OVERHEAD,
                                        blosc_compname_to_compcode(wanted) < 0 ? "lz4" : wanted, 0, 1);
    return cut_to_result(Compression::Blosc, std::move(to), static_cast<std::size_t>(std::max(size, 0)));
}

}  // namespace loupe::codecs
