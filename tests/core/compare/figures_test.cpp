#include <QTest>

#include <cmath>
#include <numeric>

#include "core/analysis/statistics.h"
#include "core/compare/difference.h"
#include "core/compare/pass.h"
#include "core/compute/compare/cpu_kernels.h"
#include "core/compute/parallel.h"
#include "core/source/file_source.h"
#include "core/source/memory_source.h"
#include "tests/core/analysis/scenes.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/reference_compare.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using namespace loupe::compare;
using namespace loupe::test;

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinite = std::numeric_limits<double>::infinity();

template <class T>
SourcePtr row(const std::vector<T>& values) {
    return std::make_shared<MemorySource>(Tensor::from_data_and_shape(values, {values.size()}));
}

SourcePtr parsed_row(std::initializer_list<const char*> texts, const char* dtype) {
    Tensor values = Tensor::zeros({texts.size()}, DType::parse(dtype));
    std::int64_t index = 0;
    for (const char* text : texts) values.view().slice({index++}).fill(Scalar::parse(text, values.dtype()));
    return std::make_shared<MemorySource>(std::move(values));
}

Figures figures(const SourcePtr& a, const SourcePtr& b, const Settings& settings = {}) {
    Progress progress;
    return figures_of(*a, *b, settings, progress);
}

std::optional<Dims> next(const SourcePtr& a, const SourcePtr& b, const Dims& from, bool backward) {
    Progress progress;
    return next_mismatch(a, b, {}, from, backward, progress);
}

/// Ones, in chunks that are all written.
std::shared_ptr<TensorStore> ones_in_chunks(const Shape& shape, const Shape& chunk) {
    Tensor ones = Tensor::uninitialized(chunk);
    ones.view().fill(1);
    const BlockGrid grid(shape, chunk);
    auto store = std::make_shared<TensorStore>(grid, std::move(ones));
    for (std::int64_t number = 0; number < grid.count(); ++number) store->write(number);
    return store;
}

/// A scene, and a partner of its shape that is stored in another way.
struct PairedScene {
    explicit PairedScene(std::uint64_t seed) : scene(seed), a(scene.source) {
        std::mt19937_64& random = scene.random;
        const DType dtype = pick(random, 0, 1) == 0 ? a->dtype() : DType::numeric()[random() % DType::numeric().size()];
        const Tensor turned = random_partner(scene.values.view().transposed(), dtype, random);
        SourcePtr storage = std::make_shared<MemorySource>(turned.view().make_contiguous());
        if (!turned.view().empty() && pick(random, 0, 2) > 0) {
            Dims chunk;
            for (const std::int64_t size : turned.shape()) chunk.push_back(pick(random, size / 5 + 1, size + 1));
            const BlockGrid grid(turned.shape(), chunk);
            const auto store = std::make_shared<TensorStore>(grid, turned.view().make_contiguous());
            for (std::int64_t number = 0; number < grid.count(); ++number) {
                if (pick(random, 0, 3) > 0) store->write(number);
            }
            storage = TensorStore::source_of(store, turned.view().at(Dims(chunk.size())));
        }
        b = view_of(Draft(storage), "x.T");
        if (pick(random, 0, 1) == 0) std::swap(a, b);
        settings = {random_tolerance(random), std::int64_t{1} << pick(random, 8, 28)};
        gaps = plain_gaps(a->read_all().view(), b->read_all().view(), settings.tolerance);
    }

    Scene scene;
    SourcePtr a;
    SourcePtr b;
    Settings settings;
    std::vector<PlainGap> gaps;
};

bool is_close(long double found, long double wanted) {
    return found == wanted || (std::isnan(found) && std::isnan(wanted)) ||
           std::abs(found - wanted) <= 1e-14L * std::abs(wanted) + 1e-322L;
}

}  // namespace

class FiguresTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { set_thread_count(0); }

    void every_instruction_set_matches_the_plain_model() {
        for (const Loops& loops : compare::supported_loops()) {
            std::string faults;
            for (std::uint64_t seed = 0; seed < 3000; ++seed)
                faults += compare_kernels_fault(CpuKernels(loops), Device::cpu(), seed);
            QVERIFY2(faults.empty(), faults.c_str());
        }
    }

    void views_edits_and_chunks_match_the_plain_model() {
        for (std::uint64_t seed = 1; seed < 250; ++seed) {
            const PairedScene pair(seed);
            Progress progress;
            progress.expect(2 * std::ssize(pair.gaps));
            const Findings findings = run_pass(*pair.a, *pair.b, pair.settings, progress);
            const std::string fault =
                discrepancy_fault(pair.gaps, Layout::row_major(pair.a->shape()), findings.discrepancy);
            QVERIFY2(fault.empty(), (pair.scene.description + ": " + fault).c_str());
            QCOMPARE(progress.fraction().value_or(0.5), 0.5);
        }
    }

    void the_lazy_sources_match_the_plain_model_and_conform() {
        for (std::uint64_t seed = 1; seed < 100; ++seed) {
            const PairedScene pair(seed);
            const std::array sources{make_difference(pair.a, pair.b), make_relative_error(pair.a, pair.b),
                                     make_mismatch_mask(pair.a, pair.b, pair.settings.tolerance)};
            const auto differences = sources[0]->read_all().view().to_vector<std::complex<long double>>();
            const auto ratios = sources[1]->read_all().view().to_vector<double>();
            const auto mask = sources[2]->read_all().view().to_vector<bool>();
            for (std::size_t i = 0; i < pair.gaps.size(); ++i) {
                const PlainGap& gap = pair.gaps[i];
                QVERIFY2(mask[i] == gap.is_mismatch && is_close(ratios[i], gap.relative),
                         pair.scene.description.c_str());
                if (gap.absolute == 0) QVERIFY(differences[i] == 0.0L);
                if (gap.is_finite && std::isfinite(gap.absolute))
                    QVERIFY2(is_close(differences[i].real(), gap.a.real() - gap.b.real()) &&
                                 is_close(differences[i].imag(), gap.a.imag() - gap.b.imag()),
                             pair.scene.description.c_str());
            }
            Progress progress;
            QCOMPARE(statistics_of(*sources[2], progress).zeros, std::ranges::count(mask, false));
            if (seed % 4 != 0) continue;
            for (const SourcePtr& source : sources) check_source_conformance(*source, source->read_all().view());
        }
    }

    void a_large_lazy_difference_is_read_in_blocks_and_only_where_asked() {
        const auto counting = std::make_shared<CountingSource>(Shape{700, 700});
        const SourcePtr apart = make_difference(counting, view_of(Draft(counting), "x.T"));
        QCOMPARE(counting->bytes_read(), 0);
        QCOMPARE(apart->read(Region::element({3, 1})).view().at({0, 0}), Scalar(2.0 * 699));
        QCOMPARE(counting->bytes_read(), 16);
        const std::vector<double> all = apart->read_all().view().to_vector<double>();
        for (std::int64_t i = 0; i < std::ssize(all); ++i) {
            const std::int64_t expected = (i / 700 - i % 700) * 699;
            QVERIFY(all[i] == static_cast<double>(expected));
        }
    }

    void the_figures_of_a_known_pair() {
        const Figures found = figures(row<float>({3, 4, NAN, 0, 1}), row<double>({4, 2, no_number, -0.0, 1}), {{1, 0}});
        QVERIFY(found.count == 5 && found.mismatches == 1 && found.nan_mismatches == 0 && !found.is_only_rounding);
        QVERIFY(found.max_abs->value == 2 && found.max_abs->index == Dims{1} && found.worst_error == 2);
        QVERIFY(found.max_rel->value == 1 && found.first_mismatch == Dims{1} && found.worst_mismatch == Dims{1});
        QCOMPARE(found.rms, std::sqrt(5.0 / 4));
        QCOMPARE(found.cosine, 21 / std::sqrt(26.0 * 21));
        QVERIFY(found.max_ulps == 1 << 23 && found.ulp_dtype == DType::Float32);

        const Figures zeros = figures(row<float>({0, 0}), row<float>({0, -0.0F}));
        QVERIFY(zeros.is_equal() && !zeros.max_abs && !zeros.max_rel && zeros.rms == 0 && std::isnan(zeros.cosine));
        const Figures none = figures(row<float>({}), row<float>({}));
        QVERIFY(none.is_equal() && std::isnan(none.rms));
    }

    void nothing_is_too_small_or_too_large() {
        for (const double scale : {1e-20, 1e-200, 5e-324, 1e300}) {
            const Figures found = figures(row<double>({scale, scale}), row<double>({2 * scale, 0}), {{0, 1e-6}});
            QVERIFY(found.mismatches == 2 && found.max_abs->value == scale && found.max_rel->value == infinite);
            QVERIFY(is_close(found.rms, scale) && is_close(found.cosine, std::sqrt(0.5)));
        }
        constexpr long double tiniest = std::numeric_limits<long double>::denorm_min();
        const Figures found = figures(row<long double>({tiniest}), row<long double>({2 * tiniest}));
        QVERIFY(found.mismatches == 1 && found.max_ulps == 1 && found.max_rel->value == 0.5);
    }

    void wide_integers_compare_exactly() {
        const Figures close =
            figures(row<std::int64_t>({INT64_MAX, 1LL << 53}), row<std::int64_t>({INT64_MAX - 1, (1LL << 53) + 1}));
        QVERIFY(close.mismatches == 2 && close.max_abs->value == 1 && close.max_ulps == 1 && close.rms == 1);
        const Figures signs = figures(row<std::int64_t>({-1, INT64_MAX}), row<std::uint64_t>({UINT64_MAX, INT64_MAX}));
        QVERIFY(signs.mismatches == 1 && signs.max_abs->value == 0x1p64 && signs.max_ulps == UINT64_MAX);
        const Figures rounded = figures(row<std::int64_t>({(1LL << 53) + 1}), row<double>({0x1p53}));
        QVERIFY(rounded.mismatches == 1 && rounded.is_only_rounding);
        QCOMPARE(make_difference(row<std::uint8_t>({1}), row<std::uint32_t>({UINT32_MAX}))->read_all().view().at({0}),
                 Scalar(1 - std::int64_t{UINT32_MAX}));
    }

    void no_tolerance_covers_nan_or_infinity() {
        const Figures found = figures(row<double>({infinite, 1, infinite, no_number, no_number}),
                                      row<double>({infinite, infinite, -infinite, 1, no_number}), {{1e300, 1e300}});
        QVERIFY(found.mismatches == 3 && found.nan_mismatches == 1 && std::isnan(found.rms));
        QVERIFY(found.first_mismatch == Dims{1} && found.worst_mismatch == Dims{3} && found.max_abs->index == Dims{1});
    }

    void a_planted_change_outranks_larger_rounding_errors() {
        const SourcePtr exact = row<float>({1001, 0.5, 0.3F});
        const Figures cast = figures(exact, parsed_row({"1001", "0.5", "0.3"}, "bfloat16"));
        QVERIFY(cast.mismatches == 2 && cast.is_only_rounding && cast.max_ulps == 0 && cast.worst_mismatch == Dims{0});
        const Figures planted = figures(exact, parsed_row({"1001", "0.51", "0.3"}, "bfloat16"));
        QVERIFY(!planted.is_only_rounding && planted.worst_mismatch == Dims{1} && planted.max_abs->index == Dims{0});
        QVERIFY(planted.max_ulps == 3 && planted.ulp_dtype == DType::BFloat16);
    }

    void other_values_are_equal_or_not() {
        const auto differs_second = [](const SourcePtr& a, const SourcePtr& b) {
            const Figures found = figures(a, b, {{9, 9}});
            return found.mismatches == 1 && found.worst_mismatch == Dims{1} && !found.has_numbers &&
                   !found.is_only_rounding &&
                   make_mismatch_mask(a, b, {})->read_all().view().to_vector<bool>() == std::vector{false, true};
        };
        QVERIFY(differs_second(parsed_row({"a", "bc"}, "str"), parsed_row({"a", "bd"}, "str")));
        QVERIFY(differs_second(parsed_row({"é", "b"}, "U3"), parsed_row({"é", "bd"}, "str")));
        QVERIFY(differs_second(parsed_row({"2020-01-01", "2020-01-01"}, "datetime64[D]"),
                               parsed_row({"2020-01-01T00:00", "2020-01-01T00:01"}, "datetime64[m]")));
        QVERIFY(differs_second(parsed_row({"(1, nan)", "(1, 2)"}, "[('a', 'int8'), ('b', 'float32')]"),
                               parsed_row({"(nan, 1)", "(1, 2)"}, "[('b', 'float64'), ('a', 'int64')]")));
        QVERIFY(differs_second(parsed_row({"[1, 2]", "[1]"}, "ragged(int8)"),
                               parsed_row({"[1, 2]", "[1, 0]"}, "ragged(int32)")));
        QVERIFY(differs_second(parsed_row({"ON", "ON"}, "enum(uint8, {'OFF': 0, 'ON': 1})"),
                               parsed_row({"ON", "OFF"}, "enum(uint8, {'OFF': 1, 'ON': 0})")));
        QCOMPARE(figures(parsed_row({"ON"}, "enum(uint8, {'ON': 1})"), row<float>({3})).max_abs->value, 2.0);
    }

    void what_does_not_compare_is_refused() {
        const SourcePtr text = parsed_row({"a"}, "str");
        const auto refuses = [](const char* words, const std::function<void()>& action) {
            return fails_with(ErrorKind::InvalidArgument, words, action);
        };
        QVERIFY(refuses("str cannot be compared with float32", [&] { figures(text, row<float>({1})); }));
        QVERIFY(refuses("(1,) and (2,)", [&] { figures(row<float>({1}), row<float>({1, 1})); }));
        QVERIFY(refuses("tolerance", [&] { figures(text, text, {{-1, 0}}); }));
        QVERIFY(refuses("tolerance", [&] { make_mismatch_mask(text, text, {0, no_number}); }));
        QVERIFY(refuses("needs numbers", [&] { make_difference(text, text); }));
    }

    void results_do_not_depend_on_the_threads() {
        const auto counting = std::make_shared<CountingSource>(Shape{900, 900});
        const Draft draft(counting);
        const SourcePtr a = view_of(draft, "x.astype('bfloat16')");
        const SourcePtr b = view_of(draft, "x.T.astype('float64')");
        set_thread_count(1);
        const Figures alone = figures(a, b);
        for (const int threads : {2, 7}) {
            set_thread_count(threads);
            const Figures found = figures(a, b);
            QVERIFY(found.rms == alone.rms && found.cosine == alone.cosine && found.mismatches == alone.mismatches);
            QVERIFY(found.max_abs->index == alone.max_abs->index && found.max_rel->index == alone.max_rel->index);
        }
    }

    void each_side_is_decoded_about_once() {
        struct Case {
            Shape shape;
            Shape chunk_a;
            Shape chunk_b;
            std::int64_t cache_bytes;
            double most_times;
        };
        for (const Case& one : {Case{{256, 16384}, {64, 64}, {64, 64}, 1 << 20, 1},
                                Case{{256, 16384}, {128, 128}, {16, 2048}, 4 << 20, 1},
                                Case{{64, 256, 256}, {16, 32, 32}, {1, 256, 256}, 16 << 20, 1},
                                Case{{400, 20000}, {100, 100}, {64, 64}, 4 << 20, 1.25},
                                Case{{2048, 2048}, {2048, 8}, {8, 2048}, 64 << 20, 1},
                                Case{{2048, 2048}, {1024, 2048}, {1024, 2048}, 1 << 20, 1}}) {
            const std::array stores{ones_in_chunks(one.shape, one.chunk_a), ones_in_chunks(one.shape, one.chunk_b)};
            const auto cache = std::make_shared<ChunkCache>(one.cache_bytes);
            const std::array grids{BlockGrid(one.shape, one.chunk_a), BlockGrid(one.shape, one.chunk_b)};
            const auto side = [&](int k) { return std::make_shared<ChunkedSource>(grids[k], 0.0F, stores[k], cache); };
            set_thread_count(2);
            QVERIFY(figures(side(0), side(1), {.cache_bytes = one.cache_bytes}).is_equal());
            for (const int k : {0, 1}) {
                const double times = static_cast<double>(stores[k]->decodes) / static_cast<double>(grids[k].count());
                QVERIFY2(times >= 1 && times <= one.most_times,
                         (grids[k].block_shape().to_string() + " " + std::to_string(times)).c_str());
            }
        }
    }

    void unwritten_and_filled_parts_are_not_visited() {
        constexpr std::int64_t side = 1'000'000;
        const auto sparse = [&](std::int64_t size, std::int64_t written) {
            Tensor ones = Tensor::uninitialized({size, size});
            ones.view().fill(1);
            auto store = std::make_shared<TensorStore>(BlockGrid({side, side}, {size, size}), std::move(ones));
            store->write(written);
            return store;
        };
        const std::array stores{sparse(100, 50 * 10'000 + 9999), sparse(50, 100 * 20'000 + 19'999)};
        const SourcePtr a = TensorStore::source_of(stores[0], 0.0F);
        Draft draft(TensorStore::source_of(stores[1], 0.0F));
        fill(draft, "x[-3:]", 2);
        const SourcePtr b = draft.snapshot();
        const Figures found = figures(a, b);
        QCOMPARE(found.mismatches, 7500 + 3 * side);
        QVERIFY(found.first_mismatch == (Dims{5000, 999'900}) && found.worst_mismatch == (Dims{side - 3, 0}));
        QCOMPARE(found.rms, std::sqrt((7500.0 + 12 * side) / side / side));
        QVERIFY(stores[0]->decodes == 1 && stores[1]->decodes == 1);

        Progress progress;
        QCOMPARE(statistics_of(*make_difference(a, b), progress).zeros, side * side - found.mismatches);
        QCOMPARE(next(a, b, {5099, side - 1}, false).value(), (Dims{side - 3, 0}));
        QCOMPARE(next(a, b, {side - 3, 0}, true).value(), (Dims{5099, side - 1}));
    }

    void tensors_on_a_gpu_are_compared_there() {
        const EmulatedGpu gpu;
        const std::array stores{ones_in_chunks({512, 512}, {64, 64}), ones_in_chunks({512, 512}, {512, 32})};
        Draft a(TensorStore::source_of(stores[0], 0.0F, 0));
        const Draft b(TensorStore::source_of(stores[1], 0.0F, 0));
        put_on(gpu, a);
        put_on(gpu, b);
        fill(a, "x[300, 5]", 4);
        for (const auto& store : stores) store->decodes = 0;
        const Figures found = figures(view_of(a, "x.T"), b.snapshot());
        QVERIFY(found.mismatches == 1 && found.worst_error == 3 && found.worst_mismatch == (Dims{5, 300}));
        QVERIFY(stores[0]->decodes == 0 && stores[1]->decodes == 0);
        QVERIFY2(downloaded_bytes(gpu) < 20'000, std::to_string(downloaded_bytes(gpu)).c_str());
    }

    void the_cpu_takes_over_from_a_gpu_that_fails() {
        std::vector<float> values(20'000);
        std::iota(values.begin(), values.end(), 0.0F);
        for (int operations = 0; operations < 8; ++operations) {
            EmulatedGpu gpu;
            const Draft a(row(values));
            const Draft b(row(values));
            put_on(gpu, a);
            if (operations % 2 == 0) put_on(gpu, b);
            gpu.fail_after(operations / 2);
            const Figures found = figures(view_of(a, "x[1:]"), view_of(b, "x[:-1]"));
            QVERIFY(found.mismatches == 19'999 && found.rms == 1 && found.unreadable == 0);
        }
    }

    void the_next_mismatch_wraps_round() {
        const SourcePtr a = row<float>({1, 2, 3});
        QCOMPARE(next(a, row<float>({1, 0, 3}), {1}, false).value(), Dims{1});
        QCOMPARE(next(a, row<float>({0, 0, 3}), {1}, false).value(), Dims{0});
        QVERIFY(!next(a, a, {1}, true));
    }

    void damaged_chunks_are_left_out_and_reported() {
        const std::array stores{ones_in_chunks({600, 600}, {100, 100}), ones_in_chunks({600, 600}, {30, 600})};
        stores[0]->damaged = {7};
        stores[1]->damaged = {19};
        const Figures found = figures(TensorStore::source_of(stores[0], 0.0F), TensorStore::source_of(stores[1], 0.0F));
        QVERIFY(found.mismatches == 0 && !found.is_equal());
        QCOMPARE(found.unreadable, 100 * 100 + 30 * 600);
        QCOMPARE(found.error, "chunk 7 is damaged");
    }

    void a_file_that_shrinks_is_not_equal_to_zeros() {
        const ScratchFolder folder;
        const auto path = folder.write("values", std::string(1 << 20, '\0'));
        const auto source =
            std::make_shared<FileSource>(File::open(path), FilePlacement{}, Shape{1 << 20}, DType::UInt8);
        std::filesystem::resize_file(path, 1 << 19);
        const Figures found = figures(source, std::make_shared<MemorySource>(Tensor::zeros({1 << 20})));
        QVERIFY(found.unreadable >= 1 << 19 && found.error.find("truncated") != std::string::npos);
    }

    void a_cancel_ends_the_pass() {
        const auto store = ones_in_chunks({4096, 4096}, {256, 256});
        Progress progress;
        store->on_decode = [&] { progress.cancel(); };
        const SourcePtr source = TensorStore::source_of(store, 0.0F);
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { figures_of(*source, *source, {}, progress); }));
        QVERIFY(store->decodes <= 2 * thread_count());
    }
};

QTEST_APPLESS_MAIN(FiguresTest)
#include "figures_test.moc"
