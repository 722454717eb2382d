#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/io/local_socket.h"
#include "core/io/posix_calls.h"

namespace loupe::platform {
namespace {

/// Anyone can make a folder of that name in /tmp first, so it must prove to be this user's alone.
bool make_private_folder(const std::string& path) {
    struct stat facts {};
    ::mkdir(path.c_str(), S_IRWXU);
    return ::lstat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == ::geteuid() &&
           (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

sockaddr_un address_of(const std::string& name) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    const char* const fallback = "/tmp";
    for (const char* parent :
         std::array<const char*, 3>{std::getenv("XDG_RUNTIME_DIR"), std::getenv("TMPDIR"), fallback}) {
        if (parent == nullptr || parent[0] != '/') continue;
        const std::string folder = std::string(parent) + "/tensorloupe-" + std::to_string(::geteuid());
        const std::string path = folder + "/" + name;
        if (path.size() >= sizeof(address.sun_path) || !make_private_folder(folder)) continue;
        std::ranges::copy(path, address.sun_path);
        return address;
    }
    throw std::system_error(std::make_error_code(std::errc::permission_denied));
}

/// It never blocks, is not inherited, and raises no SIGPIPE.
int prepared(int socket) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    ::fcntl(socket, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof(on));
#endif
    return socket;
}

#ifdef MSG_NOSIGNAL
constexpr int send_flags = MSG_NOSIGNAL;
#else
constexpr int send_flags = 0;
#endif

int new_socket() {
    return prepared(checked([] { return ::socket(AF_UNIX, SOCK_STREAM, 0); }));
}

bool has_same_user(int socket) {
#ifdef __linux__
    ucred peer{};
    socklen_t size = sizeof(peer);
    return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
#else
    uid_t user = 0;
    gid_t group = 0;
    return ::getpeereid(socket, &user, &group) == 0 && user == ::geteuid();
#endif
}

template <class Step>
std::optional<std::size_t> transfer(int socket, short readiness, Deadline deadline, Step step) {
    while (true) {
        const ssize_t count = uninterrupted(step);
        if (count > 0) return static_cast<std::size_t>(count);
        if (count == 0 || errno != EAGAIN) return std::nullopt;
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
        if (left.count() <= 0) return 0;
        pollfd wanted{socket, readiness, 0};
        ::poll(&wanted, 1, static_cast<int>(left.count()));
    }
}

}  // namespace

std::unique_ptr<LocalConnection> LocalConnection::to(const std::string& name) {
    return to_path(address_of(name).sun_path);
}

std::unique_ptr<LocalConnection> LocalConnection::to_path(const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof(address.sun_path)) return nullptr;
    std::ranges::copy(path, address.sun_path);
    OwnedDescriptor socket(new_socket());
    if (::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) return nullptr;
    return has_same_user(socket) ? std::make_unique<LocalConnection>(socket.release()) : nullptr;
}

LocalConnection::~LocalConnection() {
    ::close(static_cast<int>(native_));
}

std::optional<std::size_t> LocalConnection::write_some(std::string_view bytes, Deadline deadline) const {
    const auto socket = static_cast<int>(native_);
    return transfer(socket, POLLOUT, deadline, [&] { return ::send(socket, bytes.data(), bytes.size(), send_flags); });
}

std::optional<std::size_t> LocalConnection::read_some(std::span<char> bytes, Deadline deadline) const {
    const auto socket = static_cast<int>(native_);
    return transfer(socket, POLLIN, deadline, [&] { return ::recv(socket, bytes.data(), bytes.size(), 0); });
}

bool LocalConnection::has_news() const {
    pollfd wanted{static_cast<int>(native_), POLLIN, 0};
    return ::poll(&wanted, 1, 0) > 0;
}

struct LocalListener::State {
    std::string path;
    /// Whoever holds the lock owns the socket's name. The system releases it with the process.
    OwnedDescriptor lock;
    OwnedDescriptor socket;
    /// A byte from the sender ends the wait for a connection.
    OwnedDescriptor stop_sender;
    OwnedDescriptor stop_receiver;
};

std::unique_ptr<LocalListener> LocalListener::claim(const std::string& name) {
    constexpr int most_waiting = 64;
    const sockaddr_un address = address_of(name);
    auto state = std::make_unique<State>();
    state->path = address.sun_path;
    const std::string lock_path = state->path + ".lock";
    state->lock.reset(
        checked([&] { return ::open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR); }));
    if (::flock(state->lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK) return nullptr;
        throw_errno();
    }
    std::array<int, 2> ends{};
    checked([&] { return ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()); });
    state->stop_sender.reset(prepared(ends[0]));
    state->stop_receiver.reset(prepared(ends[1]));
    state->socket.reset(new_socket());
    ::unlink(address.sun_path);
    checked([&] { return ::bind(state->socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)); });
    checked([&] { return ::listen(state->socket, most_waiting); });
    return std::make_unique<LocalListener>(std::move(state));
}

LocalListener::LocalListener(std::unique_ptr<State> state) : state_(std::move(state)) {}

LocalListener::~LocalListener() {
    ::unlink(state_->path.c_str());
}

std::unique_ptr<LocalConnection> LocalListener::accept() {
    while (true) {
        std::array<pollfd, 2> wanted{{{state_->stop_receiver, POLLIN, 0}, {state_->socket, POLLIN, 0}}};
        if (uninterrupted([&] { return ::poll(wanted.data(), wanted.size(), -1); }) < 0 || wanted[0].revents != 0)
            return nullptr;
        const int number = uninterrupted([&] { return ::accept(state_->socket, nullptr, nullptr); });
        if (number < 0 && errno != EAGAIN && errno != ECONNABORTED) return nullptr;
        if (number < 0) continue;
        OwnedDescriptor socket(prepared(number));
        if (has_same_user(socket)) return std::make_unique<LocalConnection>(socket.release());
    }
}

void LocalListener::stop() {
    ::send(state_->stop_sender, "!", 1, send_flags);
}

}  // namespace loupe::platform
