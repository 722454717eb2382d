#include <QTest>

#include <random>

#include "core/io/file.h"
#include "core/source/blocks.h"
#include "core/source/file_patch.h"
#include "core/source/memory_source.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"
#include "tests/support/watched_bytes.h"

using namespace loupe;
using namespace loupe::test;

namespace {

constexpr std::endian foreign_order =
    std::endian::native == std::endian::little ? std::endian::big : std::endian::little;

/// Zeros, in chunks of a chosen shape.
class ChunkedZeros : public Source {
public:
    ChunkedZeros(Shape shape, Shape chunk) : shape_(std::move(shape)), chunk_(std::move(chunk)) {}
    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return DType::UInt8; }
    Shape chunk_shape() const override { return chunk_; }

private:
    void do_read(const Region&, const TensorView& to, const std::stop_token&) const override { to.set_zero(); }

    Shape shape_;
    Shape chunk_;
};

void check_file_source(const Shape& shape, DType dtype, std::int64_t offset_bytes, bool swapped) {
    const ScratchFolder folder;
    const Tensor values = noise_tensor(shape, dtype);
    const auto file = File::open(folder.write("a", std::string(offset_bytes, 'h') + bytes_of(values.view(), swapped)));
    check_source_conformance(
        FileSource(file, {offset_bytes, swapped ? foreign_order : std::endian::native}, shape, dtype), values.view());
}

}  // namespace

class PlainSourcesTest : public QObject {
    Q_OBJECT

private slots:
    void the_conformance_suite_catches_one_wrong_value() {
        Tensor expected = Tensor::zeros({4, 5}, DType::UInt8);
        check_source_conformance(ChunkedZeros({4, 5}, {1, 1}), expected.view());
        expected.view().slice({3, 4}).fill(1);
        QVERIFY_THROWS_EXCEPTION(std::logic_error,
                                 check_source_conformance(ChunkedZeros({4, 5}, {1, 1}), expected.view()));
    }

    void memory_conforms() {
        for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}, Shape{7, 5, 6}}) {
            const Tensor values = noise_tensor(shape, DType::Float32);
            check_source_conformance(MemorySource(values.to(Device::cpu())), values.view());
        }
    }

    void memory_can_be_written_and_reshaped() {
        MemorySource source(Tensor::zeros({2, 3}, DType::Int16));
        const std::vector<std::int16_t> values{-1, 0x0202};
        source.write({{1, 1}, {2, 2, -2}}, ConstTensorView(values.data(), {1, 2}, DType::Int16));
        source.reshape({12}, DType::Int8);
        QCOMPARE(source.read({{6, 6}}).view().to_vector<int>(), (std::vector{2, 2, 0, 0, -1, -1}));
        source.reshape({7}, DType::Int16);
        QCOMPARE(source.read_all().view().to_vector<int>(), (std::vector{0, 0, 0, 0x0202, 0, -1, 0}));
    }

    void files_conform_for_every_dtype_order_and_alignment() {
        for (const DType dtype : DType::numeric()) {
            check_file_source({5, 4, 7}, dtype, 64, false);
            check_file_source({5, 4, 7}, dtype, 3, true);
        }
        for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}, Shape{1, 1, 1}}) {
            check_file_source(shape, DType::Float64, 1, true);
        }
    }

    // Long rows, scattered patches and the mapping each take a path of their own.
    void large_files_conform() {
        check_file_source({2, 40000}, DType::Complex128, 5, true);
        check_file_source({90, 3, 600}, DType::Int64, 128, false);
    }

    void a_cold_file_lends_what_it_can_read_in_one_go() {
        const Tensor values = noise_tensor({4, 9, 1280}, DType::Float32);
        const auto file = std::make_shared<WatchedBytes>("head" + bytes_of(values.view(), false));
        file->seems_cold = true;
        const FileSource source(file, {4}, values.shape(), values.dtype());
        const auto lent_of = [&](const Region& region) {
            std::string lent;
            const std::function use = [&](const ConstTensorView& view) { lent = bytes_of(view, false); };
            return source.lend({region, use, std::stop_token(), region.num_elements()}) ? lent : "nothing";
        };
        const Region whole_rows{{1, 2, 1}, {0, 9, 1}, {0, 1280, 1}};
        QVERIFY(lent_of(whole_rows) == bytes_of(values.view().slice(whole_rows), false));
        // It has as many elements as each of its four runs spans.
        QVERIFY(lent_of({{0, 4, 1}, {0, 4, 1}, {0, 256, 1}}) == "nothing");
        QVERIFY(lent_of({{1, 3, 1}, {0, 9, 1}, {1, 640, 2}}) == "nothing");
    }

    void reads_a_last_axis_across_a_huge_sparse_file() {
        const Shape shape{300, 100, 2048};
        const ScratchFolder folder;
        std::filesystem::resize_file(folder.write("a", ""), shape.num_elements());
        std::vector<int> expected(30000);
        const DirectWriter writer(folder / "a");
        for (const int row : {0, 14999, 15000, 29999}) {
            expected[row] = 7;
            writer.write(row * 2048 + 9, std::array{std::byte{7}});
        }
        const FileSource source(File::open(folder / "a"), {}, shape, DType::UInt8);
        QCOMPARE(source.read({{0, 300}, {0, 100}, {9, 1}}).view().to_vector<int>(), expected);
    }

    void a_bulk_read_that_spans_much_of_a_file_is_whole() {
        const Shape shape{5000, 65536};
        const ScratchFolder folder;
        std::filesystem::resize_file(folder.write("a", ""), shape.num_elements());
        Tensor expected = Tensor::zeros({5000, 1024}, DType::UInt8);
        const DirectWriter writer(folder / "a");
        for (const std::int64_t row : {0, 2499, 2500, 4999}) {
            expected.view().slice({row, row % 1000}).fill(7);
            writer.write(row * 65536 + 3 + row % 1000, std::array{std::byte{7}});
        }
        const FileSource source(File::open(folder / "a"), {}, shape, DType::UInt8);
        QVERIFY(source.read({{0, 5000}, {3, 1024}}).view().compare(expected.view()));
    }

    void a_truncated_file_gives_errors_and_its_rest_stays_readable() {
        const Shape shape{1024, 1024};
        const ScratchFolder folder;
        const Tensor values = noise_tensor(shape, DType::Int32);
        const auto file = File::open(folder.write("a", bytes_of(values.view())));
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { FileSource(file, {1}, shape, DType::Int32); }));

        const FileSource source(file, {0, std::endian::native}, shape, DType::Int32);
        const Region spaced{{0, 1024}, {0, 512, 2}};
        QVERIFY(source.read(spaced).view().compare(values.view().slice(spaced)));
        std::filesystem::resize_file(folder / "a", 3 << 20);
        for (const Region& region : {spaced, Region::all(shape), Region::element({1000, 0})}) {
            QVERIFY(fails_with(ErrorKind::BadFile, "truncated by another program", [&] { source.read(region); }));
        }
        const Region kept{{0, 768}, {0, 512, 2}};
        QVERIFY(source.read(kept).view().compare(values.view().slice(kept)));
    }

    void bulk_blocks_are_whole_chunks_within_the_budget() {
        const auto block = [](const Shape& shape, const Shape& chunk, std::int64_t budget_bytes) {
            return BlockGrid::aligned_to_chunks(ChunkedZeros(shape, chunk), budget_bytes).block_shape();
        };
        QCOMPARE(block({100, 100}, {8, 8}, 500), (Shape{8, 56}));
        QCOMPARE(block({100, 100}, {8, 8}, 2000), (Shape{16, 100}));
        QCOMPARE(block({100, 100}, {64, 64}, 640), (Shape{10, 64}));
        QCOMPARE(block({3, 100}, {8, 8}, 9999), (Shape{3, 100}));
        QCOMPARE(block({}, {}, 0), Shape{});
        QCOMPARE(BlockGrid::contiguous({5, 0}, 10).count(), 0);
    }

    void the_runs_of_all_blocks_cover_a_shape_once() {
        std::mt19937 random(1);
        const auto size = [&] { return static_cast<std::int64_t>(random() % 6 + 1); };
        for (int round = 0; round < 200; ++round) {
            const Shape shape{size(), size(), size()};
            const bool contiguous = round % 2 == 0;
            const auto grid =
                contiguous ? BlockGrid::contiguous(shape, size() * size()) : BlockGrid(shape, {size(), size(), size()});
            std::vector<int> visits(shape.num_elements());
            for (std::int64_t number = 0; number < grid.count(); ++number) {
                QVERIFY(!contiguous || run_length(shape, grid[number]) == grid[number].num_elements());
                for_each_run(shape, grid[number], [&](std::int64_t position, std::int64_t count) {
                    while (count-- > 0) ++visits.at(position++);
                });
            }
            QCOMPARE(visits, std::vector<int>(shape.num_elements(), 1));
        }
    }

    void finds_changed_blocks_without_visiting_the_others() {
        const BlockGrid grid({1000000, 1000000}, {100, 100});
        const Region changed{{250, 2, 999700}, {999999, 1}};
        int questions = 0;
        const auto found = grid.find([&](const Region& region) {
            ++questions;
            return positions_in_common(region, changed).has_value();
        });
        QCOMPARE(found, (std::vector<std::int64_t>{29999, 99999999}));
        QVERIFY(questions < 120);
    }

    void patches_only_the_touched_blocks() {
        const Shape shape{600, 1000};
        const ScratchFolder folder;
        const std::string zeros(shape.num_elements() * 4, '\0');
        const Tensor values = noise_tensor(shape, DType::Int32);
        const Region last = Region::element({599, 999});
        Progress progress;
        patch_row_major(
            DirectWriter(folder.write("a", "head" + zeros + "tail")), {4, foreign_order}, MemorySource(values.to({})),
            [&](const Region& region) { return positions_in_common(region, last).has_value(); }, progress);
        const std::string saved = folder.read("a");
        QVERIFY(saved.starts_with("head" + zeros.substr(0, 2000000)));
        QVERIFY(saved.ends_with(bytes_of(values.view().select(0, 599), true) + "tail"));
        QCOMPARE(saved.size(), zeros.size() + 8);
        QCOMPARE(progress.fraction(), 1.0);
    }
};

QTEST_APPLESS_MAIN(PlainSourcesTest)
#include "plain_sources_test.moc"
