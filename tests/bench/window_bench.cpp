// usage: window_bench TENSORLOUPE EMPTY_WINDOW [memory|frames|edits|listing|scans|starts]...
// Measures the window on a display of at least 1500×1000, and prints each figure beside its target.

#include <fmt/core.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QTest>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <random>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/ui/window_driver.h"
#include "ui/common/text.h"

namespace loupe::test {
namespace {

void report(std::string_view work, double figure, double target, std::string_view unit, std::string_view note = {}) {
    fmt::print("{:<44}{:>7.2f} {:<4} target {:<4} {:<7}{}\n", work, figure, unit, target,
               figure <= target ? "met" : "MISSED", note);
    std::fflush(stdout);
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

Tensor normal_floats(const Shape& shape) {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> values(static_cast<std::size_t>(shape.num_elements()));
    std::ranges::generate(values, [&] { return normal(random); });
    return Tensor::from_data_and_shape(values, shape);
}

double peak_resident_mib() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kib = 0; word == "VmHWM:" && status >> kib) return kib / 1024;
    }
    throw_invalid("this system does not tell a process its peak memory");
}

/// Runs first, since the peak is the whole process's.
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
        report("peak memory, last cell of " + join(shape.dims(), "x"), peak_resident_mib(), 150, "MiB");
    }
}

void measure_frames() {
    WindowDriver user;
    user.drop_values(normal_floats({4096, 4096}).view());
    user.press("Ctrl+1");
    user.pause();
    std::vector<double> frames_ms;
    for (int frame = 0; frame < 1000; ++frame) {
        // The events include the painting, the hand-over to the display, and tiles that arrive.
        frames_ms.push_back(milliseconds_of([&] {
            user.canvas().scroll_by({11, 37});
            QCoreApplication::processEvents();
        }));
        QGuiApplication::sync();
    }
    report("frame while scrolling, 95th percentile", percentile(frames_ms, 95), 8, "ms",
           fmt::format("median {:.2f} ms", percentile(frames_ms, 50)));
}

/// Both tabs scroll in turns, over cells that they have not shown yet, so that reading the tiles counts too.
void measure_frames_with_edits(std::string_view kind,
                               const std::function<std::string(std::int64_t, std::int64_t)>& statement_at) {
    constexpr int edit_count = 100'000;
    WindowDriver user;
    const std::string bytes = npy_of(normal_floats({8192, 512}).view());
    std::array<std::vector<double>, 2> frames_ms;
    for (const char* name : {"plain.npy", "edited.npy"}) {
        user.drop({user.folder().write(name, bytes)});
        user.press("Ctrl+1");
    }
    std::mt19937 random(1);
    for (int i = 0; i < edit_count; ++i) {
        const std::int64_t row = random() % 8188;
        user.model().document()->apply(user.model().tensor(), Statement::parse(statement_at(row, random() % 508)));
    }
    user.model().refresh();
    for (int turn = 0; turn < 20; ++turn) {
        user.press("Ctrl+PgDown");
        user.pause();
        for (int frame = 0; frame < 25; ++frame) {
            frames_ms.at(turn % 2).push_back(milliseconds_of([&] {
                user.canvas().scroll_by({0, 720});
                user.settle();
            }));
        }
    }
    const auto mean = [](const std::vector<double>& all) {
        return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
    };
    report(fmt::format("frame with 100,000 edits, {}", kind), mean(frames_ms[1]) / mean(frames_ms[0]), 1.5, "x",
           fmt::format("{:.2f} ms against {:.2f} ms", mean(frames_ms[1]), mean(frames_ms[0])));
}

void measure_stall(std::string_view work, const std::function<void()>& action) {
    qint64 longest_ns = 0;
    QElapsedTimer since_beat;
    QTimer heart;
    QObject::connect(&heart, &QTimer::timeout, [&] {
        longest_ns = std::max(longest_ns, since_beat.nsecsElapsed());
        since_beat.start();
    });
    since_beat.start();
    heart.start(0);
    const double total_ms = milliseconds_of(action);
    report(fmt::format("longest stall, {}", work), static_cast<double>(longest_ns) / 1e6, 50, "ms",
           fmt::format("done in {:.0f} ms", total_ms));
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

void measure_scans(const std::filesystem::path& large) {
    WindowDriver user;
    user.drop({large});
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
    report("frame while zooming 10^8 points, 95th", percentile(frames_ms, 95), 16, "ms",
           fmt::format("median {:.2f} ms", percentile(frames_ms, 50)));
}

void measure_start(std::string_view file_kind, const std::filesystem::path& path, const QStringList& programs) {
    const ScratchFolder home;
    std::filesystem::permissions(home.path(), std::filesystem::perms::owner_all);
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().c_str());
    const auto time = [](const QString& program, const QStringList& arguments) {
        return milliseconds_of([&] {
            if (QProcess::execute(program, arguments) != 0) throw_invalid(program.toStdString() + " failed");
        });
    };
    std::vector<double> own_ms;
    std::vector<double> empty_ms;
    for (int turn = 0; turn < 15; ++turn) {
        own_ms.push_back(time(
            programs[0], {ui::path_text(path), "--mode", "values", "--screenshot", ui::path_text(home / "a.bmp")}));
        empty_ms.push_back(time(programs[1], {}));
    }
    report(fmt::format("start to values, {}", file_kind), percentile(own_ms, 50) / percentile(empty_ms, 50), 3, "x",
           fmt::format("{:.0f} ms against {:.0f} ms", percentile(own_ms, 50), percentile(empty_ms, 50)));
}

void measure_starts(const std::filesystem::path& large, const QStringList& programs) {
    const ScratchFolder folder;
    measure_start("small npy", folder.write("small.npy", npy_of(normal_floats({64, 64}).view())), programs);

    const Sample volume([](hid_t file) {
        write_dataset(file, "volume", normal_floats({64, 512, 512}).view(),
                      chunked({32, 64, 64}, {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}));
    });
    measure_start("gzip HDF5", volume.path(), programs);
    measure_start("2 GiB npy", large, programs);
}

std::filesystem::path write_large(const ScratchFolder& folder) {
    std::filesystem::path path = folder.write(
        "large.npy",
        npy_bytes("{'descr': '<f4', 'fortran_order': False, 'shape': (512, 1024, 1024)}" + std::string(50, ' '), {}));
    const std::string slice = bytes_of(normal_floats({1024, 1024}).view());
    for (int i = 0; i < 512; ++i) std::ofstream(path, std::ios::binary | std::ios::app) << slice;
    return path;
}

void measure_edits() {
    measure_frames_with_edits(
        "cells", [](std::int64_t row, std::int64_t column) { return fmt::format("x[{}, {}] = 0.5", row, column); });
    measure_frames_with_edits("4x4 blocks", [](std::int64_t row, std::int64_t column) {
        return fmt::format("x[{}:{}, {}:{}] = 0.5", row, row + 4, column, column + 4);
    });
    measure_frames_with_edits(
        "arithmetic", [](std::int64_t row, std::int64_t column) { return fmt::format("x[{}, {}] *= 2", row, column); });
}

/// All of them, if no part is named.
void measure(const QStringList& programs, const QStringList& parts) {
    const auto wants = [&](const char* part) { return parts.isEmpty() || parts.contains(part); };
    if (wants("memory")) measure_memory();
    if (wants("frames")) measure_frames();
    if (wants("edits")) measure_edits();
    if (wants("listing")) measure_listing();
    if (!wants("scans") && !wants("starts")) return;
    const ScratchFolder folder;
    const std::filesystem::path large = write_large(folder);
    if (wants("scans")) measure_scans(large);
    if (wants("starts")) measure_starts(large, programs);
}

}  // namespace
}  // namespace loupe::test

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    try {
        if (argc < 3) loupe::throw_invalid("usage: window_bench TENSORLOUPE EMPTY_WINDOW [PART]...");
        loupe::test::measure(QApplication::arguments().mid(1, 2), QApplication::arguments().mid(3));
    } catch (const loupe::Error& error) {
        fmt::print(stderr, "window_bench: {}\n", error.what());
        return 2;
    }
}
