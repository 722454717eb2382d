#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/io/platform.h"

namespace loupe {

/// The next version of a file, as a save builds it. Safe from several threads, for extents that do not overlap.
/// Errors name no file: the user knows the target of the save, not its temporary file.
class FileWriter {
public:
    virtual ~FileWriter() = default;

    /// Past the end, the file grows.
    virtual void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const = 0;
    void write_text(std::int64_t offset_bytes, std::string_view text) const {
        write(offset_bytes, std::as_bytes(std::span(text)));
    }

    /// It sees what was written. Returns the number of bytes read, which falls short only at the end.
    virtual std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const = 0;
    virtual std::int64_t size_bytes() const = 0;
    virtual void resize(std::int64_t size_bytes) const = 0;

    /// How many more bytes may fit on the disk, if it says.
    virtual std::optional<std::int64_t> room_bytes() const = 0;
    /// Throws Io unless this many do.
    void require_space(std::int64_t size_bytes) const;
};

/// Writes straight into an existing file.
class DirectWriter final : public FileWriter {
public:
    explicit DirectWriter(std::filesystem::path path);

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const override;
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override;
    std::int64_t size_bytes() const override;
    void resize(std::int64_t size_bytes) const override;
    std::optional<std::int64_t> room_bytes() const override;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    platform::Handle handle_;
};

}  // namespace loupe
