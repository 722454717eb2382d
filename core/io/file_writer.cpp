#include "core/io/file_writer.h"

#include <fmt/core.h>

#include "core/io/io_error.h"
#include "core/io/replacement.h"

namespace loupe {

void FileWriter::require_space(std::int64_t size_bytes) const {
    const auto room = room_bytes();
    if (!room || size_bytes <= *room) return;
    throw Error(ErrorKind::Io, fmt::format("cannot write: the disk is too full: {} bytes are needed, and {} are free",
                                           size_bytes, *room));
}

DirectWriter::DirectWriter(std::filesystem::path path)
    : path_(std::move(path)),
      handle_(attempt_io("", "write", [&] { return platform::Handle::open_for_writing(path_); })) {}

void DirectWriter::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const {
    // Shorter writes are left for the system to merge.
    constexpr std::int64_t early_sync_bytes = std::int64_t{1} << 20;
    attempt_io("", "write", [&] { handle_.write(offset_bytes, bytes); });
    if (std::ssize(bytes) >= early_sync_bytes) handle_.start_sync({offset_bytes, std::ssize(bytes)});
}

std::size_t DirectWriter::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    return attempt_io("", "read", [&] { return handle_.read(offset_bytes, bytes); });
}

std::int64_t DirectWriter::size_bytes() const {
    return attempt_io("", "inspect", [&] { return handle_.status().size_bytes; });
}

void DirectWriter::resize(std::int64_t size_bytes) const {
    attempt_io("", "write", [&] { handle_.resize(size_bytes); });
}

std::optional<std::int64_t> DirectWriter::room_bytes() const {
    const auto room = disk_room(path_);
    return room ? std::optional(room->most_bytes) : std::nullopt;
}

}  // namespace loupe
