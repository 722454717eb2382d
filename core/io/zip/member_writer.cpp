#include "core/io/zip/member_writer.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "core/compute/parallel.h"
#include "core/tensor/shape.h"

namespace loupe::zip {
namespace {

constexpr std::int64_t deflated_piece_bytes = 512 << 10;

/// What a difference between two checksums becomes when as many equal bytes follow on both sides.
std::uint32_t carried_over(std::uint32_t difference, std::int64_t count_bytes) {
    // On Windows, zlib counts in 32 bits.
    while (count_bytes > 0) {
        const auto step =
            static_cast<z_off_t>(std::min<std::int64_t>(count_bytes, std::numeric_limits<z_off_t>::max()));
        difference = static_cast<std::uint32_t>(crc32_combine(difference, 0, step));
        count_bytes -= step;
    }
    return difference;
}

std::uint32_t crc_of_zeros(std::int64_t count_bytes) {
    return ~carried_over(~0U, count_bytes);
}

void read_written(const FileWriter& file, std::int64_t offset_bytes, std::span<std::byte> bytes) {
    if (file.read(offset_bytes, bytes) == bytes.size()) return;
    throw Error(ErrorKind::Io, "cannot write: the file became shorter meanwhile");
}

/// Ends on a whole byte, so that the pieces of a stream can be joined.
std::vector<std::byte> deflated_piece(std::span<std::byte> content, bool is_last) {
    std::vector<std::byte> packed(content.size() + content.size() / 256 + 64);
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw Error(ErrorKind::OutOfMemory, "there is not enough memory to deflate");
    }
    stream.next_in = reinterpret_cast<Bytef*>(content.data());
    stream.avail_in = static_cast<uInt>(content.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    const std::size_t unused_bytes = stream.avail_out;
    deflateEnd(&stream);
    if (status != (is_last ? Z_STREAM_END : Z_OK) || unused_bytes == 0) {
        throw Error(ErrorKind::Internal, "deflating failed");
    }
    packed.resize(packed.size() - unused_bytes);
    return packed;
}

}  // namespace

MemberWriter::MemberWriter(const FileWriter& file, platform::Extent extent)
    : file_(file), extent_(extent), crc_(crc_of_zeros(extent.size_bytes)), zeros_offset_bytes_(0) {}

void MemberWriter::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const {
    constexpr std::int64_t most_read_bytes = 256 << 10;
    if (offset_bytes < 0 || std::ssize(bytes) > extent_.size_bytes - offset_bytes) {
        throw Error(ErrorKind::Internal, "a write does not fit its zip member");
    }
    if (bytes.empty()) return;
    const std::int64_t end_bytes = offset_bytes + std::ssize(bytes);
    std::int64_t zeros_offset_bytes = zeros_offset_bytes_;
    while (zeros_offset_bytes < end_bytes &&
           !zeros_offset_bytes_.compare_exchange_weak(zeros_offset_bytes, end_bytes)) {
    }
    std::uint32_t old_crc = 0;
    if (offset_bytes >= zeros_offset_bytes) {
        old_crc = crc_of_zeros(std::ssize(bytes));
    } else {
        std::vector<std::byte> old;
        for (std::int64_t at = offset_bytes; at < end_bytes; at += most_read_bytes) {
            old.resize(static_cast<std::size_t>(std::min(most_read_bytes, end_bytes - at)));
            read_written(file_, extent_.offset_bytes + at, old);
            old_crc = libdeflate_crc32(old_crc, old.data(), old.size());
        }
    }
    file_.write(extent_.offset_bytes + offset_bytes, bytes);
    crc_ ^= carried_over(old_crc ^ libdeflate_crc32(0, bytes.data(), bytes.size()), extent_.size_bytes - end_bytes);
}

std::size_t MemberWriter::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    if (offset_bytes < 0 || offset_bytes >= extent_.size_bytes) return 0;
    const std::int64_t count_bytes = std::min<std::int64_t>(std::ssize(bytes), extent_.size_bytes - offset_bytes);
    return file_.read(extent_.offset_bytes + offset_bytes, bytes.first(static_cast<std::size_t>(count_bytes)));
}

void MemberWriter::resize(std::int64_t size_bytes) const {
    if (size_bytes != extent_.size_bytes) throw Error(ErrorKind::Internal, "a zip member cannot change its size");
}

std::int64_t most_deflate_growth_bytes(std::int64_t size_bytes) {
    return size_bytes / 128 + 128;
}

std::int64_t deflate_within(const FileWriter& file, platform::Extent content, std::int64_t offset_bytes,
                            Progress& progress) {
    const std::int64_t piece_count = std::max<std::int64_t>(1, divide_up(content.size_bytes, deflated_piece_bytes));
    const std::int64_t pieces_at_once = std::min(4 * thread_count(), 64);
    std::int64_t packed_bytes = 0;
    for (std::int64_t first = 0; first < piece_count; first += pieces_at_once) {
        std::vector<std::vector<std::byte>> packed(
            static_cast<std::size_t>(std::min(pieces_at_once, piece_count - first)));
        parallel_for(std::ssize(packed), 1, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t i = begin; i < end; ++i) {
                const std::int64_t at = (first + i) * deflated_piece_bytes;
                std::vector<std::byte> piece(
                    static_cast<std::size_t>(std::min(deflated_piece_bytes, content.size_bytes - at)));
                read_written(file, content.offset_bytes + at, piece);
                packed[static_cast<std::size_t>(i)] = deflated_piece(piece, first + i + 1 == piece_count);
                progress.advance(std::ssize(piece));
            }
        });
        for (const std::vector<std::byte>& piece : packed) {
            file.write(offset_bytes + packed_bytes, piece);
            packed_bytes += std::ssize(piece);
        }
    }
    return packed_bytes;
}

}  // namespace loupe::zip
