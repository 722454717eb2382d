// Stepping and playing through the slices of a volume.

#include <fmt/core.h>

#include <QApplication>
#include <QSlider>

#include <algorithm>
#include <array>

#include "tests/bench/window/measuring.h"
#include "ui/common/symbol_button.h"

namespace loupe::test {
namespace {

constexpr int first_index = 100;

/// Shows a slice across that axis.
QWidget* control_for(WindowDriver& user, int axis) {
    constexpr std::array views{"x[%1]", "x[:, %1]", "x[:, :, %1]"};
    user.enter("Ctrl+L", QString(views.at(axis)).arg(first_index));
    return user.find<QWidget>(QString("axis_%1").arg(axis));
}

}  // namespace

void measure_steps(const std::filesystem::path& volume) {
    WindowDriver user;
    measure_opening(user, volume);
    measure_stall("stepping", [&] {
        for (int axis = 0; axis < 3; ++axis) {
            auto* slider = control_for(user, axis)->findChild<QSlider*>();
            // Each move follows the picture of the one before at once, which leaves the least time to read ahead.
            const auto moves_ms = [&](int count, int distance) {
                std::vector<double> times_ms;
                for (int move = 0; move < count; ++move) {
                    const int index = (slider->value() + distance) % (slider->maximum() + 1);
                    times_ms.push_back(milliseconds_of([&] {
                        slider->setValue(index);
                        while (!user.canvas().is_painted())
                            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
                        QCoreApplication::processEvents();
                    }));
                    if (user.model().plane().axes()[axis].index != index) throw_invalid("the slider did not move");
                }
                return times_ms;
            };
            report_frames(fmt::format("step along axis {}", axis), moves_ms(150, 1), 16);
            // Nothing is read ahead for these, so they have no target but the time of reading a slice.
            const std::vector<double> leaps_ms = moves_ms(60, 37);
            fmt::print("  a leap of 37: median {:.1f} ms, slowest {:.1f}\n", percentile(leaps_ms, 50),
                       std::ranges::max(leaps_ms));
        }
    });
}

void measure_playing(const std::filesystem::path& volume, int seconds) {
    constexpr int samples = 10;
    WindowDriver user;
    user.drop({volume});
    user.press("Ctrl+2");
    std::int64_t frames = 0;
    QObject::connect(&user.canvas(), &ui::Canvas::painted, [&frames] { ++frames; });
    std::vector<double> levels_mib;
    measure_stall("playing", [&] {
        control_for(user, 0)->findChild<ui::SymbolButton*>()->click();
        for (int sample = 0; sample < samples; ++sample) {
            QEventLoop loop;
            QTimer::singleShot(seconds * 1000 / samples, &loop, &QEventLoop::quit);
            loop.exec();
            levels_mib.push_back(private_mib());
        }
    });
    std::string levels;
    for (const double level : levels_mib) levels += fmt::format(" {:.0f}", level);
    report("growth of memory after the first tenth", std::ranges::max(levels_mib) - levels_mib.front(), 8, "MiB",
           fmt::format("{} frames in {} s; MiB:{}", frames, seconds, levels));
}

}  // namespace loupe::test
