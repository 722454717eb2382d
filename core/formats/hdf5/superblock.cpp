#include "core/formats/hdf5/superblock.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace loupe::hdf5 {
namespace {

std::uint32_t little_endian_word(std::span<const std::byte> bytes, std::size_t offset) {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < 4 && offset + i < bytes.size(); ++i) {
        word |= std::to_integer<std::uint32_t>(bytes[offset + i]) << (8 * i);
    }
    return word;
}

/// Jenkins's lookup3 hash, which HDF5 puts after its metadata.
std::uint32_t metadata_checksum(std::span<const std::byte> bytes) {
    std::array<std::uint32_t, 3> state{};
    state.fill(0xdeadbeefU + static_cast<std::uint32_t>(bytes.size()));
    for (;; bytes = bytes.subspan(12)) {
        for (std::size_t i = 0; i < 3; ++i) state[i] += little_endian_word(bytes, 4 * i);
        if (bytes.size() <= 12) break;
        std::size_t i = 0;
        for (const int rotation : {4, 6, 8, 16, 19, 4}) {
            std::uint32_t& previous = state[(i + 2) % 3];
            state[i % 3] = (state[i % 3] - previous) ^ std::rotl(previous, rotation);
            previous += state[++i % 3];
        }
    }
    std::size_t i = 2;
    for (const int rotation : {14, 11, 25, 16, 4, 14, 24}) {
        const std::uint32_t previous = state[(i + 2) % 3];
        state[i % 3] = (state[i % 3] ^ previous) - std::rotl(previous, rotation);
        ++i;
    }
    return state[2];
}

}  // namespace

std::optional<std::int64_t> find_superblock(const File& file) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    std::array<char, signature.size()> found{};
    // Each further place would cost a request, in files of every other format too.
    constexpr std::int64_t most_remote_bytes = 16 << 10;
    const std::int64_t end = file.is_remote() ? std::min(file.size_bytes(), most_remote_bytes) : file.size_bytes();
    for (std::int64_t offset = 0; offset + std::ssize(found) <= end; offset = std::max<std::int64_t>(512, 2 * offset)) {
        file.read(offset, std::as_writable_bytes(std::span(found)));
        if (std::ranges::equal(found, signature)) return offset;
    }
    return std::nullopt;
}

std::optional<Overlay> unmarked_superblock(const File& file) {
    // After the signature: the version, the size of an address, that of a length, the marks, four addresses, a
    // checksum.
    constexpr std::size_t version_at = 8;
    constexpr std::size_t address_size_at = 9;
    constexpr std::size_t marks_at = 11;
    constexpr std::byte writer_marks{0b101};

    const auto offset = find_superblock(file);
    if (!offset) return std::nullopt;
    std::vector<std::byte> bytes(marks_at + 1);
    file.read(*offset, bytes);
    if (bytes[version_at] != std::byte{3} || (bytes[marks_at] & writer_marks) == std::byte{0}) return std::nullopt;

    const std::size_t checksum_at = bytes.size() + 4 * std::to_integer<std::size_t>(bytes[address_size_at]);
    bytes.resize(checksum_at + 4);
    file.read(*offset, bytes);
    const auto checked = std::span(bytes).first(checksum_at);
    if (metadata_checksum(checked) != little_endian_word(bytes, checksum_at)) return std::nullopt;
    bytes[marks_at] &= ~writer_marks;
    const std::uint32_t checksum = metadata_checksum(checked);
    for (std::size_t i = 0; i < 4; ++i) bytes[checksum_at + i] = static_cast<std::byte>(checksum >> (8 * i));
    return Overlay{*offset, std::move(bytes)};
}

}  // namespace loupe::hdf5
