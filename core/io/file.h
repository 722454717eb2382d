#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "core/io/bytes.h"

namespace loupe {

/// A file open for reading, without a lock. It stays the same file when its path is replaced.
/// Safe from several threads. Errors start with `name()`.
class File final : public Bytes {
public:
    /// Throws for anything but a regular file.
    static std::shared_ptr<const File> open(const std::filesystem::path& path);
    /// Takes over a handle to the file that is, or is about to be, at `path`.
    File(const std::filesystem::path& path, std::string name, platform::Handle handle);

    /// A file behind a URL, which is both its path and its name. It never changes: a read throws instead.
    explicit File(BytesPtr remote);

    /// Absolute.
    const std::filesystem::path& path() const { return path_; }
    /// The path as it was given, in UTF-8, for messages.
    const std::string& name() const override { return name_; }
    /// When it was opened.
    std::int64_t size_bytes() const override { return opened_.size_bytes; }
    /// Throws NotImplemented for a remote one.
    const platform::Handle& handle() const;

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override;
    bool try_read_mapped(platform::Extent extent, const std::function<void(const std::byte*)>& use) const override;
    bool is_remote() const override { return remote_ != nullptr; }
    void prefetch(std::span<const platform::Extent> extents) const override;
    bool is_cold(platform::Extent extent) const override { return !remote_ && handle().is_cold(extent); }

    /// Whether this file was written to since it was opened.
    bool was_written() const;
    /// Whether the path now leads to another file, or this one was written to since it was opened.
    bool has_changed() const;

private:
    platform::FileStatus status() const;
    void check_holds(platform::Extent extent, std::int64_t file_bytes) const;

    std::string name_;
    std::filesystem::path path_;
    /// It has one of these two.
    std::optional<platform::Handle> handle_;
    BytesPtr remote_;
    platform::FileStatus opened_;
    mutable std::once_flag mapped_once_;
    mutable std::unique_ptr<const platform::Mapping> mapping_;
};

}  // namespace loupe
