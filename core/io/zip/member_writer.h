#pragma once

#include <atomic>

#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe::zip {

/// An extent of a file as a file of fixed size, which keeps track of its CRC-32.
/// That checksum is linear, so a write costs only its own bytes, however large the extent.
class MemberWriter final : public FileWriter {
public:
    /// `crc` is that of the extent as it is.
    MemberWriter(const FileWriter& file, platform::Extent extent, std::uint32_t crc)
        : file_(file), extent_(extent), crc_(crc) {}
    /// Over an extent that holds zeros.
    MemberWriter(const FileWriter& file, platform::Extent extent);

    std::uint32_t crc() const { return crc_; }

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const override;
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override;
    std::int64_t size_bytes() const override { return extent_.size_bytes; }
    void resize(std::int64_t size_bytes) const override;
    std::optional<std::int64_t> room_bytes() const override { return file_.room_bytes(); }

private:
    const FileWriter& file_;
    platform::Extent extent_;
    mutable std::atomic<std::uint32_t> crc_;
    /// From here on there are only zeros, which need not be read.
    mutable std::atomic<std::int64_t> zeros_offset_bytes_ = INT64_MAX;
};

/// How much longer than its content a deflate stream can get, at any point.
std::int64_t most_deflate_growth_bytes(std::int64_t size_bytes);

/// Deflates an extent of the file, in parallel, to `offset_bytes`, which is at least that growth before it.
/// Returns the size of the stream, and advances `progress` by that of the content.
std::int64_t deflate_within(const FileWriter& file, platform::Extent content, std::int64_t offset_bytes,
                            Progress& progress);

}  // namespace loupe::zip
