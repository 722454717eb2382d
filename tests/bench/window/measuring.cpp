#include "tests/bench/window/measuring.h"

#include <fmt/core.h>

#include <QAbstractEventDispatcher>

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>

namespace loupe::test {
namespace {

/// A timer wakes the event loop every 2 ms, so a longer gap between two of its turns is a stall.
class StallWatch : public QObject {
public:
    StallWatch() {
        connect(QAbstractEventDispatcher::instance(), &QAbstractEventDispatcher::awake, this, [this] { beat(); });
        connect(&heart_, &QTimer::timeout, this, [this] { beat(); });
        heart_.setTimerType(Qt::PreciseTimer);
        heart_.start(2);
        since_beat_.start();
    }

    double longest_ms() const { return static_cast<double>(std::max(longest_ns_, since_beat_.nsecsElapsed())) / 1e6; }

private:
    void beat() {
        longest_ns_ = std::max(longest_ns_, since_beat_.nsecsElapsed());
        since_beat_.start();
    }

    QTimer heart_;
    QElapsedTimer since_beat_;
    qint64 longest_ns_ = 0;
};

/// 0 for a process that has ended.
double status_mib_of(const std::string& process, std::string_view label) {
    std::ifstream status("/proc/" + process + "/status");
    for (std::string word; status >> word;) {
        if (double kib = 0; word == label && status >> kib) return kib / 1024;
    }
    return 0;
}

}  // namespace

void report(std::string_view work, double figure, double target, std::string_view unit, std::string_view note) {
    fmt::print("{:<52}{:>7.2f} {:<4} target {:<4} {:<7}{}\n", work, figure, unit, target,
               figure <= target ? "met" : "MISSED", note);
    std::fflush(stdout);
}

void report_frames(std::string_view work, const std::vector<double>& frames_ms, double target_ms) {
    report(fmt::format("{}, 95th percentile", work), percentile(frames_ms, 95), target_ms, "ms",
           fmt::format("median {:.2f} ms, slowest {:.1f}", percentile(frames_ms, 50), std::ranges::max(frames_ms)));
}

double milliseconds_of(const std::function<void()>& action) {
    QElapsedTimer timer;
    timer.start();
    action();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double percentile(std::vector<double> values, std::size_t percent) {
    std::ranges::sort(values);
    return values[values.size() * percent / 100];
}

double status_mib(std::string_view label) {
    double mib = status_mib_of("self", label);
    if (mib == 0 && label != "RssShmem:") throw_invalid("this system does not tell a process its memory");
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream children(thread.path() / "children");
        for (std::string child; children >> child;) mib += status_mib_of(child, label);
    }
    return mib;
}

double private_mib() {
    return status_mib("RssAnon:") + status_mib("RssShmem:");
}

Tensor normal_floats(const Shape& shape) {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> values(static_cast<std::size_t>(shape.num_elements()));
    std::ranges::generate(values, [&] { return normal(random); });
    return Tensor::from_data_and_shape(values, shape);
}

void measure_stall(std::string_view work, const std::function<void()>& action) {
    double most_mib = 0;
    std::jthread sampler([&most_mib](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20)))
            most_mib = std::max(most_mib, private_mib());
    });
    const StallWatch watch;
    const double total_ms = milliseconds_of(action);
    const double stall_ms = watch.longest_ms();
    sampler = {};
    report(fmt::format("longest stall, {}", work), stall_ms, 50, "ms", fmt::format("done in {:.0f} ms", total_ms));
    report("  private memory meanwhile", most_mib, (ChunkCache::default_budget_bytes >> 20) + 120, "MiB");
}

void measure_opening(WindowDriver& user, const std::filesystem::path& file) {
    measure_stall("opening", [&] {
        user.drop({file});
        user.press("Ctrl+2");
    });
}

}  // namespace loupe::test
