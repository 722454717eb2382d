// A CUDA tensor of a Python program, with a stand-in for Python and an emulated GPU. tests/python has the real package.
#include <fmt/core.h>
#include <unistd.h>

#include <QTest>

#include <atomic>
#include <thread>

#include "core/analysis/statistics.h"
#include "core/document/document.h"
#include "core/formats/json.h"
#include "core/io/byte_reader.h"
#include "core/io/local_socket.h"
#include "tests/support/failure.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// It shows `values`, which it says lie transposed in a block of GPU memory.
class PretendedPython {
public:
    PretendedPython(ConstTensorView values, std::int64_t block_bytes)
        : values_(std::move(values)), block_bytes_(block_bytes) {}
    ~PretendedPython() { listener_->stop(); }
    PretendedPython(const PretendedPython&) = delete;
    PretendedPython& operator=(const PretendedPython&) = delete;

    std::atomic<int> reads = 0;

private:
    void serve(const platform::LocalConnection& connection, const std::stop_token& stop) {
        const auto later = [] { return platform::Deadline::clock::now() + std::chrono::seconds(60); };
        for (std::string length(4, '\0'); !stop.stop_requested();) {
            if (!connection.has_news()) {
                QTest::qSleep(1);
                continue;
            }
            if (!connection.read(length, later())) return;
            std::string text(load_number<std::uint32_t>(length.data()), '\0');
            connection.read(text, later());
            std::string payload;
            std::string bytes;
            const std::string reply = answer(Json::parse(text), payload);
            append_number(bytes, static_cast<std::uint32_t>(reply.size()));
            connection.write(bytes + reply + payload, later());
        }
    }

    std::string answer(const Json& request, std::string& payload) {
        if (request["request"].text == "open") {
            return R"({"generation": 1, "names": [{"name": "", "tensor": 0}],
                       "tensors": [{"dtype": "uint32", "shape": [30, 20], "is_on_gpu": true}]})";
        }
        if (request["request"].text == "share") {
            return fmt::format(R"({{"gpu": "6770", "handle": "6831", "block_bytes": {}, "offset_bytes": 400,
                                   "strides_bytes": [4, 120]}})",
                               block_bytes_);
        }
        const auto range = [&](int axis) {
            return Range{request["start"].as_integers()[axis], request["count"].as_integers()[axis],
                         request["step"].as_integers()[axis]};
        };
        ++reads;
        payload = bytes_of(values_.slice(Region{range(0), range(1)}));
        return fmt::format(R"({{"bytes": {}}})", payload.size());
    }

    ConstTensorView values_;
    std::int64_t block_bytes_;
    std::unique_ptr<platform::LocalListener> listener_ = platform::LocalListener::claim("socket");
    std::jthread acceptor_{[this] {
        std::vector<std::jthread> servers;
        while (const std::shared_ptr connection = listener_->accept())
            servers.emplace_back([this, connection](const std::stop_token& stop) { serve(*connection, stop); });
    }};
};

}  // namespace

class LiveGpuTest : public QObject {
    Q_OBJECT

    const ScratchFolder folder_;
    const Tensor block_ = noise_tensor({700}, DType::UInt32);
    const ConstTensorView values_ = block_.view().with_layout(Layout({30, 20}, {1, 30}, 100));

    SourcePtr shown(GpuMemoryOpener opener) const {
        const std::string address = fmt::format("python://{}/tensorloupe-{}/x", folder_.path().string(), ::geteuid());
        return Document::open(address, OpenOptions{.open_gpu_memory = std::move(opener)})->read_tensor("").values;
    }

    GpuMemoryOpener mapping_on(const EmulatedGpu& gpu) const {
        return [copy = std::make_shared<Tensor>(block_.to(gpu.device()))](const std::string& uuid,
                                                                          const std::string& handle) {
            if (uuid != "gp" || handle != "h1") throw Error(ErrorKind::Device, "no such memory");
            return GpuMemory{copy->device(), {copy, copy->view().data()}};
        };
    }

private slots:
    void initTestCase() { qputenv("XDG_RUNTIME_DIR", folder_.path().c_str()); }

    void a_mapped_tensor_is_read_and_scanned_without_python() {
        const PretendedPython python(values_, 2800);
        const EmulatedGpu gpu;
        const SourcePtr source = shown(mapping_on(gpu));
        check_source_conformance(*source, values_);
        Progress progress;
        const std::vector<std::uint32_t> all = values_.to_vector<std::uint32_t>();
        QCOMPARE(statistics_of(*source, progress).maximum.value().value.to<std::uint32_t>(), std::ranges::max(all));
        QCOMPARE(python.reads.load(), 0);
    }

    void python_sends_the_regions_where_mapping_is_not_possible() {
        const EmulatedGpu gpu;
        const GpuMemoryOpener refusing = [](const std::string&, const std::string&) -> GpuMemory {
            throw Error(ErrorKind::Device, "no driver");
        };
        // The last would reach beyond its block.
        for (const auto& [opener, block_bytes] :
             {std::pair{GpuMemoryOpener(), 2800}, {refusing, 2800}, {mapping_on(gpu), 2799}}) {
            const PretendedPython python(values_, block_bytes);
            QCOMPARE(bytes_of(shown(opener)->read_all().view()), bytes_of(values_));
            QCOMPARE(python.reads.load(), 1);
        }
    }

    void python_takes_over_from_a_gpu_that_fails() {
        const PretendedPython python(values_, 2800);
        EmulatedGpu gpu;
        const SourcePtr source = shown(mapping_on(gpu));
        gpu.fail_after(0);
        QCOMPARE(bytes_of(source->read_all().view()), bytes_of(values_));
        QCOMPARE(python.reads.load(), 1);
    }

    void the_memory_of_a_program_that_has_ended_is_not_read() {
        const EmulatedGpu gpu;
        auto python = std::make_unique<PretendedPython>(values_, 2800);
        const SourcePtr source = shown(mapping_on(gpu));
        python.reset();
        QVERIFY(fails_with(ErrorKind::Io, "its source is gone", [&] { source->read_all(); }));
    }
};

QTEST_APPLESS_MAIN(LiveGpuTest)
#include "live_gpu_test.moc"
