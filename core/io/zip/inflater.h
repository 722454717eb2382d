#pragma once

#include <memory>
#include <stop_token>

#include "core/io/bytes.h"
#include "core/io/zip/zip_member.h"

struct z_stream_s;

namespace loupe::zip {

struct DeflatedMember {
    ZipMember member;
    /// The raw deflate stream.
    BytesPtr packed;
};

/// A place in a deflated member, from which it goes forwards. It takes about 40 KiB, and so does a copy.
class Inflater {
public:
    /// At the start.
    Inflater();
    Inflater(const Inflater& other);
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater();

    /// Fills `content`, which does not reach past the member's end. At that end it checks the CRC.
    /// Throws BadFile for damage, and is then of no further use.
    void inflate(const DeflatedMember& from, std::span<std::byte> content, const std::stop_token& stop);

private:
    std::unique_ptr<z_stream_s> stream_;
    std::int64_t taken_bytes_ = 0;
    std::int64_t given_bytes_ = 0;
    std::uint32_t crc_ = 0;
};

/// A whole member at once. It is faster than an Inflater, but holds all of the stream in memory too.
void inflate_whole(const DeflatedMember& from, std::span<std::byte> content, const std::stop_token& stop);

}  // namespace loupe::zip
