#include "core/io/byte_reader.h"

namespace loupe {

ByteReader::ByteReader(const Bytes& bytes, std::int64_t offset_bytes)
    : bytes_(&bytes), size_bytes_(bytes.size_bytes()) {
    seek(offset_bytes);
}

void ByteReader::seek(std::int64_t offset_bytes) {
    bytes_->require({offset_bytes, 0});
    offset_bytes_ = offset_bytes;
}

void ByteReader::skip(std::int64_t count_bytes) {
    bytes_->require({offset_bytes_, count_bytes});
    offset_bytes_ += count_bytes;
}

void ByteReader::refill(std::int64_t count_bytes) {
    constexpr std::int64_t page_bytes = 4096;
    constexpr std::int64_t most_ahead_bytes = 256 << 10;
    bytes_->require({offset_bytes_, count_bytes});
    // It reads further ahead while the parser walks on, and little after a jump.
    const std::int64_t start = offset_bytes_ - buffer_offset_bytes_;
    const bool walks_on = start >= 0 && start <= std::ssize(buffer_) + page_bytes;
    const std::int64_t ahead_bytes =
        walks_on ? std::clamp<std::int64_t>(2 * std::ssize(buffer_), page_bytes, most_ahead_bytes) : page_bytes;
    buffer_ = bytes_->read_text({offset_bytes_, std::min(std::max(count_bytes, ahead_bytes), remaining_bytes())});
    buffer_offset_bytes_ = offset_bytes_;
}

}  // namespace loupe
