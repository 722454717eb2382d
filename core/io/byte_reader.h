#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "core/io/bytes.h"

namespace loupe {

/// The number that starts at `bytes`, at any alignment.
template <class Number>
Number load_number(const void* bytes, std::endian order = std::endian::little) {
    std::array<char, sizeof(Number)> copy{};
    std::copy_n(static_cast<const char*>(bytes), copy.size(), copy.begin());
    if (order != std::endian::native) std::ranges::reverse(copy);
    return std::bit_cast<Number>(copy);
}

template <class Number>
void append_number(std::string& bytes, Number value, std::endian order = std::endian::little) {
    auto copy = std::bit_cast<std::array<char, sizeof(Number)>>(value);
    if (order != std::endian::native) std::ranges::reverse(copy);
    bytes.append(copy.data(), copy.size());
}

/// A parser's way through Bytes, with a buffer. Going past the end throws BadFile, before anything is allocated.
class ByteReader {
public:
    /// `bytes` outlives the reader.
    explicit ByteReader(const Bytes& bytes, std::int64_t offset_bytes = 0);

    std::int64_t offset_bytes() const { return offset_bytes_; }
    std::int64_t remaining_bytes() const { return size_bytes_ - offset_bytes_; }

    void seek(std::int64_t offset_bytes);
    /// Reads nothing.
    void skip(std::int64_t count_bytes);

    /// Valid until the next call.
    std::string_view take(std::int64_t count_bytes) {
        const std::int64_t start = offset_bytes_ - buffer_offset_bytes_;
        if (start < 0 || count_bytes < 0 || count_bytes > std::ssize(buffer_) - start) refill(count_bytes);
        const char* const first = buffer_.data() + (offset_bytes_ - buffer_offset_bytes_);
        offset_bytes_ += count_bytes;
        return {first, static_cast<std::size_t>(count_bytes)};
    }

    template <class Number>
    Number number(std::endian order = std::endian::little) {
        return load_number<Number>(take(sizeof(Number)).data(), order);
    }

private:
    void refill(std::int64_t count_bytes);

    const Bytes* bytes_;
    std::int64_t size_bytes_;
    std::int64_t offset_bytes_ = 0;
    std::int64_t buffer_offset_bytes_ = 0;
    std::string buffer_;
};

}  // namespace loupe
