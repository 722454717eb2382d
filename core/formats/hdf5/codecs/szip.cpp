extern "C" {
#include <szlib.h>
}

#include <algorithm>

#include "core/formats/hdf5/codecs/framed.h"
#include "core/io/codecs/framing.h"
#include "core/tensor/error.h"

namespace loupe::hdf5 {
namespace {

SZ_com_t szip_options(FilterParameters parameters) {
    return {.options_mask = static_cast<int>(parameters[0]),
            .bits_per_pixel = static_cast<int>(parameters[2]),
            .pixels_per_block = static_cast<int>(parameters[1]),
            .pixels_per_scanline = static_cast<int>(parameters[3])};
}

/// The library assumes it.
bool is_whole_pixels(const SZ_com_t& options, std::size_t size_bytes) {
    return size_bytes % std::bit_ceil(static_cast<std::size_t>(options.bits_per_pixel + 7) / 8) == 0;
}

}  // namespace

bool szip_takes(FilterParameters parameters) {
    if (parameters.size() != 4) return false;
    const auto [mask, bits, block, line] = szip_options(parameters);
    return ((bits >= 1 && bits <= 32) || bits == 64) && block >= 2 && block <= SZ_MAX_PIXELS_PER_BLOCK &&
           block % 2 == 0 && line >= block && line <= SZ_MAX_PIXELS_PER_SCANLINE;
}

std::optional<std::size_t> decode_szip(FilterParameters parameters, codecs::InBytes from, codecs::OutBytes to) {
    SZ_com_t options = szip_options(parameters);
    const std::size_t size = codecs::take_number<std::uint32_t>(from, std::endian::little, "szip");
    if (size == 0 || codecs::is_impossible_size(size, from) || !is_whole_pixels(options, size)) {
        codecs::throw_damaged_data("szip");
    }
    if (size > to.size()) return std::nullopt;
    std::size_t given = size;
    if (SZ_BufftoBuffDecompress(to.data(), &given, from.data(), from.size(), &options) != SZ_OK || given != size) {
        codecs::throw_damaged_data("szip");
    }
    return size;
}

codecs::Buffer encode_szip(FilterParameters parameters, codecs::InBytes from) {
    SZ_com_t options = szip_options(parameters);
    codecs::Buffer to;
    codecs::put_number<std::uint32_t>(to, from.size(), std::endian::little);
    const std::size_t header_bytes = to.size();
    // Padding can double each line, and fill up the last one.
    std::size_t size = 3 * from.size() + 8 * SZ_MAX_PIXELS_PER_SCANLINE;
    to.resize(header_bytes + size);
    const bool is_done = is_whole_pixels(options, from.size()) &&
                         SZ_BufftoBuffCompress(&to[header_bytes], &size, from.data(), from.size(), &options) == SZ_OK;
    to.resize(header_bytes + size);
    // It drops the bits above its number per pixel.
    codecs::Buffer kept(from.size());
    if (!is_done || !decode_szip(parameters, to, kept) || !std::ranges::equal(kept, from)) {
        throw Error(ErrorKind::NotImplemented, "its szip compression cannot hold these values");
    }
    return to;
}

}  // namespace loupe::hdf5
