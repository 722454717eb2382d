// Measures the real window on a display of at least 1500×1000, and prints each figure beside its target.
// tests/bench/run.py makes the files, and runs each part in a process of its own.

#include <fmt/core.h>

#include <QApplication>

#include "core/jobs/machine.h"
#include "tests/bench/window/measuring.h"
#include "ui/common/text.h"

namespace loupe::test {
namespace {

void measure(const QStringList& arguments) {
    const auto is = [&](const char* part, int count) {
        return arguments.value(0) == part && arguments.size() == count + 1;
    };
    const std::filesystem::path file = ui::path_of(arguments.value(1));
    if (is("memory", 0)) return measure_memory();
    if (is("scrolling", 0)) return measure_scrolling();
    if (is("edits", 0)) return measure_edits();
    if (is("listing", 0)) return measure_listing();
    if (is("scans", 1)) return measure_scans(file);
    if (is("steps", 1)) return measure_steps(file);
    if (is("panning", 1)) return measure_panning(file);
    if (is("playing", 2)) return measure_playing(file, arguments[2].toInt());
    if (is("starts", 3)) return measure_starts(file, arguments[2], arguments[3]);
    throw_invalid(
        "give memory, scrolling, edits, listing, scans VOLUME, steps VOLUME, panning MATRIX, playing VOLUME SECONDS, "
        "or starts VOLUME TENSORLOUPE EMPTY_WINDOW");
}

}  // namespace
}  // namespace loupe::test

int main(int argc, char** argv) {
    loupe::platform::keep_freed_pages();
    loupe::platform::use_one_heap();
    const QApplication application(argc, argv);
    try {
        loupe::test::measure(QApplication::arguments().mid(1));
    } catch (const loupe::Error& error) {
        fmt::print(stderr, "window_bench: {}\n", error.what());
        return 2;
    }
}
