#include "core/io/zip/zip_archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/io/decoded_bytes.h"
#include "core/io/zip/directory.h"
#include "core/io/zip/inflate_cache.h"
#include "core/io/zip/records.h"
#include "core/tensor/error.h"

namespace loupe {
namespace {

class InflatedBytes final : public DecodedBytes {
public:
    InflatedBytes(zip::DeflatedMember from, std::shared_ptr<zip::InflateCache> cache)
        : from_(std::move(from)), cache_(std::move(cache)) {}

    const std::string& name() const override { return from_.packed->name(); }
    std::int64_t size_bytes() const override { return from_.member.size_bytes; }

    void read_unless_stopped(std::int64_t offset_bytes, std::span<std::byte> bytes,
                             const std::stop_token& stop) const override {
        require({offset_bytes, std::ssize(bytes)});
        cache_->read(from_, offset_bytes, bytes, stop);
    }

private:
    zip::DeflatedMember from_;
    std::shared_ptr<zip::InflateCache> cache_;
};

/// It keeps no file open.
std::shared_ptr<const zip::Directory> remembered_zip_directory(const BytesPtr& bytes) {
    static std::mutex mutex;
    static std::weak_ptr<const Bytes> last_bytes;
    static std::shared_ptr<const zip::Directory> last_directory;
    std::unique_lock lock(mutex);
    if (last_bytes.lock() == bytes) return last_directory;
    lock.unlock();
    auto directory = zip::Directory::read(*bytes);
    lock.lock();
    last_bytes = bytes;
    last_directory = directory;
    return directory;
}

}  // namespace

bool ZipArchive::is_zip(const Bytes& bytes) {
    const std::string start = bytes.read_start(9);
    if (start.starts_with(zip::local_signature) || start.starts_with(zip::end_signature)) return true;
    // The last tensor of an HDF5 or safetensors file may be the bytes of an archive.
    const bool holds_tensors = start.starts_with("\x89HDF") || start.starts_with("MATLAB") ||
                               start.ends_with(std::string_view("\0\0\0\0{", 5));
    return !holds_tensors && zip::ends_as_archive(bytes);
}

ZipArchivePtr ZipArchive::open(BytesPtr bytes, std::int64_t cache_bytes) {
    auto directory = remembered_zip_directory(bytes);
    return std::make_shared<ZipArchive>(std::move(bytes), std::move(directory), cache_bytes);
}

ZipArchivePtr ZipArchive::open_if_zip(BytesPtr bytes) {
    return bytes && is_zip(*bytes) ? open(std::move(bytes)) : nullptr;
}

ZipArchive::ZipArchive(BytesPtr bytes, std::shared_ptr<const zip::Directory> directory, std::int64_t cache_bytes)
    : bytes_(std::move(bytes)), directory_(std::move(directory)) {
    std::int64_t deflated_bytes = 0;
    for (const ZipMember& member : members()) {
        if (!member.is_stored()) deflated_bytes += std::min(member.size_bytes, INT64_MAX - deflated_bytes);
    }
    cache_ = std::make_shared<zip::InflateCache>(cache_bytes, deflated_bytes);
}

std::span<const ZipMember> ZipArchive::members() const {
    return directory_->members;
}

const ZipMember* ZipArchive::find(std::string_view name) const {
    const auto found = directory_->by_name.find(name);
    return found == directory_->by_name.end() ? nullptr : found->second;
}

const ZipMember& ZipArchive::at(std::string_view name) const {
    if (const ZipMember* const member = find(name)) return *member;
    throw Error(ErrorKind::NotFound, fmt::format("{}: the zip archive has no member '{}'", bytes_->name(), name));
}

BytesPtr ZipArchive::content(const ZipMember& member) const {
    BytesPtr packed = packed_data(member);
    if (member.is_stored()) return packed;
    return std::make_shared<InflatedBytes>(zip::DeflatedMember{member, std::move(packed)}, cache_);
}

std::string ZipArchive::read_start(const ZipMember& member, std::int64_t limit_bytes) const {
    const BytesPtr packed = packed_data(member);
    if (member.is_stored()) return packed->read_start(limit_bytes);
    std::string start(static_cast<std::size_t>(std::min(limit_bytes, member.size_bytes)), '\0');
    zip::Inflater().inflate({member, packed}, std::as_writable_bytes(std::span(start)), {});
    return start;
}

std::int64_t ZipArchive::data_offset_bytes(const ZipMember& member) const {
    return zip::LocalHeader::read(*bytes_, member).data_offset_bytes();
}

BytesPtr ZipArchive::packed_data(const ZipMember& member) const {
    if (const std::string obstacle = member.obstacle(); !obstacle.empty()) {
        const bool is_known = !member.is_encrypted && (member.is_stored() || member.method == ZipMethod::Deflated);
        throw Error(is_known ? ErrorKind::BadFile : ErrorKind::NotImplemented, bytes_->name() + ": " + obstacle);
    }
    return bytes_within(bytes_, {data_offset_bytes(member), member.packed_bytes});
}

}  // namespace loupe
