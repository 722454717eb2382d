#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/formats/json.h"
#include "core/io/local_socket.h"

/// Arrays in a running Python program, which serves their regions. docs/python.md has the protocol.
namespace loupe::live {

constexpr int protocol_version = 1;

/// For one thread at a time. Waiting ends with Cancelled soon after `current_stop()` is requested. After any error but
/// a refusal it is of no more use. Errors name no array.
class Connection {
public:
    explicit Connection(const std::string& socket_path);

    void send(Json message, std::span<const std::byte> payload = {});
    /// The message must come with just as many bytes as `payload` takes. Throws its refusal, if it is one.
    Json receive(std::span<std::byte> payload = {});
    /// Whether `receive` would start at once: a message has come, or the other side has gone.
    bool has_news() const { return socket_->has_news(); }

    /// Whether it is between two messages.
    bool is_sound() const { return is_sound_; }

private:
    void read(std::span<std::byte> bytes) const;

    std::unique_ptr<platform::LocalConnection> socket_;
    bool is_sound_ = true;
};

}  // namespace loupe::live
