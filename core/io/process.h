#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/io/platform.h"

/// Helper processes, and talking to them. A refusal is thrown as std::system_error.
namespace loupe::platform {

/// A file that was opened elsewhere, to be read whatever becomes of its path.
class SharedFile {
public:
    explicit SharedFile(const Handle& original);
    SharedFile(SharedFile&& other) noexcept : native_(std::exchange(other.native_, -1)) {}
    SharedFile& operator=(SharedFile&&) = delete;
    ~SharedFile();

    /// Returns the number of bytes read, which falls short only at the end of the file.
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const;

private:
    friend class Channel;
    explicit SharedFile(std::intptr_t native) : native_(native) {}

    std::intptr_t native_;
};

/// One end of a connection between two processes, for one thread at a time. Short messages pass through a socket, and
/// long ones through shared memory, which is copied before it is looked at. After any exception it is of no more use.
class Channel {
public:
    /// Called about this often while the parent waits for its child. It ends the wait by throwing.
    using Idle = std::function<void()>;
    static constexpr std::chrono::milliseconds idle_period{50};

    /// Null unless this process was started as a Child. From now on it ends with its parent, whatever it is doing.
    static std::unique_ptr<Channel> to_parent();

    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    void send(std::span<const std::byte> message, const Idle& idle = {}, const SharedFile* file = nullptr);
    /// A message that is longer than `most_bytes` is refused.
    std::vector<std::byte> receive(std::int64_t most_bytes, const Idle& idle = {});
    /// The one that came with the last message.
    std::optional<SharedFile> take_file();

private:
    friend class Child;
    /// Takes over the socket. `memory` may be invalid.
    Channel(std::intptr_t socket, std::intptr_t memory);

    void put(std::span<const std::byte> bytes, const Idle& idle, const SharedFile* file = nullptr) const;
    void get(std::span<std::byte> bytes, const Idle& idle);
    bool goes_through_memory(std::size_t size_bytes) const;

    std::intptr_t socket_;
    std::span<std::byte> memory_;
    std::optional<SharedFile> file_;
};

/// A program that this process runs, without a terminal and without its open files.
class Child {
public:
    explicit Child(const std::filesystem::path& program);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    /// Ends it at once.
    ~Child();

    Channel& channel() const { return *channel_; }
    /// The processor time that it has used, if the system tells.
    std::optional<std::chrono::nanoseconds> busy_time() const;
    /// False in a fork of the process that started it, which must leave it alone.
    bool is_ours() const;

private:
    std::unique_ptr<Channel> channel_;
    std::int64_t id_ = 0;
    std::int64_t parent_id_;
};

/// Where a sibling program of this name may be: beside the running one, and then in the folders of PATH.
std::vector<std::filesystem::path> places_of_program(const std::filesystem::path& name);
bool is_program(const std::filesystem::path& path);

/// From now on, an allocation that takes this process past the limit fails. It can be raised again.
void limit_own_memory(std::int64_t size_bytes);

}  // namespace loupe::platform
