#pragma once

#include <cstddef>

namespace loupe::platform {

constexpr std::size_t shared_memory_bytes = 1 << 20;
/// A Channel passes longer ones through its shared memory.
constexpr std::size_t longest_socket_message_bytes = 32 << 10;

}  // namespace loupe::platform
