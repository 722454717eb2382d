#include <fmt/core.h>

#include <QTest>

#include <algorithm>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

namespace fs = std::filesystem;
using EditKind = StructureEdit::Kind;
using Numbers = std::vector<double>;

/// Single quotes stand for JSON's double ones.
std::string json_of(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
}

std::string bytes_at(const fs::path& path) {
    return File::open(path)->read_start(INT64_MAX);
}

Numbers numbers_in(const fs::path& path, const std::string& name) {
    return stored_source(*open_container(path), name)->read_all().view().to_vector<double>();
}

/// With a "!" after each that cannot be read.
std::string tensor_names_in(const fs::path& path) {
    std::string names;
    for (const Entry& entry : Document::open(path, std::make_shared<ChunkCache>())->tensors()) {
        names += (names.empty() ? "" : " ") + entry.name + (entry.error.empty() ? "" : "!");
    }
    return names;
}

template <class T>
SourcePtr source_holding(const std::vector<T>& values, const Shape& shape) {
    return std::make_shared<MemorySource>(Tensor::from_data_and_shape(values, shape));
}

SourcePtr text_source(const std::string& text) {
    return source_holding(std::vector{text}, {});
}

/// A file with a uint8 vector of one value for each letter, which is the value too.
std::string shard_of(std::string_view letters) {
    std::string header = "{'__metadata__':{'format':'pt'}";
    for (std::size_t at = 0; at < letters.size(); ++at) {
        header += fmt::format(",'{}':{{'dtype':'U8','shape':[1],'data_offsets':[{},{}]}}", letters[at], at, at + 1);
    }
    return safetensors_bytes(header + "}", letters);
}

void save_changes(const fs::path& path, const Changes& changes) {
    const auto container = open_container(path);
    for (const StructureEdit& edit : changes.structure) QCOMPARE(container->obstacle(edit), "");
    Progress progress;
    const auto transaction = begin_save(path, path, "a", progress);
    container->save(changes, *transaction, progress);
    transaction->commit();
}

void set_and_save(const fs::path& path, const std::string& name, const Dims& index, double value) {
    const auto document = Document::open(path, std::make_shared<ChunkCache>());
    const OpenTensor tensor = document->open_tensor(name);
    tensor.fill(tensor.map.slice(Region::element(index)), value);
    Progress progress;
    document->save(progress);
}

/// Two shards and their index, which is returned.
fs::path write_sharded_model(const ScratchFolder& folder) {
    folder.write("model-00001-of-00002.safetensors", shard_of("ab"));
    folder.write("model-00002-of-00002.safetensors", shard_of("c"));
    return folder.write(
        "model.safetensors.index.json",
        json_of("{'metadata': {'total_size': 3}, 'more': [1], 'weight_map': {\n"
                "        'a': 'model-00001-of-00002.safetensors', 'b': 'model-00001-of-00002.safetensors',\n"
                "        'c': 'model-00002-of-00002.safetensors'}}"));
}

}  // namespace

class SafetensorsTest : public QObject {
    Q_OBJECT

private slots:
    void reads_what_the_library_wrote_and_exports_the_same_bytes() {
        const fs::path fixture = fixture_path("safetensors/dtypes.safetensors");
        const auto document = Document::open(fixture, std::make_shared<ChunkCache>());
        QCOMPARE(document->tensors().size(), 21U);
        for (const Entry& entry : document->tensors()) {
            if (entry.shape.value().ndim() == 2) continue;
            QCOMPARE(entry.dtype_name, entry.name);
            const Numbers expected = entry.name == "bool"            ? Numbers{1, 1, 1}
                                     : entry.name == "float4_e2m1fn" ? Numbers{0.5, 1, 1.5, 2}
                                                                     : Numbers{1, 2, 4};
            QCOMPARE(numbers_in(fixture, entry.name), expected);
        }
        const ScratchFolder folder;
        Progress progress;
        QVERIFY(export_document(*document, {folder / "b.safetensors"}, progress).empty());
        QCOMPARE(folder.read("b.safetensors"), bytes_at(fixture));
    }

    void reads_and_saves_values_that_start_within_a_byte() {
        const ScratchFolder folder;
        const fs::path path =
            folder.write("a", safetensors_bytes("{'f4':{'dtype':'F4','shape':[2,3],'data_offsets':[0,3]},"
                                                "'f6':{'dtype':'F6_E2M3','shape':[4],'data_offsets':[3,6]}}",
                                                "\x21\x43\x65\x08\x84\xa1"));
        const std::vector<std::uint8_t> codes{8, 16, 24, 40};
        check_source_conformance(*stored_source(*open_container(path), "f6"),
                                 ConstTensorView(codes.data(), {4}, DType::Float6E2M3Fn));
        set_and_save(path, "f4", {1, 0}, -6);
        QCOMPARE(numbers_in(path, "f4"), (Numbers{0.5, 1, 1.5, -6, 3, 4}));
        QCOMPARE(numbers_in(path, "f6"), (Numbers{1, 2, 4, -1}));
    }

    void an_export_widens_or_names_what_the_format_lacks() {
        const ScratchFolder folder;
        Progress progress;
        const auto exported = [&](DType dtype, std::int64_t count) {
            export_tensor(MemorySource(Tensor::zeros({count}, dtype)), folder / "a.safetensors", progress);
            return open_container(folder / "a.safetensors")->open("data").storage->dtype();
        };
        QCOMPARE(exported(DType::Int4, 2), DType(DType::Int8));
        QCOMPARE(exported(DType::Float4E2M1Fn, 3), DType(DType::Float32));
        QCOMPARE(exported(DType::Float6E3M2Fn, 4), DType(DType::Float6E3M2Fn));
        QVERIFY(
            fails_with(ErrorKind::NotImplemented, "no dtype for complex128", [&] { exported(DType::Complex128, 1); }));

        const auto checkpoint = Document::open(fixture_path("torch/checkpoint.pt"), std::make_shared<ChunkCache>());
        QVERIFY(export_document(*checkpoint, {folder / "b.safetensors"}, progress).back().find("become text") !=
                std::string::npos);
        QVERIFY(folder.read("b.safetensors")
                    .find(json_of("'epoch':'3','losses':'[1.5, 2.0]','optimizer/param_groups':'[{")) !=
                std::string::npos);
    }

    void structure_edits_keep_all_that_is_not_understood() {
        const ScratchFolder folder;
        const fs::path path = folder.write(
            "a", safetensors_bytes(
                     "{'__metadata__':{'old':'1','odd':[1]},'a':{'dtype':'U8','shape':[1],'data_offsets':[0,1]},"
                     "'new':{'dtype':'Q9','shape':[7],'data_offsets':[1,5],'x':null},"
                     "'b':{'dtype':'U8','shape':[1],'data_offsets':[5,6]},'bad':7,"
                     "'c':{'dtype':'U8','shape':[1],'data_offsets':[6,7]}}",
                     "a1234bc"));
        Changes changes{{{"a", source_holding<std::uint8_t>({'A'}, {1}), [](const Region&) { return true; }}},
                        {{EditKind::Rename, "a", "z"},
                         {EditKind::Replace, "b", "", source_holding<std::int16_t>({0x4242}, {})},
                         {EditKind::Remove, "c"},
                         {EditKind::Add, "c", "", source_holding<std::uint8_t>({'C'}, {1, 1})},
                         {EditKind::RemoveAttribute, "", "old"},
                         {EditKind::SetAttribute, "", "n", source_holding<int>({3}, {})}}};
        QVERIFY(fails_with(ErrorKind::BadFile, "'bad' cannot be kept", [&] { save_changes(path, changes); }));
        changes.structure.push_back({EditKind::Remove, "bad"});
        save_changes(path, changes);
        std::string header =
            "{'__metadata__':{'odd':[1],'n':'3'},'new':{'dtype':'Q9','shape':[7],'data_offsets':[0,4],'x':null},"
            "'b':{'dtype':'I16','shape':[],'data_offsets':[4,6]},'c':{'dtype':'U8','shape':[1,1],'data_offsets':[6,7]},"
            "'z':{'dtype':'U8','shape':[1],'data_offsets':[7,8]}}";
        header.resize((header.size() + 7) / 8 * 8, ' ');
        QCOMPARE(folder.read("a"), safetensors_bytes(header, "1234BBCA"));

        const auto file = open_container(path);
        QVERIFY(!file->obstacle({EditKind::Rename, "z", "__metadata__"}).empty());
        QVERIFY(!file->obstacle({EditKind::SetAttribute, "z", "key"}).empty());
        QVERIFY(!file->obstacle({EditKind::Add, "text", "", text_source("a")}).empty());
    }

    void a_header_that_fits_is_changed_where_it_lies() {
        const ScratchFolder folder;
        const fs::path path = folder.write("a", shard_of("ba"));
        Progress progress;
        const auto patch = begin_patch(path, "a", progress);
        open_container(path)->save({{}, {{EditKind::Rename, "b", "c"}}}, *patch, progress);
        patch->commit();
        QCOMPARE(tensor_names_in(path), "c a");
        const std::string text(5000, 'x');
        save_changes(path, {{}, {{EditKind::SetAttribute, "", "format", text_source(text)}}});
        QCOMPARE(open_container(path)->attributes("").at(0).exact().view().at({}).text(), text);
        QCOMPARE(numbers_in(path, "c"), Numbers{'b'});
    }

    void an_index_or_its_folder_is_one_model() {
        const ScratchFolder folder;
        const fs::path index = write_sharded_model(folder);
        folder.write("pytorch_model.bin", "passed over");
        for (const fs::path& path : {index, folder.path()}) {
            QCOMPARE(tensor_names_in(path), "a b c");
            QCOMPARE(numbers_in(path, "c"), Numbers{'c'});
        }
        fs::remove(index);
        QCOMPARE(tensor_names_in(folder.path()), "a b c");
        fs::remove(folder / "model-00001-of-00002.safetensors");
        QCOMPARE(tensor_names_in(folder.path()), "model-00001-of-00002.safetensors! c");
    }

    void a_bad_shard_disables_only_its_tensors() {
        const ScratchFolder folder;
        fs::create_directory(folder / "in");
        folder.write("outside", shard_of("e"));
        folder.write("in/good", shard_of("axb"));
        folder.write("in/pointer", "version https://git-lfs.github.com/spec/v1\n");
        const fs::path index =
            folder.write("in/any name", json_of("{'weight_map': {'a': 'good', 'b': 'gone', 'c': 'pointer',\n"
                                                "            'd': './good', 'e': '../outside', 'f': 'any name'}}"));
        QCOMPARE(tensor_names_in(index), "a b! c! d! e! f! x good/b");
        const auto model = open_container(index);
        QVERIFY(fails_with(ErrorKind::BadFile, "'gone' is missing", [&] { model->open("b"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "LFS", [&] { model->open("c"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "lacks it", [&] { model->open("d"); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "--follow-external", [&] { model->open("e"); }));
        QVERIFY(!open_container(index, {.follows_external = true})->open("e").read_only_reason.empty());
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated",
                           [&] { open_container(folder.write("a.index.json", json_of("{'weight_map': {'a'"))); }));
    }

    void finds_the_weights_of_a_cache_and_of_a_pipeline() {
        const ScratchFolder folder;
        for (const char* name :
             {"blobs", "refs", "snapshots/ab12/unet", "snapshots/ab12/vae", "snapshots/ab12/scheduler"}) {
            fs::create_directories(folder / name);
        }
        const fs::path snapshot = folder / "snapshots/ab12";
        folder.write("refs/main", "ab12");
        folder.write("blobs/1", shard_of("a"));
        fs::create_symlink("../../../blobs/1",
                           snapshot / "unet/diffusion_pytorch_model.fp16-00001-of-00001.safetensors");
        folder.write("snapshots/ab12/unet/diffusion_pytorch_model.safetensors.index.fp16.json",
                     json_of("{'weight_map': {'a': 'diffusion_pytorch_model.fp16-00001-of-00001.safetensors'}}"));
        fs::copy_file(fixture_path("torch/module.pt"), snapshot / "vae/diffusion_pytorch_model.bin");
        folder.write("snapshots/ab12/model_index.json", "{}");
        folder.write("snapshots/ab12/all-in-one.safetensors", shard_of("z"));
        QCOMPARE(tensor_names_in(snapshot), "unet/a vae/0.0.weight");
        QCOMPARE(tensor_names_in(folder.path()), "unet/a vae/0.0.weight");
        QVERIFY(fails_with(ErrorKind::BadFile, "folder", [&] { open_container(snapshot / "scheduler"); }));

        set_and_save(snapshot, "vae/0.0.weight", {0, 0}, 9);
        QCOMPARE(numbers_in(snapshot / "vae/diffusion_pytorch_model.bin", "0.0.weight").front(), 9);
        QVERIFY(!open_container(snapshot)->obstacle({EditKind::Rename, "unet/a", "vae/a"}).empty());
        save_changes(snapshot, {{}, {{EditKind::Rename, "unet/a", "unet/b"}}});
        QCOMPARE(tensor_names_in(snapshot / "unet"), "b");
    }

    void a_folder_of_checkpoints_shows_each_as_a_group() {
        const ScratchFolder folder;
        folder.write("one.safetensors", shard_of("a"));
        folder.write("other.bin", "no weights");
        QCOMPARE(tensor_names_in(folder.path()), "a");
        folder.write("two.safetensors", shard_of("a"));
        QCOMPARE(tensor_names_in(folder.path()), "one.safetensors/a two.safetensors/a");
    }

    void a_save_touches_only_the_changed_shards() {
        for (const bool is_folder : {false, true}) {
            const ScratchFolder folder;
            const fs::path index = write_sharded_model(folder);
            const auto first = File::open(folder / "model-00001-of-00002.safetensors");
            const auto index_file = File::open(index);
            set_and_save(is_folder ? folder.path() : index, "c", {0}, 9);
            QCOMPARE(numbers_in(folder / "model-00002-of-00002.safetensors", "c"), Numbers{9});
            QVERIFY(!first->has_changed() && !index_file->has_changed());
        }
    }

    void structure_edits_keep_the_index_in_step() {
        const ScratchFolder folder;
        const fs::path index = write_sharded_model(folder);
        save_changes(index, {{},
                             {{EditKind::Remove, "a"},
                              {EditKind::Rename, "c", "a"},
                              {EditKind::Replace, "b", "", source_holding<float>({1, 2}, {2})},
                              {EditKind::Add, "d", "", source_holding<std::int16_t>({5}, {1})},
                              {EditKind::SetAttribute, "", "note", text_source("x")},
                              {EditKind::SetAttribute, "", "format", text_source("np")}}});
        QCOMPARE(bytes_at(index), json_of("{\n"
                                          "  'metadata': {\n"
                                          "    'total_size': 11,\n"
                                          "    'note': 'x'\n"
                                          "  },\n"
                                          "  'weight_map': {\n"
                                          "    'a': 'model-00002-of-00002.safetensors',\n"
                                          "    'b': 'model-00001-of-00002.safetensors',\n"
                                          "    'd': 'model-00002-of-00002.safetensors'\n"
                                          "  },\n"
                                          "  'more': [1]\n"
                                          "}\n"));
        QCOMPARE(tensor_names_in(index), "a b d");
        QCOMPARE(numbers_in(index, "a"), Numbers{'c'});
        QCOMPARE(numbers_in(index, "b"), (Numbers{1, 2}));
        QCOMPARE(open_container(folder / "model-00001-of-00002.safetensors")->attributes("").at(0).value, "np");
    }
};

QTEST_APPLESS_MAIN(SafetensorsTest)
#include "safetensors_test.moc"
