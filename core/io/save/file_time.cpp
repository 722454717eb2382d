#include "core/io/save/file_time.h"

#include <chrono>
#include <thread>

#include "core/io/platform_files.h"

namespace loupe {

bool move_time_on(const std::filesystem::path& path, std::int64_t old_ns) {
    using namespace std::chrono_literals;
    // The pauses add up to FAT's two seconds.
    for (auto pause = 1ms;; pause *= 2) {
        const auto status = platform::status_of_entry(path);
        if (!status || status->modified_ns != old_ns) return true;
        if (pause > 1024ms) return false;
        std::this_thread::sleep_for(pause);
        platform::Handle::open_for_writing(path).resize(status->size_bytes);
    }
}

}  // namespace loupe
