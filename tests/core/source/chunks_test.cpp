#include <QTest>

#include <atomic>
#include <future>
#include <latch>
#include <numeric>
#include <set>

#include "core/compute/parallel.h"
#include "core/source/chunked_source.h"
#include "core/tensor/backend.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using test::fails_with;

namespace {

constexpr std::int64_t fill_value = -7;

Chunk chunk_of(std::int64_t size_bytes) {
    return {cpu_backend().allocate(size_bytes), size_bytes};
}

/// Each element of a written chunk holds its own row-major position.
class PositionStore final : public ChunkStore {
public:
    PositionStore(BlockGrid grid, std::function<bool(std::int64_t)> is_written)
        : grid_(std::move(grid)), is_written_(std::move(is_written)) {}

    bool may_be_sparse() const override { return true; }

    std::vector<bool> are_written(std::span<const std::int64_t> chunks) const override {
        lookups += std::ssize(chunks);
        std::vector<bool> written;
        for (const std::int64_t chunk : chunks) written.push_back(is_written_(chunk));
        return written;
    }

    void decode(std::int64_t chunk, std::span<std::byte> values) const override {
        ++decodes;
        if (on_decode) on_decode();
        const Layout positions = Layout::row_major(grid_.shape()).slice(grid_[chunk]);
        for (std::int64_t i = 0; i < positions.num_elements(); ++i) {
            const Dims index = positions.shape().unravel(i);
            store_element(&values[grid_.block_shape().ravel(index) * 8], positions.position_of(index));
        }
    }

    mutable std::atomic<std::int64_t> lookups = 0;
    mutable std::atomic<std::int64_t> decodes = 0;
    std::function<void()> on_decode;

private:
    BlockGrid grid_;
    std::function<bool(std::int64_t)> is_written_;
};

struct Fixture {
    Fixture(const Shape& shape, const Shape& chunk, const std::function<bool(std::int64_t)>& is_written,
            std::int64_t budget_bytes = ChunkCache::default_budget_bytes)
        : grid(shape, chunk),
          cache(std::make_shared<ChunkCache>(budget_bytes)),
          store(std::make_shared<PositionStore>(grid, is_written)),
          source(std::make_unique<ChunkedSource>(grid, fill_value, store, cache)) {}

    BlockGrid grid;
    std::shared_ptr<ChunkCache> cache;
    std::shared_ptr<PositionStore> store;
    std::unique_ptr<ChunkedSource> source;
};

bool always(std::int64_t /*chunk*/) {
    return true;
}

}  // namespace

class ChunksTest : public QObject {
    Q_OBJECT

private slots:
    void the_least_recently_used_chunk_goes_first() {
        ChunkCache cache(3500 * 10);
        const auto load = [] { return chunk_of(10'000); };
        for (std::int64_t index = 0; index < 3; ++index) cache.get({1, index}, load);
        QVERIFY(cache.find({1, 0}));
        cache.get({1, 3}, load);
        QVERIFY(cache.find({1, 0}) && !cache.find({1, 1}) && cache.find({1, 2}) && cache.find({1, 3}));
    }

    void the_budget_bounds_tiny_and_unwritten_chunks() {
        ChunkCache cache(100'000);
        cache.get({1, -1}, [] { return chunk_of(1000); });
        for (std::int64_t index = 0; index < 10'000; ++index) cache.get({1, index}, [] { return Chunk{}; });
        QVERIFY(cache.find({1, -1}) && cache.find({1, 9999}));
        QVERIFY(cache.used_bytes() < 5000);

        for (std::int64_t index = 0; index < 10'000; ++index) cache.get({2, index}, [] { return chunk_of(1); });
        QVERIFY(cache.used_bytes() <= cache.budget_bytes());
        QVERIFY(!cache.find({2, 9000}));
    }

    void a_chunk_above_the_budget_stays_only_until_the_next() {
        ChunkCache cache(1000);
        cache.get({1, 0}, [] { return chunk_of(5000); });
        QVERIFY(cache.find({1, 0}));
        cache.get({1, 1}, [] { return chunk_of(10); });
        QVERIFY(!cache.find({1, 0}) && cache.used_bytes() <= 1000);
    }

    void threads_that_want_one_chunk_load_it_once() {
        ChunkCache cache;
        std::atomic<int> loads = 0;
        std::latch started(4);
        const auto load = [&] {
            ++loads;
            started.wait();
            return chunk_of(8);
        };
        std::vector<std::future<Chunk>> results;
        for (int i = 0; i < 4; ++i) {
            results.push_back(std::async(std::launch::async, [&] {
                started.count_down();
                return cache.get({1, 0}, load);
            }));
        }
        std::set<const std::byte*> addresses;
        for (auto& result : results) addresses.insert(result.get().data.get());
        QCOMPARE(loads.load(), 1);
        QCOMPARE(addresses.size(), 1U);
    }

    void a_cancellation_reaches_only_its_own_caller() {
        ChunkCache cache;
        std::latch loading(1);
        std::latch released(1);
        auto first = std::async(std::launch::async, [&] {
            return fails_with(ErrorKind::Cancelled, "", [&] {
                cache.get({1, 0}, [&]() -> Chunk {
                    loading.count_down();
                    released.wait();
                    throw Error(ErrorKind::Cancelled, "cancelled");
                });
            });
        });
        loading.wait();
        const auto load = [] { return chunk_of(8); };
        auto patient = std::async(std::launch::async, [&] { return cache.get({1, 0}, load); });
        std::stop_source stop;
        auto impatient = std::async(std::launch::async, [&] {
            return fails_with(ErrorKind::Cancelled, "", [&] { cache.get({1, 0}, load, stop.get_token()); });
        });
        stop.request_stop();
        const bool left_during_the_load = impatient.get();
        released.count_down();
        QVERIFY(left_during_the_load && first.get());
        QCOMPARE(patient.get().size_bytes, 8);
    }

    void a_source_and_its_mask_conform() {
        const std::vector<std::pair<Shape, Shape>> cases{
            {{}, {}}, {{37}, {5}}, {{50, 61}, {1, 2}}, {{9, 14, 11}, {4, 5, 20}}, {{3, 0}, {2, 2}}};
        const auto is_written = [](std::int64_t chunk) { return chunk % 3 != 1; };
        for (const auto& [shape, chunk_shape] : cases) {
            for (const std::int64_t budget_bytes : {0, 4000, 1 << 20}) {
                const Fixture fixture(shape, chunk_shape, is_written, budget_bytes);
                Tensor values = Tensor::uninitialized(shape, DType::Int64);
                Tensor mask = Tensor::zeros(shape, DType::Bool);
                std::iota(values.view().as<std::int64_t>(), values.view().as<std::int64_t>() + shape.num_elements(), 0);
                for (std::int64_t chunk = 1; chunk < fixture.grid.count(); chunk += 3) {
                    values.view().slice(fixture.grid[chunk]).fill(fill_value);
                    mask.view().slice(fixture.grid[chunk]).fill(true);
                }
                test::check_source_conformance(*fixture.source->unwritten_mask(), mask.view());
                QCOMPARE(fixture.store->decodes.load(), 0);
                test::check_source_conformance(*fixture.source, values.view());
            }
        }
    }

    void only_chunks_with_a_requested_element_are_decoded_and_only_once() {
        const Fixture fixture({100, 100}, {10, 10}, always);
        for (int round = 0; round < 2; ++round) fixture.source->read({{5, 4, 30}, {18, 3, 1}});
        for (int column = 10; column < 30; ++column) fixture.source->read(Region::element({33, column}));
        QCOMPARE(fixture.store->decodes.load(), 4 * 2);
        QCOMPARE(fixture.store->lookups.load(), 4 * 2);
    }

    void sampling_a_trillion_unwritten_elements_keeps_nothing() {
        const Fixture fixture({1'000'000, 1'000'000}, {256, 256}, [](std::int64_t chunk) { return chunk == 0; });
        const Tensor samples = fixture.source->read({{1, 128, 7800}, {2, 128, 7800}});
        const auto values = samples.view().to_vector<std::int64_t>();
        QCOMPARE(values.front(), 1'000'002);
        QCOMPARE(std::ranges::count(values, fill_value), 128 * 128 - 1);
        QVERIFY(fixture.cache->used_bytes() < 256 * 256 * 8 + 1000);
    }

    void a_scan_of_more_than_the_cache_holds_keeps_no_chunks() {
        const Fixture fixture({100, 95}, {10, 10}, always, 50'000);
        const auto lends_rightly = [&](const Region& region, std::int64_t scanned_count) {
            std::vector<std::int64_t> lent;
            const std::function use = [&](const ConstTensorView& view) { lent = view.to_vector<std::int64_t>(); };
            return fixture.source->lend({region, use, std::stop_token(), scanned_count}) &&
                   std::ssize(lent) == region.num_elements() &&
                   lent.back() == Layout::row_major({100, 95}).slice(region).highest_position();
        };
        QVERIFY(lends_rightly({{10, 10, 1}, {90, 5, 1}}, 9500) && lends_rightly({{10, 20, 1}, {0, 95, 1}}, 9500));
        QCOMPARE(fixture.cache->used_bytes(), 0);
        // The rest of these chunks may be wanted next, and a small scan may be repeated.
        QVERIFY(!lends_rightly({{10, 15, 1}, {0, 95, 1}}, 9500) && !lends_rightly({{10, 20, 1}, {0, 95, 1}}, 1900));
    }

    void a_cancelled_read_stops_decoding() {
        const Fixture fixture({10'000}, {1}, always);
        std::stop_source stop;
        fixture.store->on_decode = [&] { stop.request_stop(); };
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] {
            fixture.source->read({{0, 10'000, 1}}, stop.get_token());
        }));
        QVERIFY(fixture.store->decodes <= thread_count());
    }

    void the_chunks_of_a_dead_source_go_away() {
        Fixture fixture({100}, {10}, [](std::int64_t chunk) { return chunk < 5; });
        const ChunkCache::Key other{fixture.cache->new_owner(), 0};
        fixture.cache->get(other, [] { return chunk_of(8); });
        const std::int64_t bytes_before = fixture.cache->used_bytes();
        fixture.source->read({{0, 100, 1}});
        QVERIFY(fixture.cache->used_bytes() > bytes_before);
        fixture.source.reset();
        QCOMPARE(fixture.cache->used_bytes(), bytes_before);
        QVERIFY(fixture.cache->find(other));
    }
};

QTEST_APPLESS_MAIN(ChunksTest)
#include "chunks_test.moc"
