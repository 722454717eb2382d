#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <copyfile.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/io/platform_files.h"
#include "core/io/posix_calls.h"

namespace loupe::platform {
namespace {

int open_file(const std::filesystem::path& path, int flags, mode_t mode = 0) {
    announce({.kind = (flags & O_CREAT) != 0 ? FileCall::Kind::Create : FileCall::Kind::Open, .path = &path});
    return checked([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
}

/// By default a write past the file size limit ends the process. With the signal ignored, it fails with EFBIG.
void survive_size_limit() {
    static std::once_flag once;
    std::call_once(once, [] {
        struct sigaction current {};
        if (::sigaction(SIGXFSZ, nullptr, &current) == 0 && current.sa_handler == SIG_DFL)
            std::signal(SIGXFSZ, SIG_IGN);
    });
}

/// Access control lists are among these.
void copy_extended_attributes([[maybe_unused]] const std::filesystem::path& from, [[maybe_unused]] int to) {
#ifdef __linux__
    constexpr std::size_t largest_bytes = 65536;
    std::vector<char> names(largest_bytes);
    std::vector<char> value(largest_bytes);
    const ssize_t names_bytes = ::listxattr(from.c_str(), names.data(), names.size());
    for (const char* name = names.data(); name - names.data() < names_bytes; name += std::strlen(name) + 1) {
        const ssize_t value_bytes = ::getxattr(from.c_str(), name, value.data(), value.size());
        if (value_bytes >= 0) ::fsetxattr(to, name, value.data(), static_cast<std::size_t>(value_bytes), 0);
    }
#elif defined(__APPLE__)
    const int original = ::open(from.c_str(), O_RDONLY | O_CLOEXEC);
    if (original < 0) return;
    ::fcopyfile(original, to, nullptr, COPYFILE_ACL | COPYFILE_XATTR);
    ::close(original);
#endif
}

}  // namespace

int sync_descriptor(int file) {
#ifdef __APPLE__
    // Its fsync leaves the data in the drive's cache. Some network file systems have nothing better.
    if (::fcntl(file, F_FULLFSYNC) == 0) return 0;
    if (errno == EIO || errno == ENOSPC || errno == EDQUOT) return -1;
#endif
    return ::fsync(file);
}

FileStatus to_status(const struct stat& facts) {
    using Type = FileStatus::Type;
#ifdef __APPLE__
    const timespec modified = facts.st_mtimespec;
#else
    const timespec modified = facts.st_mtim;
#endif
    const Type other_type = S_ISDIR(facts.st_mode) ? Type::Folder : Type::Special;
    return {.type = S_ISREG(facts.st_mode) ? Type::Regular : other_type,
            .volume = static_cast<std::uint64_t>(facts.st_dev),
            .number = facts.st_ino,
            .size_bytes = facts.st_size,
            .modified_ns = static_cast<std::int64_t>(static_cast<std::uint64_t>(modified.tv_sec) * 1'000'000'000 +
                                                     static_cast<std::uint64_t>(modified.tv_nsec))};
}

std::optional<FileStatus> status_of(const std::filesystem::path& path) {
    struct stat facts {};
    if (::stat(path.c_str(), &facts) == 0) return to_status(facts);
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw_errno();
}

bool is_read_only(const std::filesystem::path& path) {
    struct stat facts {};
    checked([&] { return ::stat(path.c_str(), &facts); });
    // The superuser passes any access check, but the mark still says what the owner wants.
    return (facts.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || ::access(path.c_str(), W_OK) != 0;
}

Handle Handle::open_for_reading(const std::filesystem::path& path) {
    return Handle(open_file(path, O_RDONLY | O_NONBLOCK));
}

Handle Handle::open_for_writing(const std::filesystem::path& path) {
    survive_size_limit();
    return Handle(open_file(path, O_RDWR));
}

Handle Handle::create(const std::filesystem::path& path, bool owner_only) {
    survive_size_limit();
    return Handle(open_file(path, O_RDWR | O_CREAT | O_EXCL, owner_only ? 0600 : 0666));
}

Handle::~Handle() {
    if (native_ >= 0) ::close(descriptor(*this));
}

FileStatus Handle::status() const {
    struct stat facts {};
    checked([&] { return ::fstat(descriptor(*this), &facts); });
    return to_status(facts);
}

std::size_t Handle::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    announce({.kind = FileCall::Kind::Read, .file = this});
    std::span<std::byte> rest = bytes;
    while (!rest.empty()) {
        const std::size_t size = std::min(rest.size(), longest_transfer_bytes);
        const ssize_t count = checked([&] { return ::pread(descriptor(*this), rest.data(), size, offset_bytes); });
        if (count == 0) break;
        rest = rest.subspan(static_cast<std::size_t>(count));
        offset_bytes += count;
    }
    return bytes.size() - rest.size();
}

void Handle::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const std::size_t wanted = announce({.kind = FileCall::Kind::Write, .file = this, .size_bytes = bytes.size()});
        const std::size_t size = std::min(wanted, longest_transfer_bytes);
        const ssize_t count = checked([&] { return ::pwrite(descriptor(*this), bytes.data(), size, offset_bytes); });
        bytes = bytes.subspan(static_cast<std::size_t>(count));
        offset_bytes += count;
    }
}

void Handle::resize(std::int64_t size_bytes) const {
    announce({.kind = FileCall::Kind::Resize, .file = this});
    checked([&] { return ::ftruncate(descriptor(*this), size_bytes); });
}

void Handle::sync() const {
    announce({.kind = FileCall::Kind::Sync, .file = this});
    checked([&] { return sync_descriptor(descriptor(*this)); });
}

void Handle::start_reading([[maybe_unused]] std::span<const Extent> extents) const {
#ifdef __linux__
    // Two stand for all, since advice about what is in memory already costs as much as reading it.
    if (extents.empty() || !(is_cold(extents.back()) || is_cold(extents[extents.size() / 2]))) return;
    for (const Extent& extent : extents)
        ::posix_fadvise(descriptor(*this), extent.offset_bytes, extent.size_bytes, POSIX_FADV_WILLNEED);
#endif
}

bool Handle::is_cold([[maybe_unused]] Extent extent) const {
#if defined(__linux__) && defined(SYS_preadv2)
    constexpr long no_waiting = 8;  // RWF_NOWAIT, which older C libraries lack, as they do this call.
    char last = 0;
    const iovec room{&last, 1};
    const long offset_bytes = extent.offset_bytes + extent.size_bytes - 1;
    return ::syscall(SYS_preadv2, descriptor(*this), &room, 1, offset_bytes, 0L, no_waiting) < 0 && errno == EAGAIN;
#else
    return false;
#endif
}

void Handle::start_sync([[maybe_unused]] Extent extent) const {
#ifdef __linux__
    ::sync_file_range(descriptor(*this), extent.offset_bytes, extent.size_bytes, SYNC_FILE_RANGE_WRITE);
#endif
}

std::optional<Extent> Handle::next_data(std::int64_t offset_bytes) const {
    const off_t begin = ::lseek(descriptor(*this), offset_bytes, SEEK_DATA);
    if (begin < 0 && errno == ENXIO) return std::nullopt;
    const off_t end = begin < 0 ? begin : ::lseek(descriptor(*this), begin, SEEK_HOLE);
    if (end > begin) return Extent{begin, end - begin};
    // This file system does not report holes.
    const std::int64_t rest_bytes = status().size_bytes - offset_bytes;
    return rest_bytes > 0 ? std::optional(Extent{offset_bytes, rest_bytes}) : std::nullopt;
}

bool Handle::try_reflink([[maybe_unused]] const Handle& original) const {
#ifdef __linux__
    announce({.kind = FileCall::Kind::Copy, .file = this});
    return ::ioctl(descriptor(*this), FICLONE, descriptor(original)) == 0;
#else
    return false;
#endif
}

std::int64_t Handle::try_copy([[maybe_unused]] const Handle& original, [[maybe_unused]] Extent extent) const {
#ifdef __linux__
    announce({.kind = FileCall::Kind::Copy, .file = this});
    off_t from = extent.offset_bytes;
    off_t to = extent.offset_bytes;
    // glibc has no function for it before 2.27.
    const auto copy = [&] {
        return ::syscall(SYS_copy_file_range, descriptor(original), &from, descriptor(*this), &to,
                         static_cast<std::size_t>(extent.size_bytes), 0);
    };
    return std::max<std::int64_t>(0, uninterrupted(copy));
#else
    return 0;
#endif
}

void Handle::adopt_access_of(const std::filesystem::path& path) const {
    struct stat facts {};
    checked([&] { return ::stat(path.c_str(), &facts); });
    announce({.kind = FileCall::Kind::SetMetadata, .file = this});
    const int file = descriptor(*this);
    const bool keeps_group =
        ::fchown(file, facts.st_uid, facts.st_gid) == 0 || ::fchown(file, static_cast<uid_t>(-1), facts.st_gid) == 0;
    copy_extended_attributes(path, file);
    mode_t mode = facts.st_mode & 0777;
    // Another group must not gain what the old one had.
    if (!keeps_group) mode = (mode & 0707) | ((mode & 07) << 3);
    // File systems without permissions, such as FAT, refuse this.
    if (::fchmod(file, mode) != 0 && errno != EPERM && errno != ENOTSUP) throw_errno();
}

}  // namespace loupe::platform
