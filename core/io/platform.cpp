#include <atomic>
#include <system_error>

#include "core/io/platform_files.h"

namespace loupe::platform {
namespace {

std::atomic<void (*)(FileCall&)> file_hook = nullptr;

}  // namespace

void replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    rename_entry(from, to);
    try {
        sync_folder(to.parent_path());
    } catch (const std::system_error&) {
        // The rename has happened, so this is no failure to replace the file.
    }
}

void set_file_hook(void (*hook)(FileCall& call)) {
    file_hook = hook;
}

std::size_t announce(FileCall call) {
    if (const auto hook = file_hook.load()) hook(call);
    return call.size_bytes;
}

}  // namespace loupe::platform
