// Moving about in one picture.

#include <fmt/core.h>

#include <QApplication>
#include <QTest>

#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/bench/window/measuring.h"

namespace loupe::test {
namespace {

/// Frames come at 60 Hz, while tiles load and exact pictures are made between and beside them.
double frame_ms(const std::function<void()>& move) {
    const double spent_ms = milliseconds_of([&] {
        move();
        QCoreApplication::processEvents();
        QGuiApplication::sync();
    });
    QEventLoop rest;
    QTimer::singleShot(std::max(16 - static_cast<int>(spent_ms), 0), Qt::PreciseTimer, &rest, &QEventLoop::quit);
    rest.exec();
    return spent_ms;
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

}  // namespace

void measure_scrolling() {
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
    report_frames("frame while scrolling", frames_ms, 8);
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

void measure_panning(const std::filesystem::path& matrix) {
    WindowDriver user;
    measure_opening(user, matrix);
    measure_stall("panning and zooming", [&] {
        // From the whole down to single cells and back, with a circle at each zoom.
        constexpr int levels = 6;
        std::vector<double> zooms_ms;
        std::vector<double> pans_ms;
        for (int level = 0; level < 2 * levels; ++level) {
            for (int frame = 0; frame < 12; ++frame) {
                ui::Camera camera = user.canvas().camera();
                camera.zoom_by(std::pow(2, (level < levels ? 1 : -1) / 12.0), {300, 200});
                zooms_ms.push_back(frame_ms([&] { user.canvas().look_through(camera); }));
            }
            for (int frame = 0; frame < 60; ++frame) {
                const QPointF move = QPointF(std::cos(frame / 10.0), std::sin(frame / 10.0)) * 40;
                pans_ms.push_back(frame_ms([&] { user.canvas().scroll_by(move); }));
            }
        }
        report_frames("frame while zooming a heat map", zooms_ms, 16);
        report_frames("frame while panning it", pans_ms, 16);
    });
}

}  // namespace loupe::test
