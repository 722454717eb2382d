#include "core/formats/hdf5/helper/watchdog.h"

#include <algorithm>

namespace loupe::hdf5 {
namespace {

using namespace std::chrono_literals;

constexpr Watchdog::Time usual_allowance = 1500ms;
/// One damaged structure may hang the calls for thousands of objects, so each hang shortens the wait for the next.
constexpr Watchdog::Time least_allowance = 100ms;
/// Several times what the slowest filter takes.
constexpr Watchdog::Time allowance_per_byte = 250ns;
/// What the library may still have in its cache from earlier calls, and so works on without reading.
constexpr std::int64_t most_cached_bytes = 16 << 20;
constexpr std::int64_t most_counted_bytes = std::int64_t{1} << 50;
/// Without using the processor, it waits for a disk or a network.
constexpr Watchdog::Time longest_stall = 120s;

}  // namespace

void Watchdog::start_call(std::int64_t work_bytes) {
    call_bytes_ = std::min(work_bytes + earlier_bytes_, most_counted_bytes);
    busy_in_call_ = stalled_ = {};
    last_busy_time_.reset();
}

void Watchdog::count_work(std::int64_t size_bytes) {
    size_bytes = std::clamp<std::int64_t>(size_bytes, 0, most_counted_bytes);
    call_bytes_ = std::min(call_bytes_ + size_bytes, most_counted_bytes);
    earlier_bytes_ = std::min(earlier_bytes_ + size_bytes, most_cached_bytes);
    stalled_ = {};
}

Watchdog::Verdict Watchdog::judge(Time waited, std::optional<Time> busy_time) {
    // Most calls end before the first look, so that is where counting starts.
    const Time busy = busy_time ? *busy_time - last_busy_time_.value_or(*busy_time) : waited;
    last_busy_time_ = busy_time;
    busy_in_call_ += busy;
    stalled_ = busy > waited / 100 ? Time{} : stalled_ + waited;
    if (stalled_ > longest_stall) return Verdict::Stalled;
    const Time allowance = std::max(usual_allowance / (1 + hang_count_), least_allowance);
    if (busy_in_call_ <= allowance + call_bytes_ * allowance_per_byte) return Verdict::Working;
    ++hang_count_;
    return Verdict::Spinning;
}

}  // namespace loupe::hdf5
