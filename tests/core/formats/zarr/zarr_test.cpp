#include <QTest>

#include <random>

#include "core/formats/json.h"
#include "core/io/zip/zip_writer.h"
#include "core/source/extensions.h"
#include "core/source/parts.h"
#include "tests/core/formats/zarr/stores.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using namespace loupe::test;
namespace fs = std::filesystem;

namespace {

std::string names_in(const Container& store) {
    std::string names;
    for (const auto& [name, entry] : entries_by_name(store)) names += name + (entry.is_group ? "/ " : " ");
    return names;
}

}  // namespace

class ZarrTest : public QObject {
    Q_OBJECT

private slots:
    void every_codec_reads_from_a_folder_and_from_a_zip() {
        const ScratchFolder scratch;
        const Tensor ramp = sample_ramp();
        int count = 0;
        for (const char* version : {"v2", "v3"}) {
            for (const bool is_zip : {false, true}) {
                const auto store = open_container(sample_store(scratch, version, is_zip));
                for (const auto& [name, entry] : entries_by_name(*store)) {
                    QCOMPARE(entry.error, "");
                    if (!name.starts_with("ramps/") && !name.starts_with("lossy/")) continue;
                    const SourcePtr source = stored_source(*store, name);
                    QVERIFY2(source->read_all().view().to_vector<int>() == ramp.view().to_vector<int>(), name.c_str());
                    if (name == "ramps/shards" || name == "ramps/fortran")
                        check_source_conformance(*source, ramp.view());
                    QCOMPARE(store->open(name).read_only_reason.empty(), name.starts_with("ramps/"));
                    ++count;
                }
            }
        }
        QCOMPARE(count, 2 * (12 + 6));
    }

    void types_and_their_fill_values() {
        const ScratchFolder scratch;
        const auto v2 = open_container(sample_store(scratch, "v2"));
        const auto v3 = open_container(sample_store(scratch, "v3"));
        for (const Container* store : {v2.get(), v3.get()}) {
            QCOMPARE(described(*store, "types/u8"), "uint64: 1, 18446744073709551615");
            QCOMPARE(described(*store, "types/f2"), "float16: 1.5, -inf");
            QCOMPARE(described(*store, "types/c8"), "complex64: 1.0+2.0j, nan+1.0j");
            QCOMPARE(described(*store, "types/time"), "datetime64[10s]: 1970-01-01T00:00:10, NaT");
            QCOMPARE(described(*store, "types/S3"), "S3: b'a', b'xy'");
            QCOMPARE(described(*store, "types/U3"), "U3: '数', 'é'");
            QCOMPARE(described(*store, "types/record"),
                     "[('n', 'int16'), ('x', 'float32'), ('s', 'S2')]: (1, 2.5, b'a'), (-1, 0.5, b'z')");
            const Tensor words = Tensor::from_data_and_shape(std::vector<std::string>{"größe", "?"}, {2});
            check_source_conformance(*stored_source(*store, "types/str"), words.view());
        }
        QCOMPARE(described(*v2, "types/bits"), "bool: True, False");
        QCOMPARE(described(*v2, "types/bfloat16"), "bfloat16: -2.0, 3.0");
        QCOMPARE(described(*v3, "types/float8_e4m3fn"), "float8_e4m3fn: -2.0, 3.0");
        QCOMPARE(described(*v3, "types/int4"), "int4: -2, 3");

        put_key(scratch, "s/bits/zarr.json", array_json("", "", "float32", "'0x3fc00000'") + "}");
        put_key(scratch, "s/raw/zarr.json", array_json("1", "1", "r16", "[65, 66]") + "}");
        put_key(scratch, "s/empty/zarr.json", array_json("0, 3", "0, 3", "int8", "0") + "}");
        put_key(scratch, "s/scalar/zarr.json", array_json("", "", "int8", "0") + "}");
        put_key(scratch, "s/scalar/c", "\x07");
        const auto store = open_container(scratch / "s");
        QCOMPARE(described(*store, "bits"), "float32: 1.5");
        QCOMPARE(bytes_of(stored_source(*store, "raw")->read_all().view()), "AB");
        QCOMPARE(described(*store, "empty"), "int8:");
        QCOMPARE(described(*store, "scalar"), "int8: 7");
    }

    void attributes_are_exact_and_axes_have_coordinates() {
        const ScratchFolder scratch;
        const auto store = open_container(sample_store(scratch, "v3"));
        QCOMPARE(attribute_named(*store, "", "missing").value, "nan");
        QCOMPARE(attribute_named(*store, "", "id").exact().view().at({}), Scalar((std::uint64_t{1} << 63) + 1));
        QCOMPARE(attribute_named(*store, "", "grid").value, "[1.0, 2.0, 3.0, 4.5] (2, 2)");
        QCOMPARE(attribute_named(*store, "", "more").value, R"({"a": [1, null]})");
        QVERIFY(attribute_named(*store, "", "more").is_json);
        QCOMPARE(attribute_named(*open_container(sample_store(scratch, "v2")), "", "title").value, "Größe");

        const std::vector<AxisInfo> axes = store->axes("ramps/zstd");
        QCOMPARE(axes.size(), 3U);
        QVERIFY(axes[0].name == "t" && !axes[0].coordinates && axes[1].name.empty() && axes[2].units == "m");
        QCOMPARE(axes[2].coordinates->read_all().view().at({3}), Scalar(1.5));
        put_key(scratch, "v2/ramps/lz4/.zattrs", "{'_ARRAY_DIMENSIONS': ['a', 'b', 'c']}");
        QCOMPARE(open_container(scratch / "v2")->axes("ramps/lz4").at(2).name, "c");
    }

    void json_keeps_what_it_read() {
        const std::string text = R"({"b": [1.50, -Infinity, 123456789012345678901234567890], "a": "\u0001😀\udc80\n"})";
        QCOMPARE(Json::parse(Json::parse(text).to_file_text()).to_string(), text);
        for (const std::string& bad :
             {std::string("{\"a\": 1,}"), std::string("\"\\u12"), std::string("1 2"), std::string(99, '[')}) {
            QVERIFY(fails_with(ErrorKind::BadFile, "bad JSON in line 1", [&] { Json::parse(bad); }));
        }
    }

    void a_store_opens_by_any_door() {
        const ScratchFolder scratch;
        const std::string json = array_json("1", "1", "int8", "5") + "}";
        put_key(scratch, "top/run/a/zarr.json", json);
        put_key(scratch, "top/plots/a.png", "");
        fs::create_directory_symlink(scratch / "top", scratch / "top/run/loop");
        QCOMPARE(names_in(*open_container(scratch / "top")), "run/ run/a ");
        QCOMPARE(described(*open_container(scratch / "top/run/a/zarr.json"), ""), "int8: 5");
        QVERIFY(fails_with(ErrorKind::NotFound, "no such array",
                           [&] { open_container(scratch / "top")->open("../top/run/a"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "neither", [&] { open_container(scratch / "top/plots"); }));

        Progress progress;
        const DirectWriter file(scratch.write("a.zip", ""));
        ZipWriter zip(file, progress);
        zip.add("__MACOSX/a.zarr/zarr.json", ZipContent::of("junk"));
        zip.add("a.zarr/w/zarr.json", ZipContent::of(scratch.read("top/run/a/zarr.json")));
        zip.add("a.zarr/zarr.json", ZipContent::of(R"({"zarr_format": 3, "node_type": "group"})"));
        zip.add("a.zarr/w/c/0", ZipContent::of("\x01"));
        zip.add("a.zarr/w/c/0", ZipContent::of("\x02"));
        zip.finish();
        QCOMPARE(described(*open_container(scratch / "a.zip"), "w"), "int8: 2");
    }

    void what_is_unknown_disables_one_array_and_is_named() {
        const ScratchFolder scratch;
        const std::string plain = array_json("4", "2", "int8", "0");
        const std::map<std::string, std::string> cases{
            {"zfpy", array_json("4", "2", "int8", "0", "'numcodecs.zfpy'") + "}"},
            {"int3", array_json("4", "2", "int3", "0") + "}"},
            {"novelty", plain + ", 'novelty': 1}"},
            {"rectilinear", plain + ", 'chunk_grid': 'rectilinear'}"},
            {"squeeze", plain + ", 'storage_transformers': ['squeeze']}"},
            {"fill value", array_json("4", "2", "int8", "300") + "}"},
            {"2 GiB", array_json("4", "9999999999", "int8", "0", "'bytes', 'zstd'") + "}"},
            {"chunk shape", array_json("4", "0", "int8", "0") + "}"},
            {"truncated", plain}};
        for (const auto& [word, json] : cases) put_key(scratch, "s/" + word + "/zarr.json", json);
        put_key(scratch, "s/pickle/.zarray",
                "{'zarr_format': 2, 'shape': [1], 'chunks': [1], 'dtype': '|O', 'filters': [{'id': 'pickle'}]}");
        put_key(scratch, "s/sound/zarr.json", plain + ", 'novelty': {'must_understand': false}}");
        const auto store = open_container(scratch / "s");
        const auto entries = entries_by_name(*store);
        QCOMPARE(entries.size(), cases.size() + 2);
        for (const auto& [word, entry] : entries) {
            QVERIFY2(word == "sound" ? entry.error.empty() : entry.error.find(word) != std::string::npos,
                     entry.error.c_str());
        }
        QVERIFY(fails_with(ErrorKind::NotImplemented, "never run", [&] { store->open("pickle"); }));
        QCOMPARE(entries.at("zfpy").shape, Shape{4});
    }

    void a_damaged_chunk_is_an_error_and_never_fill() {
        const ScratchFolder scratch;
        const auto store = open_container(sample_store(scratch, "v3"));
        std::string shard = scratch.read("v3/ramps/shards/c/0/0/1");
        shard[shard.size() - 9] ^= 1;
        scratch.write("v3/ramps/shards/c/0/0/1", shard);
        scratch.write("v3/ramps/zstd/c/0/0/1", "");
        fs::remove(scratch / "v3/ramps/delta/c/0/0/1");
        fs::create_symlink("nowhere", scratch / "v3/ramps/delta/c/0/0/1");
        for (const std::string name : {"ramps/shards", "ramps/zstd", "ramps/delta"}) {
            const SourcePtr source = stored_source(*store, name);
            const std::string message = failure_of([&] { source->read_all(); }).value().what();
            QVERIFY2(message.starts_with((scratch / "v3").string() + ": " + name + ": the ") &&
                         message.find("c/0/0/1 cannot be read") != std::string::npos,
                     message.c_str());
            QCOMPARE(source->read(Region::element({1, 2, 3})).view().at({0, 0, 0}), Scalar(28));
        }
    }

    void changed_bytes_only_throw() {
        const ScratchFolder scratch;
        std::mt19937 random(3);
        int failures = 0;
        for (const char* version : {"v2", "v3"}) {
            for (const auto& file : fs::recursive_directory_iterator(sample_store(scratch, version))) {
                if (!file.is_regular_file()) continue;
                const std::string key = file.path().lexically_relative(scratch.path()).string();
                const std::size_t end = key.find('/', key.find('/', 3) + 1);
                if (end == std::string::npos) continue;
                const std::string sound = scratch.read(key);
                for (int round = 0; round < 2; ++round) {
                    std::string damaged = sound;
                    damaged[random() % damaged.size()] =
                        static_cast<char>(round % 2 == 0 ? random() : '0' + random() % 10);
                    scratch.write(key, damaged);
                    const auto error =
                        failure_of([&] { described(*open_container(scratch / key.substr(0, end)), ""); });
                    QVERIFY(!error || error->kind() != ErrorKind::Internal);
                    failures += error.has_value();
                }
                scratch.write(key, sound);
            }
        }
        QVERIFY(failures > 40);
    }

    void a_scan_passes_over_what_was_never_written() {
        const ScratchFolder scratch;
        put_key(scratch, "s/zarr.json", array_json("1000000, 1000000", "1, 2", "int8", "7") + "}");
        put_key(scratch, "s/c/5/499999", "\1\2");
        put_key(scratch, "s/c/999999/0", "\3\4");
        put_key(scratch, "s/c/5/007", "no key");
        const SourcePtr source = stored_source(*open_container(scratch / "s"), "");
        std::int64_t stored = 0;
        std::int64_t unwritten = 0;
        const auto count = [&](const scan::Part& part) {
            (part.is_unwritten ? unwritten : stored) += part.places.num_elements();
            return true;
        };
        scan::for_each_part(*source, Region::all(source->shape()), Layout::row_major(source->shape()), count, {});
        QVERIFY(stored == 4 && unwritten == 1'000'000'000'000 - 4);
        const Region corner{{5, 1}, {999'997, 3}};
        QCOMPARE(source->read(corner).view().to_vector<int>(), (std::vector{7, 1, 2}));
        QCOMPARE(source->extension<SparseStorage>()->unwritten_mask()->read(corner).view().to_vector<int>(),
                 (std::vector{1, 0, 0}));
    }

    void a_large_plain_chunk_is_read_in_parts() {
        const ScratchFolder scratch;
        const Tensor values = noise_tensor({701, 900}, DType::Int32);
        const char* const big = "{'name': 'bytes', 'configuration': {'endian': 'big'}}";
        put_key(scratch, "s/zarr.json", array_json("701, 900", "701, 900", "int32", "0", big) + "}");
        put_key(scratch, "s/c/0/0", bytes_of(values.view(), true));
        const SourcePtr source = stored_source(*open_container(scratch / "s"), "");
        QCOMPARE(source->chunk_shape(), Shape({291, 900}));
        QVERIFY(source->read_all().view().compare(values.view()));
    }
};

QTEST_GUILESS_MAIN(ZarrTest)
#include "zarr_test.moc"
