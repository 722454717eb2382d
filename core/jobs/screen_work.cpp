#include "core/jobs/screen_work.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "core/jobs/priority.h"

namespace loupe {
namespace {

using ScreenClock = std::chrono::steady_clock;

/// Long enough for the tiles to be painted and shown.
constexpr std::chrono::milliseconds frame_time{20};

std::atomic<ScreenClock::time_point> screen_busy_until;

}  // namespace

void note_screen_work() {
    screen_busy_until.store(ScreenClock::now() + frame_time, std::memory_order_relaxed);
}

void give_way_to_screen() {
    if (current_priority() >= Priority::Scan && ScreenClock::now() < screen_busy_until.load(std::memory_order_relaxed))
        std::this_thread::yield();
}

}  // namespace loupe
