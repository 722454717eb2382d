#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/memfd.h>
#include <sys/syscall.h>
#elif defined(__APPLE__)
#include <libproc.h>
#include <mach/mach_time.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <random>
#include <string>
#include <system_error>
#include <thread>

#include "core/io/channel_limits.h"
#include "core/io/posix_calls.h"
#include "core/io/process.h"

extern char** environ;

namespace loupe::platform {
namespace {

// Where a child finds them.
constexpr int child_socket = 3;
constexpr int child_memory = 4;

/// A copy that no other child inherits, and whose number is none of those that a child is given.
int private_copy(int original) {
    return checked([&] { return ::fcntl(original, F_DUPFD_CLOEXEC, child_memory + 1); });
}

/// Invalid if there is none to be had: it counts as a file, and so falls under the limit on their size.
OwnedDescriptor new_shared_memory() {
#ifdef __linux__
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    const auto size = static_cast<off_t>(std::min<rlim_t>(limit.rlim_cur, shared_memory_bytes));
    // glibc knows none of this before 2.27, and the kernel's header for the seals clashes with its own.
    constexpr int add_seals = 1033;
    constexpr int seal_shrink = 2;
    const OwnedDescriptor memory(
        static_cast<int>(::syscall(SYS_memfd_create, "tensorloupe", MFD_CLOEXEC | MFD_ALLOW_SEALING)));
    // Were the child to shrink it, touching it would end the parent.
    if (memory >= 0 && ::ftruncate(memory, size) == 0 && ::fcntl(memory, add_seals, seal_shrink) == 0) {
        return OwnedDescriptor(private_copy(memory));
    }
#elif defined(__APPLE__)
    // Its size can be set only once, so the child cannot shrink it. A name has at most 31 characters.
    const std::string name = "/tensorloupe-" + std::to_string(std::random_device()());
    const OwnedDescriptor memory(::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600));
    if (memory >= 0 && ::shm_unlink(name.c_str()) == 0 && ::ftruncate(memory, shared_memory_bytes) == 0) {
        return OwnedDescriptor(private_copy(memory));
    }
#endif
    return OwnedDescriptor(-1);
}

std::array<int, 2> new_socket_pair() {
    std::array<int, 2> ends{};
#ifdef SOCK_CLOEXEC
    checked([&] { return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()); });
#else
    checked([&] { return ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()); });
#endif
#ifdef SO_NOSIGPIPE
    const int on = 1;
    for (const int end : ends) ::setsockopt(end, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    return ends;
}

pid_t spawn_child(const std::filesystem::path& program, int socket, int memory) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    for (const int stream : {0, 1, 2}) ::posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    ::posix_spawn_file_actions_adddup2(&files, socket, child_socket);
    ::posix_spawn_file_actions_adddup2(&files, memory >= 0 ? memory : 0, child_memory);
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
    ::posix_spawn_file_actions_addclosefrom_np(&files, child_memory + 1);
#endif
    // In a group of its own, it does not get the terminal's Ctrl+C, which the parent handles.
    posix_spawnattr_t settings;
    ::posix_spawnattr_init(&settings);
#ifdef __APPLE__
    ::posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_CLOEXEC_DEFAULT);
#else
    ::posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
#endif

    std::string name = program.string();
    const std::array<char*, 2> arguments{name.data(), nullptr};
    pid_t id = 0;
    const int failure = ::posix_spawn(&id, name.c_str(), &files, &settings, arguments.data(), environ);
    ::posix_spawnattr_destroy(&settings);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category());
    return id;
}

/// PR_SET_PDEATHSIG would not do: it fires when the thread that started the child ends.
[[noreturn]] void exit_with_parent(pid_t parent) {
    // A fork of the parent may keep the socket open.
    constexpr int look_every_ms = 500;
    pollfd hang_up{child_socket, 0, 0};
    while (::poll(&hang_up, 1, look_every_ms) <= 0 && ::getppid() == parent) continue;
    std::_Exit(0);
}

/// Takes the result of a send or a receive. Returns the bytes that it moved.
std::size_t moved_bytes(ssize_t result, const Channel::Idle& idle) {
    if (result > 0) return static_cast<std::size_t>(result);
    if (result == 0) throw std::system_error(std::make_error_code(std::errc::broken_pipe));
    if (errno != EAGAIN && errno != EINTR) throw_errno();
    if (idle) idle();
    return 0;
}

/// The arguments of sendmsg and recvmsg, with room for one descriptor.
struct Envelope {
    Envelope(void* bytes, std::size_t size_bytes, bool has_room) : content{bytes, size_bytes} {
        header.msg_iov = &content;
        header.msg_iovlen = 1;
        header.msg_control = has_room ? room.data() : nullptr;
        header.msg_controllen = has_room ? CMSG_LEN(sizeof(int)) : 0;
    }

    iovec content;
    msghdr header{};
    alignas(cmsghdr) std::array<char, 64> room{};
};

}  // namespace

SharedFile::SharedFile(const Handle& original) : native_(private_copy(descriptor(original))) {}

SharedFile::~SharedFile() {
    if (native_ >= 0) ::close(static_cast<int>(native_));
}

std::size_t SharedFile::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const std::size_t size = std::min(bytes.size() - done, longest_transfer_bytes);
        const ssize_t count =
            ::pread(static_cast<int>(native_), &bytes[done], size, offset_bytes + static_cast<off_t>(done));
        if (count == 0) break;
        done += moved_bytes(count, {});
    }
    return done;
}

std::unique_ptr<Channel> Channel::to_parent() {
    struct stat facts {};
    if (::fstat(child_socket, &facts) != 0 || !S_ISSOCK(facts.st_mode)) return nullptr;
    // A crash here is foreseen, and no reason to fill the disk.
    const rlimit none{};
    ::setrlimit(RLIMIT_CORE, &none);
    std::thread(exit_with_parent, ::getppid()).detach();
    return std::unique_ptr<Channel>(new Channel(child_socket, child_memory));
}

Channel::Channel(std::intptr_t socket, std::intptr_t memory) : socket_(socket) {
    struct stat facts {};
    if (::fstat(static_cast<int>(memory), &facts) != 0) return;
    const auto size = static_cast<std::size_t>(facts.st_size);
    if (size <= longest_socket_message_bytes) return;
    void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(memory), 0);
    if (start == MAP_FAILED) {
        ::close(static_cast<int>(socket_));
        throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
    }
    memory_ = {static_cast<std::byte*>(start), size};
}

Channel::~Channel() {
    ::close(static_cast<int>(socket_));
    if (!memory_.empty()) ::munmap(memory_.data(), memory_.size());
}

void Channel::put(std::span<const std::byte> bytes, const Idle& idle, const SharedFile* file) const {
    for (std::size_t done = 0; done < bytes.size();) {
        Envelope envelope(const_cast<std::byte*>(&bytes[done]), bytes.size() - done, file != nullptr && done == 0);
        if (cmsghdr* const extra = CMSG_FIRSTHDR(&envelope.header)) {
            const auto number = static_cast<int>(file->native_);
            extra->cmsg_level = SOL_SOCKET;
            extra->cmsg_type = SCM_RIGHTS;
            extra->cmsg_len = CMSG_LEN(sizeof number);
            std::memcpy(CMSG_DATA(extra), &number, sizeof number);
        }
        done += moved_bytes(::sendmsg(static_cast<int>(socket_), &envelope.header, MSG_NOSIGNAL), idle);
    }
}

void Channel::get(std::span<std::byte> bytes, const Idle& idle) {
    for (std::size_t done = 0; done < bytes.size();) {
        Envelope envelope(&bytes[done], bytes.size() - done, true);
        const std::size_t count = moved_bytes(::recvmsg(static_cast<int>(socket_), &envelope.header, 0), idle);
        done += count;
        const cmsghdr* const extra = count > 0 ? CMSG_FIRSTHDR(&envelope.header) : nullptr;
        if (extra == nullptr || extra->cmsg_type != SCM_RIGHTS || extra->cmsg_len != CMSG_LEN(sizeof(int))) continue;
        int number = -1;
        std::memcpy(&number, CMSG_DATA(extra), sizeof number);
        file_.emplace(SharedFile(number));
    }
}

Child::Child(const std::filesystem::path& program) : parent_id_(::getpid()) {
    const std::array<int, 2> ends = new_socket_pair();
    const OwnedDescriptor ours(ends[0]);
    const OwnedDescriptor theirs(private_copy(OwnedDescriptor(ends[1])));
    const timeval period{0, static_cast<suseconds_t>(std::chrono::microseconds(Channel::idle_period).count())};
    for (const int wait : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        checked([&] { return ::setsockopt(ours, SOL_SOCKET, wait, &period, sizeof period); });
    }
    const OwnedDescriptor memory = new_shared_memory();
    channel_.reset(new Channel(private_copy(ours), memory));
    id_ = spawn_child(program, theirs, memory);
}

Child::~Child() {
    // Once something else in this program has waited for it, the number may be a stranger's.
    const auto id = static_cast<pid_t>(id_);
    if (::waitpid(id, nullptr, WNOHANG) != 0) return;
    ::kill(id, SIGKILL);
    uninterrupted([&] { return ::waitpid(id, nullptr, 0); });
}

std::optional<std::chrono::nanoseconds> Child::busy_time() const {
#ifdef __linux__
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(static_cast<pid_t>(id_), &clock) == 0 && ::clock_gettime(clock, &used) == 0) {
        return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
    }
#elif defined(__APPLE__)
    rusage_info_v0 used{};
    mach_timebase_info_data_t tick{};
    if (::proc_pid_rusage(static_cast<pid_t>(id_), RUSAGE_INFO_V0, reinterpret_cast<rusage_info_t*>(&used)) == 0 &&
        ::mach_timebase_info(&tick) == KERN_SUCCESS) {
        return std::chrono::nanoseconds((used.ri_user_time + used.ri_system_time) * tick.numer / tick.denom);
    }
#endif
    return std::nullopt;
}

bool Child::is_ours() const {
    return ::getpid() == parent_id_;
}

bool is_program(const std::filesystem::path& path) {
    return ::access(path.c_str(), X_OK) == 0;
}

void limit_own_memory([[maybe_unused]] std::int64_t size_bytes) {
    // The sanitizers reserve terabytes, which would count.
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    return;
#endif
#endif
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    rlimit limit{};
    ::getrlimit(RLIMIT_DATA, &limit);
    static const rlim_t inherited = limit.rlim_cur;
    limit.rlim_cur = std::min(inherited, static_cast<rlim_t>(size_bytes));
    ::setrlimit(RLIMIT_DATA, &limit);
#endif
}

}  // namespace loupe::platform
