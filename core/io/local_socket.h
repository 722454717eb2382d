#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// Connections between the processes of one user: Unix sockets, or named pipes on Windows. Each side makes sure that
/// the other is the same user's. Qt's own would add QtNetwork and its libraries to every start. A `name` is short, and
/// made of letters, digits and dashes. A refusal by the system is thrown as std::system_error.
namespace loupe::platform {

using Deadline = std::chrono::steady_clock::time_point;

/// For one thread at a time.
class LocalConnection {
public:
    /// Null if nobody takes a connection under this name just now. It does not wait.
    static std::unique_ptr<LocalConnection> to(const std::string& name);

    /// The same for a Unix socket anywhere. Windows has none.
    static std::unique_ptr<LocalConnection> to_path(const std::string& path);

    /// Takes over the socket or the pipe.
    explicit LocalConnection(std::intptr_t native) : native_(native) {}
    LocalConnection(const LocalConnection&) = delete;
    LocalConnection& operator=(const LocalConnection&) = delete;
    ~LocalConnection();

    // These return the number of bytes, which is 0 if the time is up, or nothing if the other side has gone.
    std::optional<std::size_t> write_some(std::string_view bytes, Deadline deadline) const;
    std::optional<std::size_t> read_some(std::span<char> bytes, Deadline deadline) const;
    /// Whether bytes have come, or the other side has gone.
    bool has_news() const;

    // These return false if the other side has gone, or the time is up.
    bool write(std::string_view bytes, Deadline deadline) const;
    bool read(std::span<char> bytes, Deadline deadline) const;

private:
    std::intptr_t native_;
};

class LocalListener {
public:
    /// Null if another listener has the name. One that was killed does not count.
    static std::unique_ptr<LocalListener> claim(const std::string& name);

    struct State;
    explicit LocalListener(std::unique_ptr<State> state);
    ~LocalListener();

    /// Waits for the next connection. Null once it is stopped, or if it can take no more.
    std::unique_ptr<LocalConnection> accept();
    /// From any thread.
    void stop();

private:
    std::unique_ptr<State> state_;
};

}  // namespace loupe::platform
