#include "core/formats/conventions/conventions.h"

#include <QTest>

#include <cmath>

#include "core/formats/conventions/cf_time.h"
#include "core/tensor/time_text.h"
#include "tests/core/formats/edited_file.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

std::unique_ptr<Container> open_conventional(const std::string& name) {
    return open_container(fixture_path("conventions/" + name));
}

/// "float32 (2,): 1.0 nan"
std::string spelled(const Source& source) {
    const Tensor values = source.read_all();
    check_source_conformance(source, values.view());
    std::string text = source.to_string() + ":";
    for (std::int64_t position = 0; position < source.shape().num_elements(); ++position) {
        text += " " + values.view().at(source.shape().unravel(position)).to_string();
    }
    return text;
}

QString spelled(const Container& container, const std::string& name) {
    return QString::fromStdString(spelled(*stored_source(container, name)));
}

QString spelled(const AxisInfo& axis) {
    return QString::fromStdString(axis.name + " [" + axis.units + "] " +
                                  (axis.coordinates ? spelled(*axis.coordinates) : "-"));
}

QString time_at(long double steps, std::string_view units, std::string_view calendar = "", bool is_whole = true) {
    const auto scale = conventions::TimeScale::parse(units, calendar, is_whole);
    return scale ? QString::fromStdString(datetime_text(scale->ticks(steps), scale->unit)) : "none";
}

/// Many tensors without attributes.
class BareTensors final : public Container {
public:
    explicit BareTensors(int& calls) : calls_(&calls) {}

    void list(const std::string& /*group*/, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        for (int index = 0; index < 10'000 && !stop.stop_requested(); ++index) found({std::to_string(index)});
    }
    StoredTensor open(const std::string& /*name*/) const override { return {}; }
    std::vector<Attribute> attributes(const std::string& /*name*/) const override {
        ++*calls_;
        return {};
    }
    void save(const Changes& /*changes*/, Transaction& /*transaction*/, Progress& /*progress*/) const override {}

private:
    int* calls_;
};

}  // namespace

class ConventionsTest : public QObject {
    Q_OBJECT

private slots:
    void a_plain_file_costs_next_to_nothing() {
        int calls = 0;
        const ScratchFolder folder;
        const auto container = with_conventions(std::make_unique<BareTensors>(calls), *Input::open(folder.path(), {}));
        container->open("7");
        QCOMPARE(calls, 0);
        QCOMPARE(entries_by_name(*container).size(), 10'000);
        QVERIFY(calls < 30);
    }

    void matlab_variables_are_as_matlab_has_them() {
        const auto file = open_conventional("variables.mat");
        QCOMPARE(spelled(*file, "matrix"), "float64 (3, 2): 1.0 4.0 2.0 5.0 3.0 6.0");
        QCOMPARE(spelled(*file, "matrix (MATLAB)"), "float64 (2, 3): 1.0 2.0 3.0 4.0 5.0 6.0");
        QCOMPARE(spelled(*file, "word (text)"), "str (): 'a😀'");
        QCOMPARE(spelled(*file, "rows (text)"), "str (2,): 'abc' 'def'");
        QCOMPARE(spelled(*file, "flags (MATLAB)"), "bool (1, 2): True False");
        QCOMPARE(spelled(*file, "wave (MATLAB)"), "complex64 (1, 1): 1.0-2.0j");
        QCOMPARE(spelled(*file, "nothing (MATLAB)"), "int16 (0, 3):");
        QCOMPARE(spelled(*file, "sparse (dense)"), "float64 (2, 3): 0.0 0.0 7.0 5.0 0.0 0.0");
        QCOMPARE(spelled(*file, "zeros (dense)"), "bool (1, 2): False False");
        const std::string held = stored_source(*file, "cell (MATLAB)")->read_all().view().at({0, 0}).text();
        QCOMPARE(spelled(*file, held + " (text)"), "str (): 'in'");
        const auto entries = entries_by_name(*file);
        QVERIFY(entries.at("sparse (dense)").is_interpretation && !entries.at("matrix").is_interpretation);
    }

    void netcdf_variables_are_decoded_beside_their_raw_values() {
        const auto file = open_conventional("weather.nc");
        QCOMPARE(spelled(*file, "heat"), "int16 (2, 3): 0 2 -99 4 600 6");
        QCOMPARE(spelled(*file, "heat (decoded)"), "float32 (2, 3): 10.0 11.0 nan 12.0 nan 13.0");
        QCOMPARE(spelled(*file, "cloud (decoded)"), "float32 (3,): 1.0 200.0 nan");
        QCOMPARE(spelled(*file, "large (decoded)"), "float64 (3,): nan -9.223372036854776e+18 1.0");
        QCOMPARE(spelled(*file, "station (text)"), "str (2,): 'ab' 'cde'");
        QCOMPARE(spelled(*file, "x (variable)"), "int8 (2,): 8 9");
        QVERIFY(failure_of([&] { attribute_named(*file, "time", "REFERENCE_LIST"); }));
        QVERIFY(!attribute_named(*file, "heat (decoded)", "scale_factor").exact);
        QVERIFY(!file->open("heat (decoded)").read_only_reason.empty());
        QVERIFY(!file->obstacle({StructureEdit::Kind::Remove, "heat (decoded)"}).empty());
        QVERIFY(fails_with(ErrorKind::NotFound, "weather.nc", [&] { file->open("level (decoded)"); }));
    }

    void netcdf_axes_have_names_units_and_coordinates() {
        const auto file = open_conventional("weather.nc");
        const std::vector<AxisInfo> axes = file->axes("heat (decoded)");
        QCOMPARE(spelled(axes.at(0)), "time [] datetime64[s] (2,): 2000-01-01T00:00:00 2000-03-01T00:00:00");
        QCOMPARE(spelled(axes.at(1)), "level [m] float32 (3,): 1.0 2.0 4.0");
        QCOMPARE(spelled(file->axes("station").at(1)), "x [] -");
    }

    void what_xarray_writes_to_zarr_is_decoded() {
        for (const std::string name : {"weather2.zip", "weather3.zip"}) {
            const auto store = open_conventional(name);
            QVERIFY(entries_by_name(*store).contains("rain (decoded)"));
            QCOMPARE(spelled(*store, "rain (decoded)"), "float32 (2,): 1.5 nan");
            QCOMPARE(spelled(store->axes("rain").at(0)),
                     "time [] datetime64[s] (2,): 2000-01-01T00:00:00 2000-01-03T00:00:00");
        }
    }

    void whole_times_keep_every_digit() {
        const auto scale = conventions::TimeScale::parse("nanoseconds since 1970-1-1 0:0:0.5", "", true).value();
        QCOMPARE(scale.whole_ticks(1'700'000'000'123'456'789), 1'700'000'000'623'456'789);
        QCOMPARE(scale.whole_ticks(INT64_MAX), not_a_time);
    }

    void times_are_read_as_udunits_spells_them() {
        QCOMPARE(time_at(1, "days since 1999-12-31"), "2000-01-01T00:00:00");
        QCOMPARE(time_at(0, "seconds since 1992-10-8 15:15:42.5 -6:00"), "1992-10-08T21:15:42.500");
        QCOMPARE(time_at(0.5, "Hours since 2020-02-29T00:00:00Z", "gregorian", false), "2020-02-29T00:30:00.000000");
        // The standard calendar is Julian before 1582.
        QCOMPARE(time_at(17'067'072, "hours since 1-1-1 00:00:0.0"), "1948-01-01T00:00:00");
        QCOMPARE(time_at(0, "days since 1-1-1", "proleptic_gregorian"), "0001-01-01T00:00:00");
        QCOMPARE(time_at(1e30, "days since 2000"), "NaT");
        QCOMPARE(time_at(0, "days since 2000-1-1", "360_day"), "none");
        QCOMPARE(time_at(0, "days since the start"), "none");
    }

    void nexus_names_its_plot_and_axes() {
        const auto file = open_conventional("scan.nxs");
        QCOMPARE(file->default_tensor(), "second/data/counts");
        const std::vector<AxisInfo> axes = file->axes("second/data/counts");
        QCOMPARE(spelled(axes.at(0)), " [] -");
        QCOMPARE(spelled(axes.at(1)), "energy [eV] float64 (3,): 0.5 2.0 5.0");

        const auto old = open_conventional("old.nxs");
        QCOMPARE(old->default_tensor(), "entry/data/counts");
        QCOMPARE(spelled(old->axes("entry/data/counts").at(0)), "y [] int64 (2,): 0 1");
        QCOMPARE(spelled(old->axes("entry/data/counts").at(1)), "x [] int64 (3,): 0 1 2");
    }
};

QTEST_APPLESS_MAIN(ConventionsTest)
#include "conventions_test.moc"
