#include "core/document/export.h"

#include <QTest>

#include <future>

#include "core/jobs/priority.h"
#include "core/source/memory_source.h"
#include "core/view/view_source.h"
#include "tests/support/failure.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

std::string export_to(const Source& source, const std::filesystem::path& target) {
    Progress progress;
    return export_tensor(source, target, progress);
}

/// Zeros, with a call before each read.
class WatchedZeros : public Source {
public:
    WatchedZeros(Shape shape, Shape chunk, std::function<void(const Region&)> on_read)
        : shape_(std::move(shape)), chunk_(std::move(chunk)), on_read_(std::move(on_read)) {}
    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return DType::UInt8; }
    Shape chunk_shape() const override { return chunk_; }

private:
    void do_read(const Region& region, const TensorView& to, const std::stop_token&) const override {
        on_read_(region);
        to.set_zero();
    }

    Shape shape_;
    Shape chunk_;
    std::function<void(const Region&)> on_read_;
};

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void writes_the_bytes_that_numpy_writes() {
        const ScratchFolder folder;
        const std::vector<std::int16_t> values{1, 2, 3, 4, 5, 6};
        QCOMPARE(export_to(MemorySource(Tensor::from_data_and_shape(values, {2, 3})), folder / "a.npy"), "");
        const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }";
        QCOMPARE(folder.read("a.npy"), npy_bytes(header + std::string(58, ' ') + "\n", bytes_of(values)));
    }

    void writes_scalars_and_empty_tensors() {
        const ScratchFolder folder;
        for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}}) {
            export_to(MemorySource(Tensor::zeros(shape, DType::Bool)), folder / "a.NPY");
            const std::string file = folder.read("a.NPY");
            QVERIFY(file.find("'|b1', 'fortran_order': False, 'shape': " + shape.to_string()) != std::string::npos);
            QCOMPARE(std::ssize(file), 128 + shape.num_elements());
        }
    }

    void widens_sub_byte_integers_to_integers() {
        const ScratchFolder folder;
        const MemorySource source(Tensor::from_data_and_shape<Int4>({Int4(-8), Int4(7)}, {2}));
        QCOMPARE(export_to(source, folder / "a.npy"), "a .npy file has no int4, so the values were widened to int8");
        QVERIFY(folder.read("a.npy").ends_with("\xf8\x07"));
    }

    void widens_floats_that_numpy_lacks() {
        const ScratchFolder folder;
        const std::vector values{BFloat16(1.5), BFloat16(-256.0)};
        const std::string note = export_to(MemorySource(Tensor::from_data_and_shape(values, {2})), folder / "a.npy");
        QCOMPARE(note, "a .npy file has no bfloat16, so the values were widened to float32");
        QCOMPARE(folder.read("a.npy").substr(128), bytes_of(std::vector{1.5F, -256.0F}));
    }

    void streams_a_transposition_of_many_blocks() {
        const ScratchFolder folder;
        const Tensor values = noise_tensor({1500, 3, 700}, DType::Int32);
        const auto view =
            make_view(std::make_shared<MemorySource>(values.to({})), ViewMap(values.shape()).transposed({2, 1, 0}));
        Progress progress;
        export_tensor(*view, folder / "a.npy", progress);
        QVERIFY(folder.read("a.npy").substr(128) == bytes_of(values.view().transposed()));
        QCOMPARE(progress.fraction(), 1.0);
    }

    void a_gpu_packs_the_next_block_while_one_crosses_the_bus() {
        using Operation = EmulatedGpu::Operation;
        const ScratchFolder folder;
        EmulatedGpu gpu({.slot_bytes = 4 << 20});
        const Tensor values = noise_tensor({4, 1 << 18}, DType::Complex128);
        const auto view = make_view(std::make_shared<MemorySource>(values.to(gpu.device())),
                                    ViewMap(values.shape()).transposed({1, 0}));
        const std::int64_t allocated_bytes = gpu.allocated_bytes();
        gpu.hold(Operation::CopyToHost);
        Progress progress;
        auto exported =
            std::async(std::launch::async, [&] { export_tensor(*view, folder / "a.npy", progress, gpu.device()); });
        gpu.wait_until_held(2);
        const auto packed_blocks =
            std::ranges::count(gpu.history(), Operation::Kernel, &EmulatedGpu::Record::operation);
        gpu.resume();
        exported.get();
        QCOMPARE(packed_blocks, 2);
        QCOMPARE(gpu.allocated_bytes(), allocated_bytes);
        QVERIFY(folder.read("a.npy").substr(128) == bytes_of(values.view().transposed()));
    }

    void blocks_from_a_gpu_are_widened_and_its_failure_leaves_no_file() {
        const ScratchFolder folder;
        EmulatedGpu gpu({.slot_bytes = 1 << 20});
        const MemorySource on_cpu(noise_tensor({5, 1 << 20}, DType::Float8E5M2Fnuz));
        const MemorySource on_gpu(on_cpu.read(Region::all(on_cpu.shape())).to(gpu.device()));
        Progress progress;
        export_to(on_cpu, folder / "cpu.npy");
        export_tensor(on_gpu, folder / "gpu.npy", progress, gpu.device());
        QVERIFY(folder.read("gpu.npy") == folder.read("cpu.npy"));
        gpu.fail_after(3);
        QVERIFY(fails_with(ErrorKind::Device, "cuda:0",
                           [&] { export_tensor(on_gpu, folder / "lost.npy", progress, gpu.device()); }));
        QVERIFY(!std::filesystem::exists(folder / "lost.npy"));
    }

    void reads_on_other_threads_keep_the_priority() {
        const ScratchFolder folder;
        const EmulatedGpu gpu;
        std::atomic<Priority> seen = Priority::Task;
        const PriorityScope scope(Priority::Bulk);
        Progress progress;
        const WatchedZeros source({8}, {1}, [&](const Region&) { seen = current_priority(); });
        export_tensor(source, folder / "a.npy", progress, gpu.device());
        QVERIFY(seen == Priority::Bulk);
    }

    void reads_whole_chunks_in_bounded_blocks_until_cancelled() {
        const ScratchFolder folder;
        Progress progress;
        std::vector<Region> regions;
        const WatchedZeros source({1000, 300000}, {1000, 1000}, [&](const Region& region) {
            regions.push_back(region);
            if (regions.size() == 2) progress.cancel();
        });
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] { export_tensor(source, folder / "a.npy", progress); }));
        QCOMPARE(regions.size(), 2U);
        for (const Region& region : regions) {
            QVERIFY(region[0].count == 1000 && region[1].start % 1000 == 0 && region[1].count % 1000 == 0);
            QVERIFY(region.num_elements() <= 64 << 20);
        }
        QCOMPARE(folder.listing(), "");
    }

    void a_failure_leaves_the_old_target() {
        const ScratchFolder folder;
        const auto target = folder.write("a.npy", "old");
        const auto fail_later = [](const Region& region) {
            if (region[0].start > 0) throw Error(ErrorKind::BadFile, "unreadable");
        };
        QVERIFY(fails_with(ErrorKind::BadFile, "unreadable",
                           [&] { export_to(WatchedZeros({80 << 20}, {1}, fail_later), target); }));
        const WatchedZeros endless({INT64_MAX / 2}, {1}, fail_later);
        QVERIFY(fails_with(ErrorKind::Io, "too full", [&] { export_to(endless, target); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, ".npy, ", [&] { export_to(endless, folder / "a.xyz"); }));
        QCOMPARE(folder.read("a.npy"), "old");
        QCOMPARE(folder.listing(), "a.npy");
    }
};

QTEST_APPLESS_MAIN(ExportTest)
#include "export_test.moc"
