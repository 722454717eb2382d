#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/io/bytes.h"
#include "core/io/zip/zip_member.h"

namespace loupe {

namespace zip {
struct Directory;
class InflateCache;
}  // namespace zip

/// The members of a zip archive. Safe from several threads. Errors start with the name of its bytes.
class ZipArchive {
public:
    static constexpr std::int64_t default_cache_bytes = std::int64_t{64} << 20;

    /// Whether they start or end as an archive does, even a damaged one. It reads at most two pages.
    static bool is_zip(const Bytes& bytes);

    /// Reads the central directory, unless the last call did so for the same object: formats that recognise an archive
    /// by its members need not pass it on. Throws BadFile if it is truncated or damaged.
    /// `cache_bytes` bounds the inflated blocks that are kept.
    static std::shared_ptr<const ZipArchive> open(BytesPtr bytes, std::int64_t cache_bytes = default_cache_bytes);
    /// The same, but null unless `bytes` is there and `is_zip`.
    static std::shared_ptr<const ZipArchive> open_if_zip(BytesPtr bytes);

    /// In the directory's order. Of several with one name, only the last.
    std::span<const ZipMember> members() const;
    /// Null if there is none.
    const ZipMember* find(std::string_view name) const;
    /// Throws NotFound if there is none.
    const ZipMember& at(std::string_view name) const;

    /// The content, which outlives the archive. That of a stored member can be mapped. That of a deflated one is
    /// DecodedBytes, and a read of its end checks the CRC. Throws NotImplemented with the member's `obstacle`.
    BytesPtr content(const ZipMember& member) const;
    BytesPtr content(std::string_view name) const { return content(at(name)); }
    /// Up to `limit_bytes` of it. It inflates no more than that, and keeps nothing.
    std::string read_start(const ZipMember& member, std::int64_t limit_bytes) const;

    /// Where the member's packed data starts in the file. It reads the local header.
    std::int64_t data_offset_bytes(const ZipMember& member) const;
    const BytesPtr& bytes() const { return bytes_; }
    const zip::Directory& directory() const { return *directory_; }

    ZipArchive(BytesPtr bytes, std::shared_ptr<const zip::Directory> directory, std::int64_t cache_bytes);

private:
    BytesPtr packed_data(const ZipMember& member) const;

    BytesPtr bytes_;
    std::shared_ptr<const zip::Directory> directory_;
    std::shared_ptr<zip::InflateCache> cache_;
};

using ZipArchivePtr = std::shared_ptr<const ZipArchive>;

}  // namespace loupe
