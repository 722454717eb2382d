// How the window bears huge shapes, long lists and scans.

#include <fmt/core.h>

#include <QAbstractButton>
#include <QTest>

#include "tests/bench/window/measuring.h"
#include "tests/core/formats/hdf5/samples.h"

namespace loupe::test {

void measure_memory() {
    WindowDriver user;
    for (const auto& [shape, chunk] :
         {std::pair<Shape, Shape>{{1'000'000, 1'000'000}, {256, 256}}, {{3'000'000'000, 2}, {4096, 2}}}) {
        const Sample sample([&, shape = shape, chunk = chunk](hid_t file) {
            write_values(create_dataset(file, "w", H5T_NATIVE_FLOAT, shape, chunked(chunk)),
                         counting_floats({2, 2}).view(), {shape[0] - 2, shape[1] - 2});
        });
        user.drop({sample.path()});
        user.press("Ctrl+2 Ctrl+1 Ctrl+End");
        if (user.fact("Value") != "3.0") throw_invalid("the last cell was not reached");
        report("peak memory, last cell of " + join(shape.dims(), "x"), status_mib("VmHWM:"), 150, "MiB");
    }
}

void measure_listing() {
    constexpr int count = 20'000;
    const Sample sample([](hid_t file) {
        const Tensor values = counting_floats({4});
        write_dataset(file, "first", counting_floats({9, 9}).view());
        const Id group = create_group(file, "many");
        for (int i = 0; i < count; ++i) write_dataset(group, fmt::format("d{}", i), values.view());
    });
    WindowDriver user;
    user.drop({sample.path()});
    measure_stall("listing 20,000 datasets", [&] { user.click_line("many"); });
    if (user.lines().size() < count) throw_invalid("the group was not listed");
    user.press("Ctrl+P");
    measure_stall("filtering them", [&] { user.type("d"); });
    measure_stall("their overview", [&] {
        user.press("Ctrl+I");
        user.pause();
    });
}

void measure_scans(const std::filesystem::path& volume) {
    WindowDriver user;
    user.drop({volume});
    measure_stall("scanning 2 GiB four ways", [&] {
        user.enter("Ctrl+L", "x.reshape(16384, -1)");
        user.enter("Ctrl+F", "abs(x) > 4");
        user.pause();
    });

    user.press("Esc Ctrl+2");
    user.pause();
    user.settings().set(ui::Scope::Tensor);
    user.press("Ctrl+J");
    user.model().fill(Region::element({0, 0}), "1");
    const ui::StatisticsFeed& feed = user.find<ui::StatisticsPanel>()->feed();
    QTest::qWait(120);
    if (feed.state() != ui::StatisticsFeed::State::Scanning) throw_invalid("the scan ended before it was cancelled");
    report("cancelling a scan", milliseconds_of([&] {
               user.find<QAbstractButton>("cancel")->click();
               while (feed.state() == ui::StatisticsFeed::State::Scanning) QCoreApplication::processEvents();
           }),
           100, "ms");

    user.enter("Ctrl+L", "x.ravel()[:100000000]");
    user.press("Ctrl+4");
    user.pause();
    std::vector<double> frames_ms;
    for (int frame = 0; frame < 200; ++frame) {
        frames_ms.push_back(milliseconds_of([&] {
            user.page().zoom_by(frame < 100 ? 1.1 : 1 / 1.1);
            QCoreApplication::processEvents();
        }));
        QTest::qWait(10);
    }
    report_frames("frame while zooming 10^8 points", frames_ms, 16);
}

}  // namespace loupe::test
