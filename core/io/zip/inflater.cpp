#include "core/io/zip/inflater.h"

#include <fmt/core.h>
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "core/tensor/error.h"

namespace loupe::zip {
namespace {

[[noreturn]] void throw_bad_stream(const DeflatedMember& from, std::string_view cause) {
    throw Error(ErrorKind::BadFile,
                fmt::format("{}: the zip member '{}' is damaged: {}", from.packed->name(), from.member.name, cause));
}

[[noreturn]] void throw_no_memory() {
    throw Error(ErrorKind::OutOfMemory, "there is not enough memory to inflate");
}

void check_crc(const DeflatedMember& from, std::uint32_t crc) {
    if (from.member.crc != 0 && crc != from.member.crc) throw_bad_stream(from, "its CRC-32 checksum does not match");
}

}  // namespace

Inflater::Inflater() : stream_(std::make_unique<z_stream>()) {
    if (inflateInit2(stream_.get(), -MAX_WBITS) != Z_OK) throw_no_memory();
}

Inflater::Inflater(const Inflater& other)
    : stream_(std::make_unique<z_stream>()),
      taken_bytes_(other.taken_bytes_),
      given_bytes_(other.given_bytes_),
      crc_(other.crc_) {
    if (inflateCopy(stream_.get(), other.stream_.get()) != Z_OK) throw_no_memory();
}

Inflater::~Inflater() {
    inflateEnd(stream_.get());
}

void Inflater::inflate(const DeflatedMember& from, std::span<std::byte> content, const std::stop_token& stop) {
    constexpr std::size_t most_at_once_bytes = 1 << 20;
    std::array<std::byte, 32 << 10> input;
    while (!content.empty()) {
        throw_if_stopped(stop);
        // No input is kept between calls, so that a copy is small. Little is read where little is wanted.
        const std::int64_t input_bytes = std::min<std::int64_t>(
            {std::ssize(input), std::ssize(content) + 512, from.packed->size_bytes() - taken_bytes_});
        from.packed->read(taken_bytes_, std::span(input).first(static_cast<std::size_t>(input_bytes)));
        const std::size_t room_bytes = std::min(content.size(), most_at_once_bytes);
        stream_->next_in = reinterpret_cast<Bytef*>(input.data());
        stream_->avail_in = static_cast<uInt>(input_bytes);
        stream_->next_out = reinterpret_cast<Bytef*>(content.data());
        stream_->avail_out = static_cast<uInt>(room_bytes);
        const int status = ::inflate(stream_.get(), Z_NO_FLUSH);
        stream_->next_in = nullptr;
        if (status == Z_MEM_ERROR) throw_no_memory();
        if (status == Z_DATA_ERROR) throw_bad_stream(from, "it cannot be inflated");
        const std::size_t made_bytes = room_bytes - stream_->avail_out;
        if (status != Z_OK && made_bytes < content.size()) throw_bad_stream(from, "its data ends early");
        taken_bytes_ += input_bytes - stream_->avail_in;
        given_bytes_ += static_cast<std::int64_t>(made_bytes);
        crc_ = libdeflate_crc32(crc_, content.data(), made_bytes);
        content = content.subspan(made_bytes);
    }
    if (given_bytes_ == from.member.size_bytes) check_crc(from, crc_);
}

void inflate_whole(const DeflatedMember& from, std::span<std::byte> content, const std::stop_token& stop) {
    // No real stream is much longer than its content.
    if (!content.empty() && from.packed->size_bytes() <= 2 * std::ssize(content) + 1024) {
        const std::string packed = from.packed->read_start(from.packed->size_bytes());
        const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!decompressor) throw_no_memory();
        if (libdeflate_deflate_decompress(decompressor.get(), packed.data(), packed.size(), content.data(),
                                          content.size(), nullptr) == LIBDEFLATE_SUCCESS) {
            return check_crc(from, libdeflate_crc32(0, content.data(), content.size()));
        }
    }
    // This also tells what is wrong.
    Inflater().inflate(from, content, stop);
}

}  // namespace loupe::zip
