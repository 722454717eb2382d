#include "app/watch.h"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/terminal.h"
#include "core/io/program.h"

namespace loupe::app {
namespace {

using namespace std::chrono_literals;

/// A signal handler may do next to nothing, so this thread turns its note into a cancel.
void watch(const std::stop_token& finished, std::string_view activity, Progress& progress) {
    const bool on_terminal = platform::is_terminal(platform::Stream::Errors);
    const auto visible_from = std::chrono::steady_clock::now() + 300ms;
    std::string shown;
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    while (!wake.wait_for(lock, finished, 10ms, [&] { return finished.stop_requested(); })) {
        if (platform::noted_interrupt() != 0) progress.cancel();
        if (!on_terminal || std::chrono::steady_clock::now() < visible_from) continue;
        const auto percent = static_cast<int>(progress.fraction().value_or(0) * 100);
        const std::string line = fmt::format("{} {:3}%", progress.is_cancelled() ? "Cancelling" : activity, percent);
        if (line != shown) write_diagnostic("\r" + line + "\x1b[K");
        shown = line;
    }
    if (!shown.empty()) write_diagnostic("\r\x1b[K");
}

}  // namespace

void run_watched(std::string_view activity, const std::function<void(Progress&)>& work) {
    platform::note_interrupts();
    Progress progress;
    const std::jthread watcher([&](const std::stop_token& finished) { watch(finished, activity, progress); });
    try {
        work(progress);
    } catch (const Error& error) {
        const int signal = platform::noted_interrupt();
        if (error.kind() == ErrorKind::Cancelled && signal != 0) throw Interrupted{signal};
        throw;
    }
}

}  // namespace loupe::app
