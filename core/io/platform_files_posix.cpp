#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/fs.h>
#include <sys/syscall.h>
#endif

#include <array>
#include <cstdio>

#include "core/io/platform_files.h"
#include "core/io/posix_calls.h"

namespace loupe::platform {

std::optional<FileStatus> status_of_entry(const std::filesystem::path& path) {
    struct stat facts {};
    if (::lstat(path.c_str(), &facts) == 0) return to_status(facts);
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw_errno();
}

bool has_trusted_owner(const std::filesystem::path& entry, const std::filesystem::path& subject) {
    struct stat facts {};
    checked([&] { return ::lstat(entry.c_str(), &facts); });
    const uid_t owner = facts.st_uid;
    return owner == ::geteuid() || owner == 0 || (::stat(subject.c_str(), &facts) == 0 && facts.st_uid == owner);
}

Lock try_lock(const Handle& file) {
    if (uninterrupted([&] { return ::flock(descriptor(file), LOCK_EX | LOCK_NB); }) == 0) return Lock::Taken;
    return errno == EWOULDBLOCK ? Lock::Busy : Lock::Unsupported;
}

void rename_entry(const std::filesystem::path& from, const std::filesystem::path& to) {
    announce({.kind = FileCall::Kind::Rename, .path = &from, .destination = &to});
    checked([&] { return ::rename(from.c_str(), to.c_str()); });
}

void rename_to_new(const std::filesystem::path& from, const std::filesystem::path& to) {
    announce({.kind = FileCall::Kind::Rename, .path = &from, .destination = &to});
#ifdef __linux__
    // glibc has no function for it before 2.28.
    if (::syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
    if (errno != EINVAL && errno != ENOSYS) throw_errno();
#elif defined(__APPLE__)
    if (::renamex_np(from.c_str(), to.c_str(), RENAME_EXCL) == 0) return;
    if (errno != EINVAL && errno != ENOTSUP) throw_errno();
#endif
    if (status_of_entry(to)) throw std::system_error(EEXIST, std::generic_category());
    checked([&] { return ::rename(from.c_str(), to.c_str()); });
}

bool make_folder(const std::filesystem::path& path, bool owner_only) {
    announce({.kind = FileCall::Kind::MakeFolder, .path = &path});
    if (::mkdir(path.c_str(), owner_only ? 0700 : 0777) == 0) return true;
    if (errno != EEXIST) throw_errno();
    return false;
}

void remove_entry(const std::filesystem::path& path) {
    announce({.kind = FileCall::Kind::Remove, .path = &path});
    if (std::remove(path.c_str()) != 0 && errno != ENOENT) throw_errno();
}

void sync_folder(const std::filesystem::path& path) {
    announce({.kind = FileCall::Kind::SyncFolder, .path = &path});
    const int folder = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // One may be allowed to write into a folder that one cannot open.
    if (folder < 0 && errno == EACCES) return;
    if (folder < 0) throw_errno();
    const int cause = uninterrupted([&] { return sync_descriptor(folder); }) == 0 ? 0 : errno;
    ::close(folder);
    if (cause == EIO || cause == ENOSPC || cause == EDQUOT) throw std::system_error(cause, std::generic_category());
}

bool try_sync_volume([[maybe_unused]] const Handle& file) {
#ifdef __linux__
    announce({.kind = FileCall::Kind::SyncVolume, .file = &file});
    if (::syncfs(descriptor(file)) == 0) return true;
    if (errno != ENOSYS) throw_errno();
#elif defined(__APPLE__)
    announce({.kind = FileCall::Kind::SyncVolume, .file = &file});
    if (::fsync_volume_np(descriptor(file), SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT) == 0) return true;
#endif
    return false;
}

void set_modified(const Handle& file, std::int64_t modified_ns) {
    constexpr std::int64_t second_ns = 1'000'000'000;
    announce({.kind = FileCall::Kind::SetMetadata, .file = &file});
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {modified_ns / second_ns, modified_ns % second_ns}}};
    checked([&] { return ::futimens(descriptor(file), times.data()); });
}

std::int64_t file_size_limit_bytes() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur > rlim_t{INT64_MAX}) return INT64_MAX;
    return static_cast<std::int64_t>(limit.rlim_cur);
}

}  // namespace loupe::platform
