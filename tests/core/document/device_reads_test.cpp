// A draft gives the same bytes whether the CPU reads it or a GPU.
#include <fmt/core.h>

#include <QTest>

#include <future>

#include "core/document/document.h"
#include "core/document/residency.h"
#include "core/edit/statement.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "core/source/upload.h"
#include "core/tensor/backend.h"
#include "core/view/expression.h"
#include "tests/core/document/watched_gpu.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

using Place = Placement::Place;

constexpr std::int64_t mib = 1 << 20;

const Backend& real_kernels() {
    static const EmulatedGpu emulated;
    return emulated.device().backend();
}

ViewMap map_of(const ViewMap& whole, std::string_view expression) {
    return ViewExpression::parse(expression).apply(whole);
}

std::string all_bytes(const SourcePtr& source) {
    return bytes_of(source->read(Region::all(source->shape())).view());
}

void load(Residency& residency, const Draft& draft) {
    Progress progress;
    residency.load(draft, progress);
}

/// Two drafts of the same noise that take the same edits. Only one goes to a GPU.
struct Twins {
    Twins(const Shape& shape, DType dtype)
        : whole(shape),
          storage(std::make_shared<MemorySource>(noise_tensor(shape, dtype))),
          on_cpu(storage),
          on_gpu(storage) {}

    void fill(std::string_view expression, int value) {
        for (Draft* draft : {&on_cpu, &on_gpu}) draft->fill(map_of(whole, expression), value);
    }

    bool agree(std::string_view expression) const {
        const ViewMap view = map_of(whole, expression);
        return all_bytes(on_gpu.snapshot()->view(view)) == all_bytes(on_cpu.snapshot()->view(view));
    }

    ViewMap whole;
    SourcePtr storage;
    Draft on_cpu;
    Draft on_gpu;
};

/// A .npy file that is open.
struct OpenFile {
    OpenFile(const ScratchFolder& folder, const char* name, const std::string& bytes)
        : document(Document::open(folder.write(name, bytes), std::make_shared<ChunkCache>())),
          tensor(document->open_tensor("")) {}

    void take_step(std::int64_t choice, const std::string& expression, int value) const {
        Progress progress;
        if (choice < 4) {
            tensor.fill(map_of(tensor.map, expression), value);
        } else if (choice < 7) {
            tensor.draft->undo();
        } else if (choice == 7) {
            tensor.draft->redo();
        } else {
            document->save(progress);
        }
    }

    std::string bytes_through(const std::string& expression) const {
        return all_bytes(tensor.source(map_of(tensor.map, expression)));
    }

    std::shared_ptr<Document> document;
    OpenTensor tensor;
};

std::string random_npy(const Shape& shape, std::mt19937_64& random) {
    const std::array<std::pair<const char*, DType>, 5> types{{{"u1", DType::UInt8},
                                                              {"<f2", DType::Float16},
                                                              {">i4", DType::Int32},
                                                              {"<f8", DType::Float64},
                                                              {">c16", DType::Complex128}}};
    const auto& [descr, dtype] = types[pick(random, 0, 4)];
    return npy_bytes(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}}}", descr,
                                 pick(random, 0, 2) == 0 ? "True" : "False", shape.to_string()),
                     bytes_of(noise_tensor(shape, dtype, random()).view()));
}

}  // namespace

class DeviceReadsTest : public QObject {
    Q_OBJECT

private slots:
    void random_edits_undos_saves_and_loads_give_the_bytes_of_the_cpu() {
        std::mt19937_64 random(1);
        const WatchedGpu gpu(1024 * mib, real_kernels());
        Residency residency({DeviceChoice::Kind::Cuda}, gpu.access());
        for (int round = 0; round < 30; ++round) {
            const ScratchFolder folder;
            const Shape shape = random_shape(random);
            const std::string bytes = random_npy(shape, random);
            const OpenFile on_cpu(folder, "cpu", bytes);
            const OpenFile on_gpu(folder, "gpu", bytes);
            const Draft& draft = *on_gpu.tensor.draft;
            round % 3 == 0 ? stream_through(Device(gpu), draft) : load(residency, draft);
            for (int step = 0; step < 14; ++step) {
                const std::int64_t choice = pick(random, 0, 8);
                const std::string edited = DenseView::random(shape, 5, random).expression;
                for (const OpenFile* file : {&on_cpu, &on_gpu}) file->take_step(choice, edited, step);
                // A copy made after a save holds edits, which a later step may undo.
                if (pick(random, 0, 5) == 0) {
                    residency.release(draft);
                    load(residency, draft);
                }
                const std::string view = DenseView::random(shape, 4, random).expression;
                QVERIFY2(on_gpu.bytes_through(view) == on_cpu.bytes_through(view), view.c_str());
                QVERIFY(folder.read("gpu") == folder.read("cpu"));
            }
            QCOMPARE(residency.placement(draft).place, Place::Gpu);
        }
        QVERIFY(gpu.use().fills > 100 && gpu.use().downloads > 300);
    }

    void snapshots_and_their_views_conform() {
        const WatchedGpu gpu(1024 * mib, real_kernels());
        Residency residency({DeviceChoice::Kind::Cuda}, gpu.access());
        for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{9, 14, 5}}) {
            for (const bool streams : {false, true}) {
                Twins twins(shape, DType::Int16);
                streams ? stream_through(Device(gpu), twins.on_gpu) : load(residency, twins.on_gpu);
                twins.fill("x.T.ravel()[::3]", 7);
                for (const char* expression : {"x", "x.T.ravel()[::-1]"}) {
                    const ViewMap view = map_of(twins.whole, expression);
                    const Tensor expected = twins.on_cpu.snapshot()->view(view)->read(Region::all(view.shape()));
                    check_source_conformance(*twins.on_gpu.snapshot()->view(view), expected.view());
                }
            }
        }
    }

    void a_read_is_gathered_and_filled_on_the_gpu_and_crosses_once() {
        const WatchedGpu gpu;
        Residency residency({}, gpu.access());
        const auto file = std::make_shared<CountingSource>(Shape{3, 4});
        Draft draft(file);
        draft.fill(map_of(ViewMap({3, 4}), "x[1]"), -1);
        const SourcePtr older_than_the_copy = draft.snapshot()->view(map_of(ViewMap({3, 4}), "x.T.ravel()[1:8]"));
        load(residency, draft);
        QCOMPARE(values_of(*older_than_the_copy), (Dims{-1, 8, 1, -1, 9, 2, -1}));
        QCOMPARE(file->bytes_read(), 12 * 8);
        QVERIFY(gpu.use().fills > 0);
        QCOMPARE(gpu.use().downloads, 1);
        QCOMPARE(gpu.use().downloaded_bytes, 7 * 8);

        residency.release(draft);
        QCOMPARE(gpu.use().held_bytes, 0);
        QCOMPARE(values_of(*older_than_the_copy), (Dims{-1, 8, 1, -1, 9, 2, -1}));
    }

    void scattered_fills_are_applied_on_the_host() {
        const WatchedGpu gpu;
        Residency residency({}, gpu.access());
        for (const char* edited : {"x.ravel()[::601]", "x.T.ravel()[5::599]",
                                   "x.ravel()[:306 * 1177].reshape(-1, 1177)[:, :2]", "x.ravel()[5::307]"}) {
            Twins twins({601, 600}, DType::Int32);
            load(residency, twins.on_gpu);
            twins.fill(edited, 1);
            const int downloads_before = gpu.use().downloads;
            QVERIFY2(twins.agree("x"), edited);
            QVERIFY2(gpu.use().fills == 0 && gpu.use().downloads == downloads_before + 1, edited);
            QVERIFY2(twins.agree("x[500:3:-2, 7::3].T") && twins.agree("x.T.reshape(-1, 601 * 3)[3:90]"), edited);
        }
    }

    void a_scattered_selection_can_fill_device_memory() {
        const WatchedGpu gpu;
        const Selection selection(map_of(ViewMap({601, 600}), "x.ravel()[5::307]"));
        QVERIFY(selection.regions().empty());
        Tensor on_host = noise_tensor({601, 600}, DType::Int32);
        Tensor on_device = on_host.to(Device(gpu));
        for (Tensor* values : {&on_host, &on_device}) selection.fill(Region::all({601, 600}), values->view(), 7);
        QVERIFY(on_device.view().to_cpu().view().compare(on_host.view()));
    }

    void a_tile_takes_few_calls_whatever_its_edits_and_its_view() {
        WatchedGpu gpu;
        Residency residency({}, gpu.access());
        Twins twins({1201, 1200}, DType::Int32);
        load(residency, twins.on_gpu);
        int calls = 0;
        gpu.before_each_call([&] { ++calls; });
        const auto calls_for = [&](const char* tile) {
            calls = 0;
            return twins.agree(tile) ? calls : std::numeric_limits<int>::max();
        };
        int edits = 0;
        for (const int wanted : {0, 16, 17, 1000}) {
            for (; edits < wanted; ++edits) twins.fill(fmt::format("x[{}, {}]", edits / 4, edits % 251), edits);
            QCOMPARE(calls_for("x[:256, :256].T"), edits == 16 ? 18 : 1);
            for (const char* tile : {"x.T.reshape(1201, 1200)[:256, :256]", "x.reshape(1200, 1201)[:256, :256]",
                                     "x.T.reshape(1201, 1200)[::4, ::5].T.reshape(-1, 301)[:, :256]"}) {
                QVERIFY2(calls_for(tile) <= 100, tile);
            }
        }
        QCOMPARE(residency.placement(twins.on_gpu).place, Place::Gpu);
    }

    void a_tile_takes_scratch_memory_of_its_own_size() {
        const WatchedGpu gpu;
        Residency residency({}, gpu.access());
        Twins twins({300, 300}, DType::Int32);
        load(residency, twins.on_gpu);
        twins.fill("x[3]", 1);
        QVERIFY(twins.agree("x[:256, :250]"));
        QCOMPARE(gpu.use().peak_bytes, (300 * 300 + 256 * 256) * 4);
    }

    void arithmetic_and_masks_give_the_same_bits_on_a_gpu() {
        const EmulatedGpu gpu;
        const auto kernels_run = [&] {
            return std::ranges::count(gpu.history(), EmulatedGpu::Operation::Kernel, &EmulatedGpu::Record::operation);
        };
        for (const DType dtype : DType::numeric()) {
            if (dtype == DType::Bool) continue;
            Twins twins({9, 30}, dtype);
            const ViewMap x({9, 30}, dtype);
            const auto copy = std::make_shared<MemorySource>(twins.storage->read_all().to(gpu.device()));
            twins.on_gpu.residence()->settle(std::make_shared<DeviceCopy>(gpu.device(), copy, EditLog()),
                                             Residence::OnFailure::Throw);
            const auto take = [&](const char* text) {
                for (Draft* draft : {&twins.on_cpu, &twins.on_gpu}) Statement::parse(text).apply(*draft, x);
            };
            const bool scales = !dtype.is_integer();
            for (const char* text : {"x[1:, ::2] += 1", scales ? "x.T[3:] *= 0.3" : "x.T[3:] -= 1",
                                     "x[abs(x) > 1] /= 1", "x[2:][isnan(x[2:])] = 1", scales ? "x /= 3" : "x *= 1"})
                take(text);
            const auto before = kernels_run();
            QVERIFY2(twins.agree("x[:, 1:]"), dtype.name().c_str());
            QCOMPARE(kernels_run() - before > 5, UpdateKernels::of(gpu.device(), dtype) != nullptr);
            take("x[0] = x[1]");
            QVERIFY2(twins.agree("x.T.ravel()"), dtype.name().c_str());
        }
    }

    void a_scan_borrows_only_what_few_fills_can_edit() {
        const Device device(real_kernels());
        const Shape shape{4, 8};
        const DeviceCopy copy(device, std::make_shared<MemorySource>(Tensor::zeros(shape, DType::Int32, device)), {});
        EditLog edits;
        int loans = 0;
        const std::function<void(const ConstTensorView&)> use = [&](const ConstTensorView&) { ++loans; };
        for (int count = 1; count <= 17; ++count) {
            edits = edits.with({Selection(ViewMap(shape).slice(Region::element(shape.unravel(count)))), count});
            QCOMPARE(copy.try_lend(edits, {Region::all(shape), use, {}, 32}), count <= 16);
        }
        QCOMPARE(loans, 16);
    }

    void large_reads_and_uploads_stay_within_their_buffers() {
        const WatchedGpu gpu;
        Residency residency({}, gpu.access());
        Twins twins({2500, 2048}, DType::Int64);
        load(residency, twins.on_gpu);
        QCOMPARE(gpu.use().uploaded_bytes, 2500 * 2048 * 8);
        QVERIFY(gpu.use().largest_upload_bytes <= 16 * mib);
        twins.fill("x[::7, 5:]", 3);
        QVERIFY(twins.agree("x.T"));
        QCOMPARE(gpu.use().peak_bytes, 2500 * 2048 * 8 + DeviceCopy::scratch_bytes);

        const WatchedGpu smaller_than_the_tensor(10 * mib);
        stream_through(Device(smaller_than_the_tensor), twins.on_gpu);
        QVERIFY(twins.agree("x.T"));
        QCOMPARE(smaller_than_the_tensor.use().downloaded_bytes, 2500 * 2048 * 8);
        residency.release(twins.on_gpu);
    }

    void blocks_that_follow_the_chunks_are_uploaded_to_their_places() {
        const WatchedGpu gpu;
        const Twins twins({2100, 1100}, DType::Int64);
        const SourcePtr best_read_in_columns = twins.on_cpu.snapshot()->view(map_of(twins.whole, "x.T"));
        Progress progress;
        const Tensor uploaded = upload(*best_read_in_columns, Device(gpu), progress);
        QVERIFY(bytes_of(uploaded.view().to_cpu().view()) == all_bytes(best_read_in_columns));
        QVERIFY(gpu.use().largest_upload_bytes < uploaded.view().byte_size());
        QCOMPARE(progress.fraction(), 1.0);
    }

    void undoing_an_edit_that_the_copy_holds_reads_only_that_part_from_the_file() {
        const WatchedGpu gpu;
        Residency residency({}, gpu.access());
        Twins twins({4, 4}, DType::Int8);
        twins.fill("x[0]", 1);
        const auto saving = twins.on_gpu.snapshot();
        twins.on_gpu.rebase(std::make_shared<MemorySource>(saving->read(Region::all({4, 4}))), *saving);
        load(residency, twins.on_gpu);
        for (Draft* draft : {&twins.on_cpu, &twins.on_gpu}) draft->undo();
        twins.fill("x[:, 1]", 2);
        QVERIFY(twins.agree("x[:2]"));
        QCOMPARE(gpu.use().downloads, 0);
        QVERIFY(twins.agree("x[1:]"));
        QCOMPARE(gpu.use().downloads, 1);
    }

    void under_auto_a_failure_at_any_point_of_a_load_or_a_read_leaves_it_to_the_cpu() {
        std::array<int, 2> failures{};
        for (int operations = 0;; ++operations) {
            EmulatedGpu emulated({.slot_bytes = 256});
            const WatchedGpu gpu(1024 * mib, emulated.device().backend());
            Residency residency({}, gpu.access(), 1);
            Twins twins({16, 15}, DType::Float32);
            twins.fill("x[::2]", 1);
            emulated.fail_after(operations);
            Progress progress;
            residency.load_if_wanted(twins.on_gpu, progress);
            const bool has_loaded = residency.placement(twins.on_gpu).place == Place::Gpu;
            QVERIFY(twins.agree("x.T.ravel()[2:227]") && twins.agree("x[1::2, ::-1].T") && twins.agree("x[-1]"));
            const Placement placement = residency.placement(twins.on_gpu);
            residency.release(twins.on_gpu);
            QCOMPARE(gpu.use().held_bytes, 0);
            if (placement.place == Place::Gpu) break;
            QVERIFY(placement.is_failure && !placement.reason.empty());
            ++failures[has_loaded ? 1 : 0];
        }
        QVERIFY(failures[0] > 1 && failures[1] > 5);
    }

    void under_auto_a_save_survives_a_gpu_that_runs_out_of_memory() {
        const ScratchFolder folder;
        WatchedGpu gpu(64 * mib);
        Residency residency({}, gpu.access());
        const OpenFile file(folder, "a", npy_bytes("{'descr': 'u1', 'fortran_order': False, 'shape': (4,)}", "abcd"));
        load(residency, *file.tensor.draft);
        file.tensor.fill(map_of(file.tensor.map, "x[::2]"), 'X');
        gpu.set_taken_bytes(64 * mib - 1000);
        Progress progress;
        file.document->save(progress);
        QVERIFY(folder.read("a").ends_with("XbXd"));
        QCOMPARE(residency.placement(*file.tensor.draft).reason, "cuda:0 is out of memory");
    }

    void under_cuda_a_failure_is_thrown_and_keeps_the_edits() {
        WatchedGpu gpu;
        Residency residency({DeviceChoice::Kind::Cuda}, gpu.access());
        Twins twins({6, 5}, DType::Float32);
        load(residency, twins.on_gpu);
        twins.fill("x[::2]", 1);
        gpu.fail_after(1);
        QVERIFY(fails_with(ErrorKind::Device, "fell off the bus", [&] { twins.agree("x"); }));
        QVERIFY(residency.placement(twins.on_gpu).is_failure);
        QVERIFY(twins.agree("x"));
        residency.release(twins.on_gpu);
    }

    void readers_are_right_while_copies_come_go_and_fail() {
        WatchedGpu gpu(1024 * mib, real_kernels());
        Residency residency({}, gpu.access());
        Twins twins({20, 30}, DType::Int32);
        twins.fill("x[3:, ::4]", 1);
        std::atomic<bool> done = false;
        const auto read_on = [&] {
            bool right = true;
            while (!done) right = right && twins.agree("x.T.ravel()[5:]");
            return right;
        };
        std::array readers{std::async(std::launch::async, read_on), std::async(std::launch::async, read_on)};
        for (int round = 0; round < 20; ++round) {
            gpu.before_each_call({});
            load(residency, twins.on_gpu);
            for (const int seen = gpu.use().downloads; gpu.use().downloads == seen;) std::this_thread::yield();
            if (round % 2 == 0) residency.release(twins.on_gpu);
            if (round % 2 == 1) gpu.fail_after(round / 2);
            while (residency.placement(twins.on_gpu).place != Place::Cpu) std::this_thread::yield();
        }
        done = true;
        QVERIFY(readers[0].get() && readers[1].get());
    }
};

QTEST_APPLESS_MAIN(DeviceReadsTest)
#include "device_reads_test.moc"
