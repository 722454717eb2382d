#include "core/io/process.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <system_error>

#include "core/io/channel_limits.h"
#include "core/io/platform_rules.h"
#include "core/io/program.h"

namespace loupe::platform {

bool Channel::goes_through_memory(std::size_t size_bytes) const {
    return size_bytes > longest_socket_message_bytes && !memory_.empty();
}

// A message starts with its size. Through memory it goes in pieces, each announced by a byte and confirmed by one.
void Channel::send(std::span<const std::byte> message, const Idle& idle, const SharedFile* file) {
    const std::uint64_t size = message.size();
    const auto direct = message.first(goes_through_memory(size) ? 0 : size);
    // In one piece, so that the other end wakes once.
    std::vector<std::byte> start(sizeof size + direct.size());
    std::memcpy(start.data(), &size, sizeof size);
    std::ranges::copy(direct, start.data() + sizeof size);
    put(start, idle, file);
    std::array<std::byte, 1> signal{};
    for (std::size_t done = direct.size(); done < size; done += memory_.size()) {
        std::memcpy(memory_.data(), &message[done], std::min<std::size_t>(memory_.size(), size - done));
        put(signal, idle);
        get(signal, idle);
    }
}

std::vector<std::byte> Channel::receive(std::int64_t most_bytes, const Idle& idle) {
    file_.reset();
    std::uint64_t size = 0;
    get(std::as_writable_bytes(std::span(&size, 1)), idle);
    if (std::cmp_greater(size, most_bytes)) throw std::system_error(std::make_error_code(std::errc::message_size));
    std::vector<std::byte> message;
    std::array<std::byte, 1> signal{};
    // It grows as the bytes arrive, whatever size was claimed.
    while (message.size() < size) {
        const std::size_t done = message.size();
        const bool is_shared = goes_through_memory(size);
        message.resize(std::min<std::size_t>(size, done + (is_shared ? memory_.size() : shared_memory_bytes)));
        const auto piece = std::span(message).subspan(done);
        get(is_shared ? std::span<std::byte>(signal) : piece, idle);
        if (!is_shared) continue;
        std::memcpy(piece.data(), memory_.data(), piece.size());
        put(signal, idle);
    }
    return message;
}

std::optional<SharedFile> Channel::take_file() {
    std::optional<SharedFile> file = std::move(file_);
    file_.reset();
    return file;
}

std::vector<std::filesystem::path> places_of_program(const std::filesystem::path& name) {
    const std::filesystem::path file_name = std::filesystem::path(name) += program_suffix;
    std::vector<std::filesystem::path> places;
    if (const auto running = own_program()) places.push_back(running->parent_path() / file_name);
    const std::string variable = environment_variable("PATH").value_or("");
    for (std::string_view rest = variable; !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find(path_list_separator));
        // A relative one would find what lies among the user's downloads.
        if (const auto folder = path_of_utf8(entry); folder.is_absolute()) places.push_back(folder / file_name);
        rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    }
    return places;
}

}  // namespace loupe::platform
