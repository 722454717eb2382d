#include "core/analysis/tile.h"

#include <QTest>

#include <cmath>

#include "core/analysis/histogram.h"
#include "core/analysis/statistics.h"
#include "core/analysis/table_text.h"
#include "core/analysis/tile_cache.h"
#include "core/edit/draft.h"
#include "core/source/memory_source.h"
#include "tests/support/counting_source.h"

using namespace loupe;

namespace {

/// Ones, but for a block that cannot be read.
class DamagedSource final : public Source {
public:
    static Region damage() { return {Range{10, 5, 1}, Range{30, 7, 1}}; }

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return DType::Float32; }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& /*stop*/) const override {
        if (positions_in_common(region, damage())) throw Error(ErrorKind::BadFile, "a damaged block");
        destination.fill(1);
    }

    Shape shape_{64, 64};
};

Sheet sheet_of(const Draft& draft) {
    return {draft.snapshot(), ViewMap(draft.snapshot()->shape())};
}

SourcePtr source_of(const std::vector<double>& values, const Shape& shape) {
    return std::make_shared<MemorySource>(Tensor::from_data_and_shape(values, shape));
}

}  // namespace

class TileTest : public QObject {
    Q_OBJECT

private slots:
    void reads_only_its_samples_of_a_trillion_values() {
        const auto source = std::make_shared<test::CountingSource>(Shape{1'000'000, 1'000'000});
        const Sheet sheet = sheet_of(Draft(source));
        const Tile tile = Tile::read(sheet, TileKey{7, 1, 1024, 4096}.region_in(sheet));
        QCOMPARE(tile.values.shape(), Shape({81, 117}));
        QCOMPARE(source->bytes_read(), 81 * 117 * 8);
        QCOMPARE(tile.value(117 + 2).to<std::int64_t>(), (7 * 128 + 1) * 1'024'000'000LL + (128 + 2) * 4096);
    }

    void marks_exactly_the_cells_that_cannot_be_read() {
        const Tile tile = Tile::read(sheet_of(Draft(std::make_shared<DamagedSource>())), Region::all({64, 64}));
        QCOMPARE(tile.error, "a damaged block");
        for (std::int64_t i = 0; i < 64 * 64; ++i) {
            const bool damaged =
                positions_in_common(DamagedSource::damage(), Region::element({i / 64, i % 64})).has_value();
            QCOMPARE(tile.state(i), damaged ? CellState::Unreadable : CellState::Stored);
        }
        QVERIFY(tile.range == ValueRange({1, 1, 1, 1, 1, 1}));
    }

    void marks_unsaved_cells_and_leaves_the_non_finite_out_of_its_range() {
        Draft draft(source_of({NAN, 2, -INFINITY, 3}, {2, 2}));
        draft.fill(ViewMap({2, 2}).slice(Region::element({1, 1})), -7);
        const Tile tile = Tile::read(sheet_of(draft), Region::all({2, 2}));
        QCOMPARE(tile.state(2), CellState::Stored);
        QCOMPARE(tile.state(3), CellState::Unsaved);
        QVERIFY(tile.range == ValueRange({-7, 2, -7, 2, -7, 2}));
    }

    void pools_every_cell_of_ragged_blocks() {
        const Draft draft(source_of({1, 2, 3, -9, 4, 5, 0, 1, NAN}, {3, 3}));
        const auto pooled = [&](Pooling pooling) {
            Progress progress;
            const auto sheet = std::make_shared<const Sheet>(sheet_of(draft));
            std::vector<double> numbers =
                Tile::read({sheet}, TileKey{0, 0, 2, 2}.region_in(*sheet), pooling, progress).numbers();
            if (std::isnan(numbers.back())) numbers.pop_back();
            return numbers;
        };
        QCOMPARE(pooled(Pooling::Mean), std::vector({-0.5, 4.0, 0.5}));
        QCOMPARE(pooled(Pooling::Minimum), std::vector({-9.0, 3.0, 0.0}));
        QCOMPARE(pooled(Pooling::Maximum), std::vector({4.0, 5.0, 1.0}));
        QCOMPARE(pooled(Pooling::Magnitude), std::vector({-9.0, 5.0, 1.0}));
    }

    void names_an_outlier_that_the_mean_would_hide() {
        std::vector<double> values(512 * 512);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<double>(i * i % 1009));
        values[301 * 512 + 77] = 5;
        const auto sheet = std::make_shared<const Sheet>(sheet_of(Draft(source_of(values, {512, 512}))));
        Progress progress;
        const Tile tile = Tile::read({sheet}, TileKey{0, 0, 16, 16}.region_in(*sheet), Pooling::Mean, progress);
        QCOMPARE(tile.oddities.size(), 1);
        QCOMPARE(tile.oddities[0].sample, 301 / 16 * 32 + 77 / 16);
        QCOMPARE(tile.oddities[0].number, 5.0);
    }

    void a_histogram_has_whole_bins_for_integers_and_can_leave_out_outliers() {
        const auto distribution_of = [](const auto& values) {
            Progress progress;
            const MemorySource source(Tensor::from_data_and_shape(values, Shape{values.size()}));
            return statistics_of(source, progress).distribution;
        };
        QCOMPARE(Histogram::of(distribution_of(std::vector{3, 5, 5, 6}), 50, true).counts,
                 std::vector({1.0, 0.0, 2.0, 1.0}));
        std::vector<double> values(1000, 1e6);
        for (int i = 1; i < 1000; ++i) values[i] = i / 1000.0;
        QVERIFY(Histogram::of(distribution_of(values), 50, false).high < 2);
        QCOMPARE(Histogram::of(distribution_of(values), 50, true).high, 1e6);
        QCOMPARE(Histogram::of(distribution_of(std::vector{7.5, 7.5}), 6, false).counts,
                 std::vector({0.0, 0.0, 2.0, 0.0, 0.0}));
    }

    void the_cache_drops_the_least_recently_used() {
        const Draft draft(std::make_shared<test::CountingSource>(Shape{1000, 1000}));
        const Sheet sheet = sheet_of(draft);
        const auto tile = std::make_shared<const Tile>(Tile::read(sheet, TileKey().region_in(sheet)));
        TileCache cache(tile->size_bytes() * 5 / 2);
        cache.insert(sheet, {0, 0}, tile);
        cache.insert(sheet, {0, 1}, tile);
        QVERIFY(cache.find(sheet, {0, 0}));
        cache.insert(sheet, {0, 2}, tile);
        QVERIFY(cache.find(sheet, {0, 0}) && cache.find(sheet, {0, 2}));
        QVERIFY(!cache.find(sheet, {0, 1}));
        QVERIFY(!cache.find(sheet_of(draft), {0, 0}));
    }

    void a_table_keeps_every_digit() {
        Progress progress;
        QCOMPARE(table_text(sheet_of(Draft(source_of({0.1 + 0.2, -0.0, 1e-300, NAN}, {2, 2}))), Region::all({2, 2}),
                            progress),
                 "0.30000000000000004\t-0.0\n1e-300\tnan");
    }
};

QTEST_GUILESS_MAIN(TileTest)
#include "tile_test.moc"
