#include <algorithm>

#include "core/formats/hdf5/codecs/framed.h"
#include "core/io/codecs/framing.h"

namespace loupe::hdf5 {

using codecs::Compression;

std::optional<std::size_t> decode_lz4(codecs::InBytes from, codecs::OutBytes to) {
    const auto size = codecs::take_number<std::uint64_t>(from, std::endian::big, "LZ4");
    const std::size_t block_bytes = codecs::take_number<std::uint32_t>(from, std::endian::big, "LZ4");
    if (codecs::is_impossible_size(size, from)) codecs::throw_damaged_data("LZ4");
    if (size > to.size()) return std::nullopt;
    for (std::size_t done = 0; done < size; done += block_bytes) {
        const auto stored_bytes = codecs::take_number<std::uint32_t>(from, std::endian::big, "LZ4");
        const codecs::InBytes stored = codecs::take_bytes(from, stored_bytes, "LZ4");
        const codecs::OutBytes block = to.subspan(done, std::min<std::size_t>(block_bytes, size - done));
        if (stored.size() == block.size()) {
            std::ranges::copy(stored, block.begin());
        } else {
            codecs::decode_exactly(codecs::decoder_of(Compression::Lz4Block), stored, block);
        }
    }
    return size;
}

codecs::Buffer encode_lz4(FilterParameters parameters, codecs::InBytes from) {
    constexpr std::size_t usual_block_bytes = 1 << 30;
    const std::size_t wanted_bytes = parameters.empty() || parameters[0] == 0 ? usual_block_bytes : parameters[0];
    const std::size_t block_bytes = std::min({wanted_bytes, usual_block_bytes, from.size()});
    codecs::Buffer to;
    codecs::put_number<std::uint64_t>(to, from.size(), std::endian::big);
    codecs::put_number<std::uint32_t>(to, block_bytes, std::endian::big);
    for (std::size_t done = 0; done < from.size(); done += block_bytes) {
        const codecs::InBytes block = from.subspan(done, std::min(block_bytes, from.size() - done));
        const codecs::Buffer packed = codecs::compress(Compression::Lz4Block, block);
        const codecs::InBytes stored = packed.size() < block.size() ? codecs::InBytes(packed) : block;
        codecs::put_number<std::uint32_t>(to, stored.size(), std::endian::big);
        codecs::put_bytes(to, stored);
    }
    return to;
}

}  // namespace loupe::hdf5
