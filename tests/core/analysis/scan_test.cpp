#include <QTest>

#include <cmath>
#include <numeric>

#include "core/analysis/find.h"
#include "core/analysis/pool.h"
#include "core/analysis/statistics.h"
#include "core/compute/parallel.h"
#include "core/compute/scan/cpu_kernels.h"
#include "core/document/residency.h"
#include "core/edit/statement.h"
#include "core/source/file_source.h"
#include "core/source/memory_source.h"
#include "tests/core/analysis/scenes.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/reference_scan.h"

using namespace loupe;
using namespace loupe::test;

namespace {

constexpr std::uint64_t scene_count = 200;
constexpr float nan_value = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t million = 1'000'000;

Statistics statistics(const Source& source) {
    Progress progress;
    return statistics_of(source, progress);
}

Matches find(const Source& source, std::string_view condition, std::int64_t limit) {
    Progress progress;
    return find_matches(source, Condition::parse(condition), limit, progress);
}

std::optional<Dims> next(const Source& source, std::string_view condition, const Dims& from, bool backward) {
    Progress progress;
    const auto match = find_next(source, Condition::parse(condition), from, backward, progress);
    return match ? std::optional(match->index) : std::nullopt;
}

Pooled pool_all(const Source& matrix, std::int64_t row_step, std::int64_t column_step) {
    Progress progress;
    return pool(matrix, Region::all(matrix.shape()), row_step, column_step, progress);
}

std::vector<PlainElement> elements_of(const Tensor& values) {
    return plain_elements(values.view(), Layout::row_major(values.shape()));
}

std::int64_t place_of(const Shape& shape, const std::optional<Dims>& index) {
    return index ? shape.ravel(*index) : scan::nowhere;
}

bool has_quantiles(const Distribution& distribution, const std::vector<long double>& sorted) {
    if (distribution.count() != std::ssize(sorted) || distribution.ranges().size() > Distribution::most_ranges)
        return false;
    auto value = sorted.begin();
    for (const Distribution::Range& range : distribution.ranges()) {
        if (static_cast<double>(*value) < range.low) return false;
        value += range.count;
        if (static_cast<double>(value[-1]) > range.high) return false;
    }
    return true;
}

/// 10^12 elements, of which the 100 × 100 from (5000, 999900) on are written: ones, a 3 and a NaN.
struct Sparse {
    Sparse() {
        Tensor chunk = Tensor::uninitialized({100, 100});
        chunk.view().fill(1);
        chunk.view().slice({2, 5}).fill(3);
        chunk.view().slice({99, 99}).fill(nan_value);
        store = std::make_shared<TensorStore>(BlockGrid({million, million}, {100, 100}), std::move(chunk));
        store->write(50 * 10'000 + 9999);
        draft = std::make_unique<Draft>(TensorStore::source_of(store, 0.0F));
    }

    std::shared_ptr<TensorStore> store;
    std::unique_ptr<Draft> draft;
};

/// Ones, in 4 × 4 chunks of this size.
std::shared_ptr<TensorStore> dense_store(std::int64_t size) {
    Tensor chunk = Tensor::uninitialized({size, size});
    chunk.view().fill(1);
    auto store = std::make_shared<TensorStore>(BlockGrid({4 * size, 4 * size}, {size, size}), std::move(chunk));
    for (std::int64_t number = 0; number < 16; ++number) store->write(number);
    return store;
}

}  // namespace

class ScanTest : public QObject {
    Q_OBJECT

    /// Some scenes are held by the GPU, and some pass through it.
    void place(const Scene& scene, std::uint64_t seed) const {
        if (seed % 7 == 0) put_on(gpu_, *scene.draft);
        if (seed % 21 == 1) stream_through(gpu_.device(), *scene.draft);
    }

    EmulatedGpu gpu_;

private slots:
    void init() { set_thread_count(3); }

    void kernels_match_the_reference_with_every_instruction_set() {
        std::uint64_t seed = 0;
        for (const scan::Loops& loops : scan::supported_loops()) {
            for (int round = 0; round < 200; ++round) {
                const std::string fault = scan_kernels_fault(scan::CpuKernels(loops), Device::cpu(), seed++);
                QVERIFY2(fault.empty(), fault.c_str());
            }
        }
    }

    void statistics_match_the_reference() {
        for (std::uint64_t seed = 0; seed < scene_count; ++seed) {
            const Scene scene(seed);
            place(scene, seed);
            const char* const what = scene.description.c_str();
            const Shape& shape = scene.values.shape();
            const std::vector<PlainElement> elements = elements_of(scene.values);
            const PlainSummary plain(elements);
            Progress progress;
            const Statistics found = statistics_of(*scene.source, progress);
            QVERIFY2(progress.fraction().value_or(1) == 1, what);
            QVERIFY2(found.count == shape.num_elements() && found.unreadable == 0 && found.error.empty(), what);
            QVERIFY2(found.nan == plain.nan && found.inf == plain.inf && found.zeros == plain.zeros, what);
            QVERIFY2(place_of(shape, found.first_nan) == plain.first_nan, what);
            QVERIFY2(place_of(shape, found.first_inf) == plain.first_inf, what);
            QVERIFY2(has_quantiles(found.distribution, plain.sorted), what);
            if (plain.sorted.empty()) {
                QVERIFY2(!found.minimum && !found.maximum && std::isnan(found.mean) && std::isnan(found.deviation),
                         what);
                continue;
            }
            QVERIFY2(plain.has_moments(found.mean, found.deviation, found.norm), what);
            for (const auto& [extreme, place] : {std::pair(found.minimum.value(), plain.minimum_place),
                                                 std::pair(found.maximum.value(), plain.maximum_place)}) {
                QVERIFY2(shape.ravel(extreme.index) == place, what);
                QVERIFY2(extreme.value.dtype() == scene.values.dtype().component(), what);
                const bool is_complex = extreme.value.dtype() != scene.values.dtype();
                QVERIFY2(extreme.value.to<long double>() ==
                             (is_complex ? elements[place].value : elements[place].stored.to<long double>()),
                         what);
            }
        }
    }

    void searches_match_the_reference() {
        using Passes = bool (*)(long double);
        const std::array<std::pair<const char*, Passes>, 4> conditions{{
            {"isnan(x)", [](long double value) { return std::isnan(value); }},
            {"isinf(x)", [](long double value) { return std::isinf(value); }},
            {"abs(x) >= 1", [](long double value) { return std::abs(value) >= 1; }},
            {"x != 0", [](long double value) { return value != 0; }},
        }};
        for (std::uint64_t seed = 0; seed < scene_count; ++seed) {
            Scene scene(seed + 1000);
            place(scene, seed);
            const auto& [text, passes] = conditions[pick(scene.random, 0, 3)];
            const std::string what = scene.description + "; " + text;
            const Shape& shape = scene.values.shape();
            std::vector<PlainElement> plain = elements_of(scene.values);
            std::erase_if(plain, [test = passes](const PlainElement& one) { return !test(one.value); });

            const std::int64_t limit = std::array{0, 1, 10, 100'000}[pick(scene.random, 0, 3)];
            const Matches found = find(*scene.source, text, limit);
            QVERIFY2(found.count == std::ssize(plain), what.c_str());
            QVERIFY2(std::ssize(found.first) == std::min(limit, found.count), what.c_str());
            for (std::size_t i = 0; i < found.first.size(); ++i) {
                const Match& match = found.first[i];
                QVERIFY2(shape.ravel(match.index) == plain[i].place, what.c_str());
                // A conversion may give any NaN.
                QVERIFY2(match.value == plain[i].stored || std::isnan(plain[i].value), what.c_str());
            }

            if (shape.num_elements() == 0) continue;
            const std::int64_t from = pick(scene.random, 0, shape.num_elements() - 1);
            std::int64_t after = scan::nowhere;
            std::int64_t before = scan::nowhere;
            if (!plain.empty()) {
                const auto later = std::ranges::upper_bound(plain, from, {}, &PlainElement::place);
                const auto here = std::ranges::lower_bound(plain, from, {}, &PlainElement::place);
                after = later == plain.end() ? plain.front().place : later->place;
                before = here == plain.begin() ? plain.back().place : here[-1].place;
            }
            QVERIFY2(place_of(shape, next(*scene.source, text, shape.unravel(from), false)) == after, what.c_str());
            QVERIFY2(place_of(shape, next(*scene.source, text, shape.unravel(from), true)) == before, what.c_str());
        }
    }

    void pooling_matches_the_reference() {
        for (std::uint64_t seed = 0; seed < scene_count; ++seed) {
            Scene scene(seed + 2000);
            place(scene, seed);
            const Shape& shape = scene.values.shape();
            if (shape.num_elements() == 0) continue;
            const std::int64_t height = shape.ndim() == 0 ? 1 : shape[0];
            const Shape flat{height, shape.num_elements() / height};
            const SourcePtr matrix = scene.draft->snapshot()->view(scene.view.reshape(flat));
            Region region = Region::all(flat);
            Dims steps;
            for (int axis = 0; axis < 2; ++axis) {
                region[axis] = Range::from_slice(pick(scene.random, 0, flat[axis] / 3), flat[axis], 1, flat[axis]);
                steps.push_back(pick(scene.random, 1, pick(scene.random, 0, 1) == 0 ? 5 : flat[axis] + 1));
            }
            const std::string what = scene.description + region.to_string() + " by " + join(steps);
            Progress progress;
            const Pooled found = pool(*matrix, region, steps[0], steps[1], progress);
            const auto cells =
                plain_cells(scene.values.view().reshape(flat).slice(region), {0, 1, steps[0]}, {0, 1, steps[1]});
            QVERIFY2(found.rows * found.columns == std::ssize(cells) && found.flags.size() == cells.size(),
                     what.c_str());
            for (std::size_t i = 0; i < cells.size(); ++i) {
                QVERIFY2((found.flags[i] & ~Pooled::AllUnwritten) == plain_flags(cells[i]), what.c_str());
                QVERIFY2(PlainSummary(cells[i]).has_range(found.minimum[i], found.maximum[i], found.mean[i]),
                         what.c_str());
            }
        }
    }

    void results_do_not_depend_on_the_threads() {
        std::mt19937_64 random(5);
        std::vector<double> values(3'000'000);
        for (double& value : values) value = 1e9 + std::normal_distribution<double>()(random);
        const MemorySource source(Tensor::from_data_and_shape(values, {values.size()}));
        const Statistics shared = statistics(source);
        set_thread_count(1);
        const Statistics alone = statistics(source);
        QVERIFY(shared.mean == alone.mean && shared.deviation == alone.deviation && shared.norm == alone.norm);
        QVERIFY(shared.distribution.quantile(0.3) == alone.distribution.quantile(0.3));
    }

    void arithmetic_and_masks_over_unwritten_chunks_are_counted_without_a_visit() {
        const Sparse sparse;
        const ViewMap x(sparse.draft->snapshot()->shape(), sparse.draft->snapshot()->dtype());
        for (const char* text : {"x[isnan(x)] = 7", "x[:, 500_000:] += 2", "x[x == 0] -= 1"})
            Statement::parse(text).apply(*sparse.draft, x);
        Progress progress;
        sparse.draft->check(progress);
        const Statistics all = statistics(*view_of(*sparse.draft, "x.T"));
        QCOMPARE(all.nan + all.zeros, 0);
        QCOMPARE(all.maximum.value().index, (Dims{999'999, 5099}));
        QCOMPARE(find(*view_of(*sparse.draft, "x"), "x == -1", 0).count, million * million / 2);
    }

    void unwritten_chunks_are_counted_without_a_visit() {
        const Sparse sparse;
        const Statistics all = statistics(*view_of(*sparse.draft, "x"));
        QCOMPARE(all.zeros, million * million - 10'000);
        QCOMPARE(all.maximum.value().index, (Dims{5002, 999'905}));
        QVERIFY(all.mean == 10'001 / (1e12 - 1));
        QVERIFY(all.distribution.quantile(0.999) == 0 && all.distribution.quantile_error(0.999) == 0);
        QCOMPARE(statistics(*view_of(*sparse.draft, "x.T[::-1]")).first_nan.value(), (Dims{0, 5099}));
        QCOMPARE(statistics(*view_of(*sparse.draft, "x.T.reshape(1000, -1)")).first_nan.value(),
                 (Dims{999, 999'005'099}));
        QCOMPARE(statistics(*view_of(*sparse.draft, "abs(x[1::2, ::3]).astype('float64')")).nan, 1);
        QCOMPARE(statistics(*view_of(*sparse.draft, "x.flatten()[::7]")).count, divide_up(million * million, 7));
        QCOMPARE(statistics(*view_of(*sparse.draft, "x.flatten()[::1000001]")).zeros, million);

        const SourcePtr turned = view_of(*sparse.draft, "x.T");
        const Matches zeros = find(*turned, "x == 0", 3);
        QCOMPARE(zeros.count, million * million - 10'000);
        QCOMPARE(zeros.first.back().index, (Dims{0, 2}));
        QCOMPARE(next(*turned, "> 2", {0, 0}, false).value(), (Dims{999'905, 5002}));
        QCOMPARE(next(*turned, "nan", {0, 0}, true).value(), (Dims{999'999, 5099}));
        QVERIFY(!next(*turned, "inf", {7, 7}, true));

        const Pooled picture = pool_all(*turned, 10'000, 10'000);
        QCOMPARE(std::ranges::count(picture.flags, Pooled::AllUnwritten), 9999);
        QVERIFY(picture.flags[9900] == Pooled::HasNan && picture.maximum[9900] == 3 && picture.maximum[0] == 0);
        QCOMPARE(sparse.store->decodes.load(), 1);
        QVERIFY(sparse.store->lookups < 10);
    }

    void huge_fills_are_counted_without_a_visit() {
        const Sparse sparse;
        fill(*sparse.draft, "x[1:, :500001]", 2);
        fill(*sparse.draft, "x[::2, 1::1000]", -1);
        for (int i = 0; i < 300; ++i) fill(*sparse.draft, "x[" + std::to_string(3001 * i + 1) + ", 40]", nan_value);
        const SourcePtr turned = view_of(*sparse.draft, "x.T");
        const Statistics all = statistics(*turned);
        QCOMPARE(all.nan, 301);
        QCOMPARE(all.minimum.value().index, (Dims{1, 0}));
        QCOMPARE(find(*turned, "== -1", 0).count, 500'000 * 1000);
        QCOMPARE(find(*turned, "== 2", 0).count, (million - 1) * 500'001 - std::int64_t{499'999} * 500 - 300);
        const Pooled picture = pool_all(*view_of(*sparse.draft, "x[:4, 500000:500003]"), 1, 1);
        QCOMPARE(picture.mean, (std::vector<double>{0, -1, 0, 2, 0, 0, 2, -1, 0, 2, 0, 0}));
        QCOMPARE(std::ranges::count(picture.flags, Pooled::AllUnwritten), 7);
        QCOMPARE(sparse.store->decodes.load(), 1);
    }

    void each_chunk_is_decoded_once_without_a_cache() {
        const auto store = dense_store(256);
        Draft draft(TensorStore::source_of(store, 0.0F, 0));
        set_thread_count(1);
        for (const char* view : {"x", "x.T[5:, ::-3]", "x.T.reshape(2, -1)", "abs(x[7:])"}) {
            store->decodes = 0;
            QCOMPARE(statistics(*view_of(draft, view)).mean, 1);
            QVERIFY(store->decodes <= 16);
        }
        fill(draft, "x[:, ::100]", 1);
        store->decodes = 0;
        QCOMPARE(statistics(*draft.snapshot()).mean, 1);
        QVERIFY(store->decodes <= 16);
        store->decodes = 0;
        QCOMPARE(next(*view_of(draft, "x"), "1", {300, 300}, false).value(), (Dims{300, 301}));
        QVERIFY(store->decodes <= 3);
    }

    void damaged_chunks_are_left_out_and_reported() {
        for (const std::int64_t size : {10, 256}) {
            const auto store = dense_store(size);
            store->damaged = {6, 9};
            const Draft draft(TensorStore::source_of(store, 0.0F));
            const SourcePtr view = view_of(draft, "x[1:].T");
            const Statistics all = statistics(*view);
            QCOMPARE(all.unreadable, 2 * size * size);
            QCOMPARE(all.error, "chunk 6 is damaged");
            QVERIFY(all.mean == 1 && all.distribution.count() == all.finite());
            const Matches ones = find(*view, "1", 0);
            QVERIFY(ones.count == all.finite() && ones.unreadable == all.unreadable && ones.error == all.error);
            QCOMPARE(next(*draft.snapshot(), "1", {size, 2 * size - 1}, false).value(), (Dims{size, 3 * size}));

            const Pooled picture = pool_all(*draft.snapshot(), size, 2 * size);
            QCOMPARE(picture.flags,
                     (std::vector<std::uint8_t>{0, 0, 0, Pooled::HasUnreadable, Pooled::HasUnreadable, 0, 0, 0}));
            QVERIFY(picture.mean[3] == 1 && picture.error == all.error);
        }
    }

    void a_tensor_on_a_gpu_is_scanned_there() {
        const EmulatedGpu gpu;
        const auto store = dense_store(256);
        Draft draft(TensorStore::source_of(store, 0.0F, 0));
        put_on(gpu, draft);
        fill(draft, "x[700, 5]", nan_value);
        store->decodes = 0;
        const SourcePtr view = view_of(draft, "x.T.reshape(512, -1)");
        Progress progress;
        QCOMPARE(statistics_of(*view, progress, WithDistribution::No).first_nan.value(), (Dims{2, 1724}));
        QCOMPARE(find(*view, "1", 2).count, 1024 * 1024 - 1);
        QCOMPARE(pool_all(*view, 256, 2048).flags, (std::vector<std::uint8_t>{Pooled::HasNan, 0}));
        QCOMPARE(store->decodes.load(), 0);
        QVERIFY(downloaded_bytes(gpu) < 200'000);
    }

    void the_cpu_takes_over_from_a_gpu_that_fails() {
        std::vector<float> values(20'000);
        std::iota(values.begin(), values.end(), 0.0F);
        for (int operations = 0; operations < 40; ++operations) {
            EmulatedGpu gpu;
            Draft draft(std::make_shared<MemorySource>(Tensor::from_data_and_shape(values, {values.size()})));
            put_on(gpu, draft);
            if (operations % 2 == 0) fill(draft, "x[5]", 5);
            gpu.fail_after(operations / 2);
            const Statistics all = statistics(*draft.snapshot());
            QVERIFY(all.mean == 9999.5 && all.distribution.count() == 20'000 && all.unreadable == 0);
            QVERIFY(operations > 10 || draft.residence()->placement().is_failure);
        }
    }

    void a_file_that_shrinks_is_an_error_and_not_zeros() {
        const ScratchFolder folder;
        const auto path = folder.write("values", std::string(4 << 20, '\1'));
        const FileSource source(File::open(path), {}, {4 << 20}, DType::UInt8);
        std::filesystem::resize_file(path, 1 << 20);
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { statistics(source); }));
    }

    void a_cancel_ends_the_scan() {
        const auto store = dense_store(256);
        Progress progress;
        store->on_decode = [&] { progress.cancel(); };
        const SourcePtr source = TensorStore::source_of(store, 0.0F);
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { statistics_of(*source, progress); }));
        QVERIFY(store->decodes <= thread_count());
    }

    void what_cannot_be_scanned_is_refused() {
        const MemorySource text(Tensor::zeros({2, 2}, DType::text(3)));
        QVERIFY(
            fails_with(ErrorKind::NotImplemented, "needs numbers, and these values are U3", [&] { statistics(text); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "needs numbers", [&] { find(text, "nan", 1); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "needs numbers", [&] { pool_all(text, 1, 1); }));
        const MemorySource row(Tensor::zeros({4}));
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "cannot be pooled", [&] { pool_all(row, 1, 1); }));
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "out of bounds", [&] { next(row, "0", {4}, false); }));
        QCOMPARE(pool_all(MemorySource(Tensor::zeros({0, 5})), 2, 2).columns, 3);
    }
};

QTEST_APPLESS_MAIN(ScanTest)
#include "scan_test.moc"
