#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/io/platform.h"

/// What the platform's POSIX files share.
namespace loupe::platform {

[[noreturn]] inline void throw_errno() {
    throw std::system_error(errno, std::generic_category());
}

/// Repeats a call that a signal interrupted.
template <class Call>
auto uninterrupted(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

template <class Call>
auto checked(Call call) {
    const auto result = uninterrupted(call);
    if (result < 0) throw_errno();
    return result;
}

class OwnedDescriptor {
public:
    explicit OwnedDescriptor(int number = -1) : number_(number) {}
    OwnedDescriptor(const OwnedDescriptor&) = delete;
    OwnedDescriptor& operator=(const OwnedDescriptor&) = delete;
    ~OwnedDescriptor() { reset(-1); }

    operator int() const { return number_; }
    int release() { return std::exchange(number_, -1); }
    void reset(int number) {
        if (number_ >= 0) ::close(number_);
        number_ = number;
    }

private:
    int number_;
};

inline int descriptor(const Handle& handle) {
    return static_cast<int>(handle.native());
}

/// macOS refuses a read or a write of 2 GiB or more.
constexpr std::size_t longest_transfer_bytes = 1 << 30;

/// As fsync, but through to the medium on macOS too.
int sync_descriptor(int file);

FileStatus to_status(const struct stat& facts);

}  // namespace loupe::platform
