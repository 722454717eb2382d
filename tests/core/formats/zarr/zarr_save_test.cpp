#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/formats/json.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/core/formats/zarr/stores.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"

using namespace loupe;
using namespace loupe::test;
namespace fs = std::filesystem;
using EditKind = StructureEdit::Kind;

namespace {

std::shared_ptr<Document> zarr_document(const fs::path& path) {
    return Document::open(path, std::make_shared<ChunkCache>());
}

void fill_region(Document& document, const std::string& name, const Region& region, const Scalar& value) {
    const OpenTensor tensor = document.open_tensor(name);
    const Shape shape = tensor.source(tensor.map)->shape();
    tensor.fill(ViewMap(shape, Layout::row_major(shape).slice(region), tensor.source(tensor.map)->dtype()), value);
}

void save_now(Document& document) {
    Progress progress;
    document.save(progress);
}

void save_changes(const fs::path& path, const Changes& changes) {
    Progress progress;
    const auto store = open_container(path);
    const auto save = begin_save(path, path, "the store", progress);
    store->save(changes, *save, progress);
    save->commit();
}

SourcePtr source_holding(Tensor values) {
    return std::make_shared<MemorySource>(std::move(values));
}

SourcePtr one_text(const std::string& text) {
    return source_holding(Tensor::from_data_and_shape(std::vector{text}, Shape{}));
}

std::vector<int> integers_at(const fs::path& path, const std::string& name) {
    return stored_source(*open_container(path), name)->read_all().view().to_vector<int>();
}

}  // namespace

class ZarrSaveTest : public QObject {
    Q_OBJECT

private slots:
    void values_go_back_through_every_codec() {
        const ScratchFolder scratch;
        const Region edited{{1, 1}, {0, 2, 2}, {3, 2}};
        Tensor expected = sample_ramp();
        expected.view().slice(edited).fill(-9);
        for (const char* version : {"v2", "v3"}) {
            for (const bool is_zip : {false, true}) {
                const fs::path path = sample_store(scratch, version, is_zip);
                const auto document = zarr_document(path);
                std::vector<std::string> names;
                for (const Entry& entry : document->tensors()) {
                    if (entry.name.starts_with("ramps/")) names.push_back(entry.name);
                }
                QVERIFY(names.size() >= 6);
                for (const std::string& name : names) fill_region(*document, name, edited, -9);
                fill_region(*document, "types/str", {{1, 1}}, Scalar::from_text("a longer one"));
                save_now(*document);
                for (const std::string& name : names) {
                    QVERIFY2(integers_at(path, name) == expected.view().to_vector<int>(), name.c_str());
                    QVERIFY(document->read_tensor(name).values->read_all().view().compare(expected.view()));
                }
                QCOMPARE(described(*open_container(path), "types/str"), "str: 'größe', 'a longer one'");
                QCOMPARE(described(*open_container(path), "types/f2"), "float16: 1.5, -inf");
            }
        }
    }

    void a_chunk_of_fill_values_goes_unless_the_fill_is_undefined() {
        const ScratchFolder scratch;
        put_key(scratch, "v3/loose/.zarray", "{'zarr_format': 2, 'shape': [1], 'chunks': [1], 'dtype': '|i1'}");
        const auto document = zarr_document(sample_store(scratch, "v3"));
        for (const char* name : {"ramps/zstd", "ramps/shards"})
            fill_region(*document, name, {{0, 2}, {0, 3}, {4, 1}}, 0);
        fill_region(*document, "loose", {{0, 1}}, 0);
        save_now(*document);
        QVERIFY(!fs::exists(scratch / "v3/ramps/zstd/c/0/0/1") && !fs::exists(scratch / "v3/ramps/shards/c/0/0/1"));
        QCOMPARE(integers_at(scratch / "v3", "ramps/shards").at(28), 28);
        QCOMPARE(scratch.read("v3/loose/0"), std::string(1, '\0'));
    }

    void a_large_shard_is_streamed() {
        const ScratchFolder scratch;
        put_key(scratch, "s/zarr.json",
                array_json(
                    "34, 1048576", "34, 1048576", "uint8", "0",
                    "{'name': 'sharding_indexed', 'configuration': {'chunk_shape': [1, 1048576], 'codecs': ['bytes'], "
                    "'index_codecs': ['bytes', 'crc32c'], 'index_location': 'start'}}") +
                    "}");
        const auto document = zarr_document(scratch / "s/zarr.json");
        fill_region(*document, "", {{1, 33}, {7, 1}}, 5);
        save_now(*document);
        QCOMPARE(fs::file_size(scratch / "s/c/0/0"), 33U * 1048576 + 34 * 16 + 4);
        const Tensor corner = stored_source(*open_container(scratch / "s"), "")->read({{0, 2, 33}, {6, 2}});
        QCOMPARE(corner.view().to_vector<int>(), (std::vector{0, 0, 0, 5}));
    }

    void no_filter_changes_a_value() {
        const ScratchFolder scratch;
        const auto document = zarr_document(sample_store(scratch, "v2"));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "fixedscaleoffset", [&] {
            fill_region(*document, "lossy/scaled", Region::element({0, 0, 0}), 0.1F);
        }));
        fill_region(*document, "ramps/astype", Region::element({0, 0, 0}), 70'000);
        QVERIFY(fails_with(ErrorKind::NotImplemented, "ramps/astype: its astype filter stores int16",
                           [&] { save_now(*document); }));
        QCOMPARE(integers_at(scratch / "v2", "ramps/astype").at(0), 0);
    }

    void a_chunk_that_another_program_changed_is_a_conflict() {
        for (const bool is_removed : {false, true}) {
            const ScratchFolder scratch;
            const auto document = zarr_document(sample_store(scratch, "v3"));
            document->read_tensor("ramps/zstd").values->read_all();
            fill_region(*document, "ramps/zstd", Region::element({0, 0, 0}), 1);
            const std::string theirs = scratch.read("v3/ramps/zstd/c/0/0/1");
            const fs::path chunk = scratch.write("v3/ramps/zstd/c/0/0/0", theirs);
            if (is_removed) fs::remove(chunk);
            QVERIFY(fails_with(ErrorKind::Conflict, "ramps/zstd/c/0/0/0", [&] { save_now(*document); }));
            QVERIFY(is_removed ? !fs::exists(chunk) : scratch.read("v3/ramps/zstd/c/0/0/0") == theirs);
            QVERIFY(document->is_modified());
        }
    }

    void structure_edits_and_values_in_one_save() {
        const ScratchFolder scratch;
        const Tensor wide = noise_tensor({3, 2}, DType::Float64);
        Tensor changed = sample_ramp();
        changed.view().fill(4);
        const Changes changes{{{"ramps/delta", source_holding(std::move(changed)), [](const Region&) { return true; }}},
                              {{EditKind::Rename, "ramps", "deep/er"},
                               {EditKind::Rename, "deep/er/delta", "d"},
                               {EditKind::Remove, "deep/er"},
                               {EditKind::Add, "ramps/delta", "", source_holding(sample_ramp())},
                               {EditKind::Rename, "ramps", "new"},
                               {EditKind::SetAttribute, "types/u8", "units", one_text("°C")},
                               {EditKind::SetAttribute, "types/u8", "junk", one_text("")},
                               {EditKind::RemoveAttribute, "types/u8", "junk"},
                               {EditKind::Replace, "types/u8", "", source_holding(wide.to({}))},
                               {EditKind::Add, "words", "", one_text("é")},
                               {EditKind::SetAttribute, "", "id",
                                source_holding(Tensor::from_data_and_shape(std::vector{INT64_MAX}, {1}))}}};
        for (const char* version : {"v2", "v3"}) {
            for (const bool is_zip : {false, true}) {
                const fs::path path = sample_store(scratch, version, is_zip);
                save_changes(path, changes);
                const auto store = open_container(path);
                const auto entries = entries_by_name(*store);
                QVERIFY(entries.at("deep").is_group && !entries.contains("deep/er") && !entries.contains("ramps"));
                QCOMPARE(integers_at(path, "d"), std::vector<int>(30, 4));
                QCOMPARE(integers_at(path, "new/delta"), sample_ramp().view().to_vector<int>());
                QVERIFY(stored_source(*store, "types/u8")->read_all().view().compare(wide.view()));
                QCOMPARE(described(*store, "words"), "str: 'é'");
                QCOMPARE(attribute_named(*store, "types/u8", "units").value, "°C");
                QCOMPARE(store->attributes("types/u8").size(), 2U);
                QCOMPARE(attribute_named(*store, "", "id").value, "[9223372036854775807]");
            }
        }
        QVERIFY(!fs::exists(scratch / "v2/types/u8/0"));
        const auto old_copies = Json::parse(scratch.read("v2/.zmetadata"))["metadata"];
        QCOMPARE(old_copies["types/u8/.zarray"]["shape"].to_string(), "[3, 2]");
        QVERIFY(!old_copies["new/.zgroup"].is_null() && old_copies["ramps/lz4/.zarray"].is_null());
        const auto root = Json::parse(scratch.read("v3/zarr.json"));
        const Json& copies = root["consolidated_metadata"]["metadata"];
        QCOMPARE(copies["types/u8"]["attributes"].to_string(), R"({"units": "°C"})");
        QVERIFY(!copies["d"].is_null() && copies["ramps/zstd"].is_null());
        QCOMPARE(root["attributes"]["missing"].text, "NaN");
    }

    void an_array_is_replaced_by_a_view_of_itself() {
        const ScratchFolder scratch;
        const fs::path path = sample_store(scratch, "v3");
        const auto document = zarr_document(path);
        document->apply({Step::Kind::Duplicate, "ramps/shards", "copy"});
        document->apply({Step::Kind::Statement, "ramps/shards", "x = x.T.astype('int8')"});
        document->apply({Step::Kind::Rename, "ramps/shards", "turned"});
        save_now(*document);
        QCOMPARE(integers_at(path, "copy"), sample_ramp().view().to_vector<int>());
        QCOMPARE(integers_at(path, "turned"), sample_ramp().view().transposed().to_vector<int>());
        QCOMPARE(document->read_tensor("turned").values->to_string(), "int8 (5, 3, 2)");
    }

    void edits_that_would_do_harm_are_refused() {
        const ScratchFolder scratch;
        const fs::path path = sample_store(scratch, "v3");
        const auto store = open_container(path);
        QCOMPARE(store->obstacle({EditKind::Add}), "");
        for (const char* name : {"../x", "a//b", "zarr.json", "x/y"})
            QVERIFY(!store->obstacle({EditKind::Rename, "x", name}).empty());
        QVERIFY(
            !store->obstacle({EditKind::Add, "l", "", source_holding(Tensor::zeros({1}, DType::LongDouble))}).empty());
        QVERIFY(open_container(path / "x")->obstacle({EditKind::SetAttribute}).find("consolidated") !=
                std::string::npos);

        put_key(scratch, "v3/left/c/0", "over");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "other files", [&] {
            save_changes(path, {{}, {{EditKind::Rename, "x", "left"}}});
        }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "is an array", [&] {
            save_changes(path, {{}, {{EditKind::Rename, "types", "x/t"}}});
        }));
        QCOMPARE(scratch.read("v3/left/c/0"), "over");
    }

    void an_export_keeps_values_attributes_and_axes() {
        const ScratchFolder scratch;
        const auto document = zarr_document(sample_store(scratch, "v3", true));
        Progress progress;
        export_document(*document, {scratch / "a.zarr"}, progress);
        const auto copy = open_container(scratch / "a.zarr");
        for (const Entry& entry : document->tensors()) {
            if (entry.name == "types/int4" || entry.name == "types/float8_e4m3fn") continue;
            QCOMPARE(described(*copy, entry.name), described(*document->container(), entry.name));
        }
        QCOMPARE(described(*copy, "types/int4"), "int8: -2, 3");
        QVERIFY(attribute_named(*copy, "", "more").is_json);
        QCOMPARE(attribute_named(*copy, "", "id").value, "9223372036854775809");
        QVERIFY(copy->axes("ramps/zstd").at(2).coordinates != nullptr);

        const MemorySource large(noise_tensor({1001, 700}, DType::UInt32));
        export_tensor(large, scratch / "a.zarr", progress);
        const SourcePtr lone = stored_source(*open_container(scratch / "a.zarr"), "");
        QCOMPARE(lone->chunk_shape(), Shape({501, 350}));
        QVERIFY(lone->read_all().view().compare(large.view()));
    }

    void an_export_names_the_axis_of_coordinates() {
        const ScratchFolder scratch;
        put_key(scratch, "s/w/zarr.json", array_json("2", "2", "int8", "0") + ", 'dimension_names': ['x']}");
        put_key(scratch, "s/x/zarr.json", array_json("2", "2", "int8", "0") + "}");
        Progress progress;
        export_document(*zarr_document(scratch / "s"), {scratch / "a.zarr"}, progress);
        QCOMPARE(open_container(scratch / "a.zarr")->axes("x").at(0).name, "x");
    }

    void a_huge_sparse_array_is_exported_sparse() {
        const ScratchFolder scratch;
        put_key(scratch, "s/zarr.json", array_json("1000000, 1000000", "1, 2", "int8", "7") + "}");
        put_key(scratch, "s/c/5/499999", "\1\2");
        Progress progress;
        export_document(*zarr_document(scratch / "s"), {scratch / "a.zarr"}, progress);
        const Tensor corner = stored_source(*open_container(scratch / "a.zarr"), "")->read({{5, 1}, {999'997, 3}});
        QCOMPARE(corner.view().to_vector<int>(), (std::vector{7, 1, 2}));
        QCOMPARE(std::ranges::distance(fs::recursive_directory_iterator(scratch / "a.zarr/c")), 2);
    }
};

QTEST_GUILESS_MAIN(ZarrSaveTest)
#include "zarr_save_test.moc"
