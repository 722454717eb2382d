// What is read from behind a URL, and how little is fetched for it.
#include <fmt/core.h>

#include <QTest>

#include "core/analysis/statistics.h"
#include "core/analysis/tile.h"
#include "core/document/address.h"
#include "core/document/document.h"
#include "core/edit/statement.h"
#include "core/remote/ranges.h"
#include "core/source/chunk_cache.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"
#include "tests/support/web/web_server.h"

using namespace loupe;
using namespace loupe::test;

namespace {

std::shared_ptr<Document> opened(const std::filesystem::path& address) {
    return Document::open(address, std::make_shared<ChunkCache>());
}

/// Each tensor's name, dtype, shape and values, or that it cannot be read.
std::string contents_of(const Document& document) {
    std::string text;
    for (const Entry& entry : document.tensors()) {
        text += "\n" + entry.name + ": ";
        try {
            const SourcePtr values = document.read_tensor(entry.name).values;
            text += values->to_string() + " " + text_of(*values);
        } catch (const Error&) {
            text += "unreadable";
        }
    }
    return text;
}

std::string npy_header(const std::string& shape) {
    return npy_bytes("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}", {});
}

}  // namespace

class RemoteFilesTest : public QObject {
    Q_OBJECT

    const ScratchFolder folder_;
    WebServer server_{folder_.path()};

    /// Of zeros, which take no room on the disk.
    void write_huge(const std::string& name, const std::string& head, std::int64_t size_bytes) const {
        std::filesystem::resize_file(folder_.write(name, head), head.size() + size_bytes);
    }

private slots:
    void init() { server_.forget(); }

    void every_format_reads_as_it_does_here() {
        const WebServer fixtures(fixture_path(""));
        for (const char* name :
             {"npy/records.npy", "npz/deflated.npz", "npz/csr.npz", "safetensors/dtypes.safetensors",
              "torch/checkpoint.pt", "torch/legacy.pt", "torch/arrays.joblib", "gguf/split-00001-of-00002.gguf",
              "onnx/external.onnx", "conventions/weather.nc", "conventions/variables.mat", "codecs/filters.h5",
              "zarr/v3.zip", "text/records.csv", "vertex/request.json"}) {
            const std::string local = contents_of(*opened(fixture_path(name)));
            QVERIFY(local.size() > 20);
            QVERIFY2(contents_of(*opened(fixtures.url(name))) == local, name);
        }
    }

    void any_view_reads_as_the_local_file_does() {
        const Tensor values = noise_tensor({30, 50, 300}, DType::Float32);
        folder_.write("a b.npy", npy_header("(30, 50, 300)") + bytes_of(values.view()));
        check_source_conformance(*stored_source(*open_container(server_.url("a b.npy")), ""), values.view());
    }

    void a_model_is_found_in_a_folder_without_an_index_page() {
        std::filesystem::create_directory(folder_ / "model");
        for (const char* name : {"a", "b"}) {
            const std::string header = fmt::format("{{'{}':{{'dtype':'U8','shape':[1],'data_offsets':[0,1]}}}}", name);
            folder_.write(fmt::format("model/{} 1.safetensors", name), safetensors_bytes(header, name));
        }
        folder_.write("model/model.safetensors.index.json",
                      R"({"weight_map": {"a": "a 1.safetensors", "b": "b 1.safetensors", "c": "/etc/passwd"}})");
        QCOMPARE(contents_of(*opened(server_.url("model/"))), "\na: uint8 (1,) 97\nb: uint8 (1,) 98\nc: unreadable");
        OpenOptions bold{.cache = std::make_shared<ChunkCache>(), .follows_external = true};
        QVERIFY(fails_with(ErrorKind::NotFound, "is missing", [&] {
            Input::open(server_.url("model/"), bold)->companion(folder_ / "model/a 1.safetensors");
        }));
    }

    void a_zarr_group_is_listed_from_its_consolidated_metadata() {
        const std::string array = R"({"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "fill_value": 9,
                                      "order": "C", "compressor": null, "filters": null})";
        std::filesystem::create_directories(folder_ / "g.zarr/deep/w");
        folder_.write("g.zarr/.zgroup", R"({"zarr_format": 2})");
        folder_.write("g.zarr/.zmetadata",
                      R"({"metadata": {".zgroup": {"zarr_format": 2}, "deep/.zgroup": {"zarr_format": 2},
                                               "deep/w/.zarray": )" +
                          array + "}}");
        folder_.write("g.zarr/deep/w/1", "\1\2");
        const auto document = opened(server_.url("g.zarr"));
        QCOMPARE(contents_of(*document), "\ndeep/w: uint8 (4,) 9 9 1 2");

        // A chunk that is refused is not one that was never written.
        server_.meddle([](const auto& request, auto& reply) {
            reply.status = request.target.ends_with("/0") ? 403 : reply.status;
        });
        const SourcePtr values = opened(server_.url("g.zarr"))->read_tensor("deep/w").values;
        QVERIFY(fails_with(ErrorKind::Io, "403 Forbidden", [&] { values->read_all(); }));
        server_.meddle({});
    }

    void a_zarr_store_opens_where_missing_files_are_refused_but_is_never_falsely_empty() {
        std::filesystem::create_directories(folder_ / "bare.zarr/w");
        folder_.write("bare.zarr/.zgroup", R"({"zarr_format": 2})");
        folder_.write("bare.zarr/w/.zarray", R"({"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "|u1",
                                       "fill_value": 0, "order": "C", "compressor": null, "filters": null})");
        folder_.write("bare.zarr/w/.zattrs", "{}");
        folder_.write("bare.zarr/w/0", "\1\2");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "lists no folders",
                           [&] { contents_of(*opened(server_.url("bare.zarr"))); }));
        server_.meddle([](const auto&, auto& reply) { reply.status = reply.status == 404 ? 403 : reply.status; });
        QCOMPARE(contents_of(*opened(server_.url("bare.zarr/w/"))), "\n: uint8 (2,) 1 2");
        server_.meddle({});
    }

    void listing_safetensors_takes_two_requests_whatever_its_header() {
        std::string header;
        for (int i = 0; i < 20'000; ++i)
            header += fmt::format("{}'t{}':{{'dtype':'U8','shape':[1048576],'data_offsets':[{},{}]}}",
                                  i == 0 ? "{" : ",", i, std::int64_t{i} << 20, std::int64_t{i + 1} << 20);
        write_huge("many.safetensors", safetensors_bytes(header + "}", {}), std::int64_t{20'000} << 20);
        QCOMPARE(opened(server_.url("many.safetensors"))->tensors().size(), 20'000U);
        QCOMPARE(server_.requests().size(), 2U);
    }

    void a_tile_moves_little_however_long_the_rows_are() {
        for (const std::int64_t columns : {200, 5000, 16'384, 70'000, 50'000'000}) {
            write_huge("wide.npy", npy_header(fmt::format("(1000, {})", columns)), 4000 * columns);
            server_.forget();
            const OpenTensor tensor = opened(server_.url("wide.npy"))->open_tensor("");
            const Sheet sheet(tensor.draft->snapshot(), tensor.map);
            QVERIFY(Tile::read(sheet, TileKey().region_in(sheet)).error.empty());
            QVERIFY2(server_.sent_bytes() < 5 << 20, std::to_string(columns).c_str());
            QVERIFY(columns > 5000 || server_.requests().size() <= 5);
            server_.forget();
            Tile::read(sheet, TileKey().region_in(sheet));
            QVERIFY(server_.requests().empty());
        }
    }

    void a_scan_fetches_each_byte_once_in_long_requests() {
        constexpr std::int64_t size_bytes = 64 << 20;
        write_huge("long.npy", npy_header("(4096, 4096)"), size_bytes);
        Progress progress;
        QCOMPARE(statistics_of(*opened(server_.url("long.npy"))->read_tensor("").values, progress).zeros, 4096 * 4096);
        QVERIFY(server_.sent_bytes() < size_bytes + 4096);
        QVERIFY2(server_.requests().size() <= 80, std::to_string(server_.requests().size()).c_str());
    }

    void the_chunks_of_one_read_come_together() {
        const Tensor values = random_bits({256, 256}, DType::UInt32);
        const Sample sample([&](hid_t file) {
            write_dataset(file, "w", values.view(), chunked({8, 8}, {H5Z_FILTER_DEFLATE}));
        });
        std::filesystem::copy_file(sample.path(), folder_ / "chunks.h5");
        QVERIFY(same_bits(opened(server_.url("chunks.h5"))->read_tensor("w").values->read_all().view(), values.view()));
        QVERIFY(server_.requests().size() < 30);
    }

    void the_narrowest_gaps_are_bridged_first() {
        using Runs = std::vector<remote::BlockRun>;
        QCOMPARE(remote::runs_over({0, 1, 5, 7, 40}, 3, 64), (Runs{{0, 2}, {5, 8}, {40, 41}}));
        QCOMPARE(remote::runs_over({0, 1, 5, 7, 40}, 99, 64), (Runs{{0, 8}, {40, 41}}));
        QCOMPARE(remote::runs_over({0, 1, 2, 3, 4}, 0, 4), (Runs{{0, 4}, {4, 5}}));
    }

    void it_is_read_only() {
        folder_.write("small.npy", npy_header("(1,)") + "abcd");
        const auto document = opened(server_.url("small.npy"));
        Progress progress;
        QVERIFY(fails_with(ErrorKind::NotImplemented, "export it",
                           [&] { document->apply(document->open_tensor(""), Statement::parse("x[0] = 1")); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "export it", [&] { document->apply({Step::Kind::Delete, ""}); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "export it",
                           [&] { document->save_as(folder_ / "copy.npy", progress); }));
        QCOMPARE(document->disk_state(), DiskState::Same);
    }

    void a_name_follows_a_url_but_not_its_host() {
        const Address address = Address::parse("http://[::1]:80/a.h5::g/w");
        QCOMPARE(address.path.string(), "http://[::1]:80/a.h5");
        QCOMPARE(address.tensor_name.value_or(""), "g/w");
        QVERIFY(!Address::parse("http://[::1]/a.h5").tensor_name);
    }
};

QTEST_APPLESS_MAIN(RemoteFilesTest)
#include "remote_files_test.moc"
