#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <functional>
#include <string_view>
#include <vector>

#include "tests/ui/window_driver.h"

namespace loupe::test {

/// Prints a figure beside the most that it should be.
void report(std::string_view work, double figure, double target, std::string_view unit, std::string_view note = {});
/// The median and the 95th percentile of these times, of which the second has the target.
void report_frames(std::string_view work, const std::vector<double>& frames_ms, double target_ms);

double milliseconds_of(const std::function<void()>& action);
double percentile(std::vector<double> values, std::size_t percent);
/// A line of /proc/self/status, such as "VmHWM:", summed with that of each helper process.
double status_mib(std::string_view label);
/// Without mapped files.
double private_mib();

Tensor normal_floats(const Shape& shape);

/// Reports the longest time that the window's thread spent on one event during `action`, and the most private memory.
void measure_stall(std::string_view work, const std::function<void()>& action);
/// Drops the file and waits for its heat map, under `measure_stall`.
void measure_opening(WindowDriver& user, const std::filesystem::path& file);

void measure_memory();
void measure_scrolling();
void measure_edits();
void measure_listing();
// These take the 2 GiB volume.
void measure_scans(const std::filesystem::path& volume);
void measure_starts(const std::filesystem::path& volume, const QString& program, const QString& empty_window);
// These take any volume, and any matrix.
void measure_steps(const std::filesystem::path& volume);
void measure_playing(const std::filesystem::path& volume, int seconds);
void measure_panning(const std::filesystem::path& matrix);

}  // namespace loupe::test
