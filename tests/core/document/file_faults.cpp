#include "tests/core/document/file_faults.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "core/io/save/places.h"

namespace loupe::test {
namespace {

namespace fs = std::filesystem;

constexpr int death_status = 77;

std::recursive_mutex hook_mutex;
std::function<void(platform::FileCall&)> active_hook;

bool needs_room(CallKind kind) {
    return kind != CallKind::Open && kind != CallKind::Read && kind != CallKind::Remove &&
           kind != CallKind::SetMetadata;
}

bool changes_content(CallKind kind) {
    return kind == CallKind::Write || kind == CallKind::Copy || kind == CallKind::Resize;
}

bool is_hidden(const fs::path& path) {
    return std::any_of(path.begin(), path.end(), [](const fs::path& part) { return is_save_artefact(part.string()); });
}

bool is_journal(const fs::path& path) {
    return is_save_artefact(path.filename().string()) && !token_of(path);
}

std::set<fs::path> after_rename(const std::set<fs::path>& paths, const fs::path& from, const fs::path& to) {
    std::set<fs::path> renamed;
    for (const fs::path& path : paths) {
        const auto key = key_within(from, path);
        renamed.insert(path == from ? to : key ? to / *key : path);
    }
    return renamed;
}

}  // namespace

void with_file_hook(const std::function<void(platform::FileCall&, int)>& hook, const std::function<void()>& action) {
    struct Unhook {
        ~Unhook() { platform::set_file_hook(nullptr); }
    } const unhook;
    active_hook = [&hook, count = 0, is_inside = false](platform::FileCall& call) mutable {
        // What the hook itself does is not shown to it.
        if (std::exchange(is_inside, true)) return;
        const std::shared_ptr<void> leave(nullptr, [&](void*) { is_inside = false; });
        hook(call, count++);
    };
    platform::set_file_hook([](platform::FileCall& call) {
        const std::lock_guard lock(hook_mutex);
        active_hook(call);
    });
    action();
}

std::vector<TracedCall> trace_of(const std::function<void()>& action) {
    std::vector<TracedCall> trace;
    const auto note = [&](const platform::FileCall& call, int) {
        const fs::path path = call.path != nullptr
                                  ? *call.path
                                  : fs::read_symlink("/proc/self/fd/" + std::to_string(call.file->native()));
        trace.push_back({call.kind, path, call.destination != nullptr ? *call.destination : fs::path()});
    };
    with_file_hook(note, action);
    return trace;
}

std::string flaw_in_sync_order(const std::vector<TracedCall>& trace) {
    // What is not durable yet: content, entries that the user sees, and entries that a journal relies on.
    std::set<fs::path> files;
    std::set<fs::path> folders;
    std::set<fs::path> staging_folders;
    bool has_journal = false;
    for (const auto& [kind, path, destination] : trace) {
        const bool renames = kind == CallKind::Rename;
        const bool shows =
            renames ? !is_hidden(path) || !is_hidden(destination) : changes_content(kind) && !is_hidden(path);
        if (shows || (renames && is_journal(destination))) {
            if (std::ranges::any_of(files, is_hidden)) return "unsynced content is relied on by " + path.string();
            if (!renames && !has_journal) return "there is no journal for " + path.string();
            if (shows && has_journal && !staging_folders.empty())
                return "the journal is not durable before " + path.string();
        }
        if (kind == CallKind::Remove && is_journal(path) && !(files.empty() && folders.empty()))
            return "the journal goes before its changes are durable";
        if (changes_content(kind)) files.insert(path);
        if (renames) files = after_rename(files, path, destination);
        if (renames) staging_folders = after_rename(staging_folders, path, destination);
        if (kind == CallKind::Create && !has_journal && path.string().find("journal") == std::string::npos)
            staging_folders.insert(path.parent_path());
        if (renames && is_journal(destination)) {
            has_journal = true;
            staging_folders.insert(destination.parent_path());
        }
        for (const fs::path& entry : {path, destination}) {
            if (renames && !is_hidden(entry)) folders.insert(entry.parent_path());
        }
        for (auto* unsynced : {&files, &folders, &staging_folders}) {
            if (kind == CallKind::Sync || kind == CallKind::SyncFolder) unsynced->erase(path);
            if (kind == CallKind::SyncVolume) unsynced->clear();
        }
    }
    return files.empty() && folders.empty() ? "" : "it ends before all is durable";
}

std::vector<Fault> faults_for(CallKind kind) {
    if (kind == CallKind::Open || kind == CallKind::Read) return {Fault::IoError};
    std::vector<Fault> faults{Fault::IoError, Fault::DiskGone, Fault::Death};
    if (needs_room(kind)) faults.push_back(Fault::DiskFull);
    if (changes_content(kind)) faults.push_back(Fault::SizeLimit);
    if (kind == CallKind::Write) faults.push_back(Fault::ShortWrite);
    return faults;
}

void with_fault(Fault fault, int number, const std::function<void()>& action) {
    const auto fail = [](int cause) { throw std::system_error(cause, std::generic_category()); };
    bool is_write_cut = false;
    const auto strike = [&](platform::FileCall& call, int present) {
        if (present < number) return;
        const bool is_first = present == number;
        if (is_first && call.size_bytes > 1 && (fault == Fault::ShortWrite || fault == Fault::Death)) {
            call.size_bytes /= 2;
            is_write_cut = true;
            return;
        }
        if (fault == Fault::Death) ::_exit(death_status);
        if (std::exchange(is_write_cut, false) || (fault == Fault::DiskFull && needs_room(call.kind))) fail(ENOSPC);
        if (fault == Fault::DiskGone || (fault == Fault::IoError && is_first)) fail(EIO);
        if (fault == Fault::SizeLimit && is_first) fail(EFBIG);
    };
    with_file_hook(strike, action);
}

bool dies_in_child(const std::function<void()>& action) {
    const pid_t child = ::fork();
    if (child == 0) {
        try {
            action();
        } catch (...) {
            ::_exit(1);
        }
        ::_exit(0);
    }
    int status = 0;
    return child > 0 && ::waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == death_status;
}

}  // namespace loupe::test
