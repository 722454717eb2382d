// From the start of the process to its values, against an empty Qt window.

#include <fmt/core.h>

#include <QProcess>

#include "tests/bench/window/measuring.h"
#include "tests/core/formats/hdf5/samples.h"
#include "ui/common/text.h"

namespace loupe::test {
namespace {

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

}  // namespace

void measure_starts(const std::filesystem::path& volume, const QString& program, const QString& empty_window) {
    const QStringList programs{program, empty_window};
    const ScratchFolder folder;
    measure_start("small npy", folder.write("small.npy", npy_of(normal_floats({64, 64}).view())), programs);

    const Sample packed([](hid_t file) {
        write_dataset(file, "volume", normal_floats({64, 512, 512}).view(),
                      chunked({32, 64, 64}, {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}));
    });
    measure_start("gzip HDF5", packed.path(), programs);
    measure_start("2 GiB npy", volume, programs);
}

}  // namespace loupe::test
