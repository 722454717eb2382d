#include "core/source/packed_source.h"

#include <fmt/core.h>

#include <numeric>
#include <vector>

#include "core/source/blocks.h"
#include "core/source/coded_source.h"

namespace loupe {
namespace {

constexpr std::int64_t packed_block_elements = 512 << 10;

template <int Bits>
struct BitGroup {
    /// The fewest elements that fill whole bytes.
    static constexpr int elements = 8 / std::gcd(Bits, 8);
    static constexpr int bytes = elements * Bits / 8;

    static void unpack(const std::byte* packed, std::int64_t count, std::byte* unpacked) {
        for (; count > 0; --count, packed += bytes, unpacked += elements) {
            std::uint32_t word = 0;
            for (int byte = 0; byte < bytes; ++byte) word |= std::to_integer<std::uint32_t>(packed[byte]) << 8 * byte;
#pragma GCC unroll 4
            for (int i = 0; i < elements; ++i)
                unpacked[i] = static_cast<std::byte>((word >> Bits * i) & ((1U << Bits) - 1));
        }
    }

    static BlockCoding coding() {
        return {elements, bytes, unpack};
    }
};

BlockCoding packed_coding(DType dtype) {
    switch (dtype.item_bits()) {
        case 2: return BitGroup<2>::coding();
        case 4: return BitGroup<4>::coding();
        case 6: return BitGroup<6>::coding();
        default: throw_invalid(dtype.name() + " is not a sub-byte type");
    }
}

/// Writes a block of a contiguous grid, and returns the number of bytes that it starts.
std::int64_t write_packed_block(const FileWriter& file, std::int64_t offset_bytes, const Source& values,
                                const Region& block, const std::stop_token& stop) {
    const Tensor elements = values.read(block, stop);
    const std::int64_t count = block.num_elements();
    const std::int64_t position = Layout::row_major(values.shape()).slice(block).offset();
    const int bits = static_cast<int>(values.dtype().item_bits());
    const int skipped_bits = static_cast<int>(position % 8) * bits % 8;
    const std::int64_t bytes_before = packed_size_bytes(position, values.dtype());
    const std::int64_t start_bytes = offset_bytes + bytes_before - (skipped_bits > 0 ? 1 : 0);

    std::vector<std::byte> packed(static_cast<std::size_t>(divide_up(skipped_bits + count * bits, 8)));
    const auto old_byte = [&](std::int64_t index) {
        std::byte byte{};
        file.read(start_bytes + index, {&byte, 1});
        return std::to_integer<unsigned>(byte);
    };
    unsigned pending = skipped_bits > 0 ? old_byte(0) & ((1U << skipped_bits) - 1) : 0;
    int pending_bits = skipped_bits;
    std::byte* next = packed.data();
    for (const std::byte element : std::span(elements.view().data(), static_cast<std::size_t>(count))) {
        pending |= (std::to_integer<unsigned>(element) & ((1U << bits) - 1)) << pending_bits;
        pending_bits += bits;
        if (pending_bits < 8) continue;
        *next++ = static_cast<std::byte>(pending);
        pending >>= 8;
        pending_bits -= 8;
    }
    if (pending_bits > 0) {
        *next = static_cast<std::byte>(pending | (old_byte(std::ssize(packed) - 1) >> pending_bits << pending_bits));
    }
    file.write(start_bytes, packed);
    return packed_size_bytes(position + count, values.dtype()) - bytes_before;
}

}  // namespace

std::int64_t packed_size_bytes(std::int64_t element_count, DType dtype) {
    return element_count / 8 * dtype.item_bits() + divide_up(element_count % 8 * dtype.item_bits(), 8);
}

SourcePtr make_packed_source(BytesPtr file, std::int64_t offset_bytes, const Shape& shape, DType dtype) {
    const BlockCoding coding = packed_coding(dtype);
    const std::int64_t size_bytes = packed_size_bytes(shape.num_elements(), dtype);
    if (size_bytes == 0) offset_bytes = 0;
    if (offset_bytes < 0 || size_bytes > file->size_bytes() - offset_bytes) {
        throw Error(ErrorKind::BadFile,
                    fmt::format("{}: the file is truncated: its {} bytes cannot hold {} {} at offset {}", file->name(),
                                file->size_bytes(), dtype.name(), shape.to_string(), offset_bytes));
    }
    return std::make_shared<CodedSource>(bytes_within(std::move(file), {offset_bytes, size_bytes}), coding, shape,
                                         dtype);
}

void patch_packed(const FileWriter& file, std::int64_t offset_bytes, const Source& values,
                  const std::function<bool(const Region&)>& touches, Progress& progress) {
    const BlockGrid grid = BlockGrid::contiguous(values.shape(), packed_block_elements / 8);
    const std::vector<std::int64_t> changed = grid.find(touches, progress.stop());
    const std::int64_t block_bytes = packed_size_bytes(grid.block_shape().num_elements(), values.dtype());
    progress.expect(std::ssize(changed) * block_bytes);
    for (const std::int64_t number : changed) {
        write_packed_block(file, offset_bytes, values, grid[number], progress.stop());
        progress.advance(block_bytes);
    }
}

void write_packed(const FileWriter& file, std::int64_t offset_bytes, const Source& values, Progress& progress) {
    const BlockGrid grid = BlockGrid::contiguous(values.shape(), packed_block_elements);
    for (std::int64_t number = 0; number < grid.count(); ++number) {
        progress.advance(write_packed_block(file, offset_bytes, values, grid[number], progress.stop()));
    }
}

}  // namespace loupe
