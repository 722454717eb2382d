#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <utility>

/// The system calls that differ between operating systems. A refusal is thrown as std::system_error.
namespace loupe::platform {

struct FileStatus {
    enum class Type : std::uint8_t { Regular, Folder, Special };

    Type type = Type::Regular;
    /// Together these two tell one file from another.
    std::uint64_t volume = 0;
    std::uint64_t number = 0;
    std::int64_t size_bytes = 0;
    std::int64_t modified_ns = 0;

    bool is_same_file(const FileStatus& other) const { return volume == other.volume && number == other.number; }
    friend bool operator==(const FileStatus&, const FileStatus&) = default;
};

/// Follows links. Nothing if the path leads nowhere.
std::optional<FileStatus> status_of(const std::filesystem::path& path);

/// Whether the file is marked read-only, or this user may not write to it.
bool is_read_only(const std::filesystem::path& path);

/// Renames `from` over `to` in one step, and makes that durable where the file system can.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);

struct Extent {
    std::int64_t offset_bytes = 0;
    std::int64_t size_bytes = 0;
};

/// An open file, without a lock. It has no position, so it is safe from several threads.
class Handle {
public:
    /// Does not wait, even for a pipe that nobody writes to.
    static Handle open_for_reading(const std::filesystem::path& path);
    static Handle open_for_writing(const std::filesystem::path& path);
    /// Fails if the path exists.
    static Handle create(const std::filesystem::path& path, bool owner_only);

    Handle(Handle&& other) noexcept : native_(std::exchange(other.native_, -1)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle();

    std::intptr_t native() const { return native_; }
    FileStatus status() const;

    /// Returns the number of bytes read, which falls short only at the end of the file.
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const;
    /// Advice to start fetching just these extents from the disk, all at once. A read or a page fault that finds its
    /// bytes missing would wait for each in turn, and fetch what lies around it too.
    void start_reading(std::span<const Extent> extents) const;
    /// Whether the system is known to lack the extent's last byte in its cache.
    bool is_cold(Extent extent) const;
    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const;
    void resize(std::int64_t size_bytes) const;
    void sync() const;
    /// Advice to start writing an extent to the disk now, so that a later `sync` has less to wait for.
    void start_sync(Extent extent) const;

    /// The first run at or after the offset that is not a hole.
    std::optional<Extent> next_data(std::int64_t offset_bytes) const;
    /// Makes this file share all of `original`'s blocks, if the file system can.
    bool try_reflink(const Handle& original) const;
    /// Lets the system copy the start of `extent` to the same offset here. Returns the bytes copied; 0 if it cannot.
    std::int64_t try_copy(const Handle& original, Extent extent) const;

    /// Takes over another file's permissions and, as far as this user may, its owner and extended attributes.
    void adopt_access_of(const std::filesystem::path& path) const;

private:
    explicit Handle(std::intptr_t native) : native_(native) {}

    std::intptr_t native_;
};

/// A file's bytes in memory, read-only. Touching a page that the file has lost does not end the process: from then on
/// the whole mapping reads as zeros, and `is_lost` says so.
class Mapping {
public:
    /// Null where the system cannot map this file.
    static std::unique_ptr<const Mapping> create(const Handle& file, std::int64_t size_bytes);

    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    const std::byte* data() const;
    bool is_lost() const;

    struct Guard;

private:
    explicit Mapping(Guard& guard) : guard_(guard) {}

    Guard& guard_;
};

}  // namespace loupe::platform
