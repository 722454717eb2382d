#include "core/source/neighbours.h"

#include <QTest>

#include "core/jobs/priority.h"
#include "core/source/chunk_cache.h"
#include "core/source/file_source.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"
#include "tests/support/watched_bytes.h"

using namespace loupe;
using namespace loupe::test;

class NeighboursTest : public QObject {
    Q_OBJECT

    const Tensor values_ = noise_tensor({50, 90, 70}, DType::Float32);
    const std::shared_ptr<WatchedBytes> file_ = std::make_shared<WatchedBytes>(bytes_of(values_.view(), true));
    const std::shared_ptr<ChunkCache> cache_ = std::make_shared<ChunkCache>();

    SourcePtr volume() const {
        const FilePlacement swapped{.byte_order = std::endian::big};
        return keeping_neighbours(std::make_shared<FileSource>(file_, swapped, values_.shape(), values_.dtype()),
                                  cache_);
    }

    /// How many of these slices came from the file; -1 if one is wrong.
    int passes_for(const Range& slices, const Range& columns = {0, 90, 1}) const {
        const SourcePtr source = volume();
        int passes = 0;
        for (std::int64_t slice = 0; slice < slices.count; ++slice) {
            const Region region{{0, 50, 1}, columns, {slices.at(slice), 1, 1}};
            if (bytes_of(source->read(region).view()) != bytes_of(values_.view().slice(region))) return -1;
            passes += file_->read_bytes.exchange(0) > 0 ? 1 : 0;
        }
        return passes;
    }

private slots:
    void it_conforms() {
        const PriorityScope tiles(Priority::Visible);
        check_source_conformance(*volume(), values_.view());
    }

    void stepping_tiles_pass_through_the_file_once_for_each_group() {
        const PriorityScope tiles(Priority::Visible);
        QCOMPARE(passes_for({0, 70, 1}), 1 + 3);
        QCOMPARE(passes_for({69, 35, -2}, {89, 45, -2}), 1 + 3);
        QCOMPARE(cache_->used_bytes(), 0);
    }

    void tiles_beyond_the_cache_do_not_push_out_the_others() {
        const PriorityScope tiles(Priority::Visible);
        const Tensor values = noise_tensor({30, 2048, 32}, DType::Float32);
        const auto file = std::make_shared<WatchedBytes>(bytes_of(values.view()));
        constexpr std::int64_t tile_bytes = 2048 * 128;
        const SourcePtr source =
            keeping_neighbours(std::make_shared<FileSource>(file, FilePlacement{}, values.shape(), values.dtype()),
                               std::make_shared<ChunkCache>(24 * tile_bytes));
        const auto passes_for_step = [&](std::int64_t slice, std::int64_t first_tile) {
            int passes = 0;
            for (std::int64_t tile = first_tile; tile < 30; ++tile) {
                source->read({{tile, 1, 1}, {0, 2048, 1}, {slice % 32, 1, 1}});
                passes += file->read_bytes.exchange(0) > 0 ? 1 : 0;
            }
            return passes;
        };
        QCOMPARE(passes_for_step(0, 0) + passes_for_step(1, 0), 60);
        QCOMPARE(passes_for_step(2, 0), 30 - 12);
        // Once the first twenty have left the screen, the rest get their room.
        for (std::int64_t slice = 3; slice < 120; ++slice) passes_for_step(slice, 20);
        QCOMPARE(passes_for_step(120, 20), 0);
    }

    void leaps_and_bulk_work_keep_nothing() {
        QCOMPARE(passes_for({0, 9, 1}), 9);
        const PriorityScope tiles(Priority::Visible);
        QCOMPARE(passes_for({0, 9, 7}), 9);
    }
};

QTEST_APPLESS_MAIN(NeighboursTest)
#include "neighbours_test.moc"
