#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace loupe::hdf5 {

/// Tells a library that hangs from one that has much to do, a slow disk or a busy machine. It goes by the processor
/// time of a call, and allows more for each byte that the call deals with.
class Watchdog {
public:
    using Time = std::chrono::nanoseconds;
    enum class Verdict : std::uint8_t { Working, Spinning, Stalled };

    void start_call(std::int64_t work_bytes);
    void count_work(std::int64_t size_bytes);
    /// After `waited` more without a word from the helper, which has used `busy_time` in its life.
    Verdict judge(Time waited, std::optional<Time> busy_time);
    /// The next helper has nothing cached.
    void forget_helper() { earlier_bytes_ = 0; }

private:
    std::int64_t call_bytes_ = 0;
    std::int64_t earlier_bytes_ = 0;
    std::int64_t hang_count_ = 0;
    Time busy_in_call_{};
    Time stalled_{};
    std::optional<Time> last_busy_time_;
};

}  // namespace loupe::hdf5
