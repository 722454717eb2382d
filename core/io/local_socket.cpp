#include "core/io/local_socket.h"

namespace loupe::platform {

bool LocalConnection::write(std::string_view bytes, Deadline deadline) const {
    while (!bytes.empty()) {
        const std::size_t count = write_some(bytes, deadline).value_or(0);
        if (count == 0) return false;
        bytes.remove_prefix(count);
    }
    return true;
}

bool LocalConnection::read(std::span<char> bytes, Deadline deadline) const {
    while (!bytes.empty()) {
        const std::size_t count = read_some(bytes, deadline).value_or(0);
        if (count == 0) return false;
        bytes = bytes.subspan(count);
    }
    return true;
}

}  // namespace loupe::platform
