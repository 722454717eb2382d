#include "core/formats/live/connection.h"

#include <array>

#include "core/formats/text.h"
#include "core/io/byte_reader.h"
#include "core/io/io_error.h"
#include "core/jobs/current_stop.h"

namespace loupe::live {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t longest_json_bytes = 256 << 20;

platform::Deadline in(std::chrono::milliseconds span) {
    return platform::Deadline::clock::now() + span;
}

[[noreturn]] void throw_gone() {
    throw Error(ErrorKind::Io, "its source is gone: the Python program has ended or closed it");
}

[[noreturn]] void throw_senseless() {
    throw Error(ErrorKind::Io, "the Python program's answer makes no sense");
}

}  // namespace

Connection::Connection(const std::string& socket_path)
    : socket_(attempt_io("", "reach Python", [&] { return platform::LocalConnection::to_path(socket_path); })) {
    if (!socket_) throw_gone();
}

void Connection::send(Json message, std::span<const std::byte> payload) {
    message.set("version", Json::of_integer(protocol_version));
    message.set("bytes", Json::of_integer(std::ssize(payload)));
    const std::string text = message.to_string();
    std::string bytes;
    append_number(bytes, static_cast<std::uint32_t>(text.size()));
    bytes.append(text).append(reinterpret_cast<const char*>(payload.data()), payload.size());
    is_sound_ = false;
    for (std::string_view rest = bytes; !rest.empty();) {
        const auto count = socket_->write_some(rest, in(50ms));
        if (!count) throw_gone();
        if (*count == 0) throw_if_stopped(current_stop());
        rest.remove_prefix(*count);
    }
    is_sound_ = true;
}

Json Connection::receive(std::span<std::byte> payload) {
    is_sound_ = false;
    std::array<std::byte, sizeof(std::uint32_t)> length{};
    read(length);
    if (load_number<std::uint32_t>(length.data()) > longest_json_bytes) throw_senseless();
    std::string text(load_number<std::uint32_t>(length.data()), '\0');
    read(std::as_writable_bytes(std::span(text)));
    Json message = Json::parse(text);
    const Json& refusal = message["error"];
    if (message["bytes"].integer_or(0) != (refusal.is_null() ? std::ssize(payload) : 0)) throw_senseless();
    if (refusal.is_null()) read(payload);
    is_sound_ = true;
    if (!refusal.is_null()) throw Error(ErrorKind::Io, abbreviated(refusal.text, 2000));
    return message;
}

void Connection::read(std::span<std::byte> bytes) const {
    // Python may take any time, as at a breakpoint.
    while (!bytes.empty()) {
        const auto count = socket_->read_some({reinterpret_cast<char*>(bytes.data()), bytes.size()}, in(50ms));
        if (!count) throw_gone();
        if (*count == 0) throw_if_stopped(current_stop());
        bytes = bytes.subspan(*count);
    }
}

}  // namespace loupe::live
