#include <algorithm>
#include <cstring>

#include "core/formats/hdf5/codecs/framed.h"
#include "core/io/codecs/framing.h"
#include "core/io/codecs/shuffle.h"
#include "core/tensor/error.h"

namespace loupe::hdf5 {
namespace {

using codecs::Compression;

constexpr std::string_view bitshuffle_name = "bitshuffle";

struct Bitshuffle {
    std::size_t item_bytes;
    std::size_t block_items;
    std::optional<Compression> compression;
    std::optional<int> level;
};

Bitshuffle bitshuffle_of(FilterParameters parameters) {
    const auto at = [&](std::size_t i) { return i < parameters.size() ? parameters[i] : 0; };
    Bitshuffle filter{at(2), at(3)};
    if (filter.block_items == 0) filter.block_items = std::max<std::size_t>(8192 / filter.item_bytes / 8 * 8, 128);
    if (at(4) != 0) filter.compression = at(4) == 2 ? Compression::Lz4Block : Compression::Zstd;
    if (at(5) != 0) filter.level = static_cast<int>(at(5));
    return filter;
}

/// Takes each 8 bytes for a square of bits, and transposes it.
void transpose_bit_squares(codecs::OutBytes bytes) {
    static_assert(std::endian::native == std::endian::little);
    for (std::size_t i = 0; i < bytes.size(); i += 8) {
        std::uint64_t square = 0;
        std::memcpy(&square, bytes.data() + i, sizeof square);
        const auto exchange = [&](std::uint64_t mask, unsigned distance) {
            const std::uint64_t differing = (square ^ square >> distance) & mask;
            square ^= differing | differing << distance;
        };
        exchange(0x00aa00aa00aa00aaU, 7);
        exchange(0x0000cccc0000ccccU, 14);
        exchange(0x00000000f0f0f0f0U, 28);
        std::memcpy(bytes.data() + i, &square, sizeof square);
    }
}

// These two take a block of a multiple of 8 items. Each plane of bytes is 8 rows of bits.

void items_to_bit_rows(std::size_t item_bytes, codecs::InBytes items, codecs::Buffer& planes, codecs::OutBytes rows) {
    planes.resize(items.size());
    codecs::shuffle(item_bytes, items, planes);
    transpose_bit_squares(planes);
    const std::size_t count = items.size() / item_bytes;
    for (std::size_t start = 0; start < items.size(); start += count) {
        codecs::shuffle(8, std::span(planes).subspan(start, count), rows.subspan(start, count));
    }
}

void bit_rows_to_items(std::size_t item_bytes, codecs::InBytes rows, codecs::Buffer& planes, codecs::OutBytes items) {
    planes.resize(rows.size());
    const std::size_t count = rows.size() / item_bytes;
    for (std::size_t start = 0; start < rows.size(); start += count) {
        codecs::unshuffle(8, rows.subspan(start, count), std::span(planes).subspan(start, count));
    }
    transpose_bit_squares(planes);
    codecs::unshuffle(item_bytes, planes, items);
}

/// 0 once fewer than 8 items remain, which are stored as they are.
std::size_t next_block_bytes(const Bitshuffle& filter, std::size_t remaining_bytes) {
    return std::min(filter.block_items, remaining_bytes / filter.item_bytes / 8 * 8) * filter.item_bytes;
}

}  // namespace

bool bitshuffle_takes(FilterParameters parameters) {
    return parameters.size() >= 3 && parameters[2] > 0 && (parameters.size() < 4 || parameters[3] % 8 == 0) &&
           (!bitshuffle_compresses(parameters) || parameters[4] == 2 || parameters[4] == 3);
}

bool bitshuffle_compresses(FilterParameters parameters) {
    return parameters.size() > 4 && parameters[4] != 0;
}

std::optional<std::size_t> decode_bitshuffle(FilterParameters parameters, codecs::InBytes from, codecs::OutBytes to) {
    Bitshuffle filter = bitshuffle_of(parameters);
    std::size_t size = from.size();
    if (filter.compression) {
        size = codecs::take_number<std::uint64_t>(from, std::endian::big, bitshuffle_name);
        const auto block_bytes = codecs::take_number<std::uint32_t>(from, std::endian::big, bitshuffle_name);
        if (block_bytes >= filter.item_bytes) filter.block_items = block_bytes / filter.item_bytes;
    }
    if (filter.block_items % 8 != 0 || codecs::is_impossible_size(size, from)) {
        codecs::throw_damaged_data(bitshuffle_name);
    }
    if (size > to.size()) return std::nullopt;
    to = to.first(size);
    codecs::Buffer planes;
    while (const std::size_t block_bytes = next_block_bytes(filter, to.size())) {
        const codecs::OutBytes block = to.first(block_bytes);
        codecs::InBytes rows = block;
        if (filter.compression) {
            const auto stored_bytes = codecs::take_number<std::uint32_t>(from, std::endian::big, bitshuffle_name);
            const codecs::InBytes stored = codecs::take_bytes(from, stored_bytes, bitshuffle_name);
            codecs::decode_exactly(codecs::decoder_of(*filter.compression), stored, block);
        } else {
            rows = codecs::take_bytes(from, block_bytes, bitshuffle_name);
        }
        bit_rows_to_items(filter.item_bytes, rows, planes, block);
        to = to.subspan(block_bytes);
    }
    std::ranges::copy(codecs::take_bytes(from, to.size(), bitshuffle_name), to.begin());
    return size;
}

codecs::Buffer encode_bitshuffle(FilterParameters parameters, codecs::InBytes from) {
    const Bitshuffle filter = bitshuffle_of(parameters);
    codecs::Buffer to;
    if (filter.compression) {
        if (filter.block_items > UINT32_MAX / filter.item_bytes) {
            throw Error(ErrorKind::NotImplemented, "its bitshuffle blocks are too large");
        }
        codecs::put_number<std::uint64_t>(to, from.size(), std::endian::big);
        codecs::put_number<std::uint32_t>(to, filter.block_items * filter.item_bytes, std::endian::big);
    }
    codecs::Buffer planes;
    codecs::Buffer block;
    while (const std::size_t block_bytes = next_block_bytes(filter, from.size())) {
        block.resize(block_bytes);
        items_to_bit_rows(filter.item_bytes, from.first(block_bytes), planes, block);
        if (filter.compression) {
            block = codecs::compress(*filter.compression, block, filter.level);
            codecs::put_number<std::uint32_t>(to, block.size(), std::endian::big);
        }
        codecs::put_bytes(to, block);
        from = from.subspan(block_bytes);
    }
    codecs::put_bytes(to, from);
    return to;
}

}  // namespace loupe::hdf5
