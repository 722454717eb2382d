#include <fmt/core.h>

#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/formats/npy/descr.h"
#include "core/io/zip/zip_archive.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;
using namespace std::string_literals;

namespace {

using EditKind = StructureEdit::Kind;

std::string numpy_fixture(const std::string& name) {
    return File::open(fixture_path(name))->read_start(INT64_MAX);
}

std::string npy_vector(std::string_view descr, int length, std::string_view data) {
    return npy_bytes(fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},)}}", descr, length), data);
}

/// "int8 (2,): 1 2"
std::string spelled(const Source& source) {
    const Tensor values = source.read_all();
    std::string text = source.to_string() + ":";
    for (std::int64_t position = 0; position < values.shape().num_elements(); ++position) {
        text += " " + values.view().at(values.shape().unravel(position)).to_string();
    }
    return text;
}

std::string spelled(const std::filesystem::path& path, const std::string& name = "") {
    return spelled(*stored_source(*open_container(path), name));
}

std::string listed_names(const std::filesystem::path& path) {
    std::string names;
    open_container(path)->list("", [&](const Entry& entry) { names += entry.name + ","; }, {});
    return names;
}

SourcePtr vector_of(const std::string& dtype, const std::vector<std::string>& items) {
    Tensor values = Tensor::zeros({items.size()}, DType::parse(dtype));
    for (std::int64_t i = 0; i < std::ssize(items); ++i) {
        values.view().select(0, i).fill(Scalar::parse(items[i], values.dtype()));
    }
    return std::make_shared<MemorySource>(std::move(values));
}

std::shared_ptr<Document> numpy_document(const std::filesystem::path& path) {
    return Document::open(path, std::make_shared<ChunkCache>());
}

void take_and_save(const std::filesystem::path& path, const std::vector<Step>& steps, bool patches = false) {
    const auto document = numpy_document(path);
    for (const Step& step : steps) document->apply(step);
    Progress progress;
    document->save({.patches = patches}, progress);
}

void edit_and_save(const std::filesystem::path& path, const std::string& name, const std::string& statement) {
    take_and_save(path, {{Step::Kind::Statement, name, statement}});
}

}  // namespace

class NumpyTest : public QObject {
    Q_OBJECT

    ScratchFolder folder_;
    const std::string w_ = "float32 (2, 3): 0.0 1.0 2.0 3.0 4.0 5.0";
    const std::string b_ = "int16 (4,): 0 1 2 3";

    std::filesystem::path copy_of(const std::string& fixture) const {
        return folder_.write("a", numpy_fixture(fixture));
    }

private slots:
    void reads_records_of_mixed_byte_order() {
        const auto file = open_container(fixture_path("npy/records.npy"));
        const SourcePtr source = stored_source(*file, "");
        QCOMPARE(source->dtype().item_bytes(), 67);
        QCOMPARE(source->dtype().field("größe").offset_bytes, 8);
        const Tensor values = source->read_all();
        QCOMPARE(values.view().at({0}).to_string(),
                 "(1, [0.5, 1.5], [(2, 2.5), (-3, 3.5)], 'aé数', 2024-02-29T12:30:00, 1.0+2.0j)");
        QCOMPARE(values.view().at({1}).field("when").to_string(), "NaT");
        check_source_conformance(*source, values.view());
        QCOMPARE(file->attributes("").at(1).name + ": " + file->attributes("").at(1).value, "title of id: Number");
    }

    void saves_a_record_in_its_own_byte_orders() {
        const auto path = copy_of("npy/records.npy");
        const std::string before = folder_.read("a");
        edit_and_save(path, "", "x[1] = (259, [-1, -2], [(4, 0), (5, 1)], 'c', NaT, -0.0-1j)");
        std::string wanted = before;
        wanted[wanted.size() - 67 + 3] = 3;
        wanted[wanted.size() - 67 + 39] = 'c';
        QCOMPARE(folder_.read("a"), wanted);
    }

    void reads_text_times_and_long_doubles() {
        const auto read = [&](std::string_view descr, const std::string& data) {
            return spelled(folder_.write("a", npy_vector(descr, 1, data)));
        };
        QCOMPARE(read("'>U2'", "\0\0\0\xe9\0\0\0\0"s), "U2 (1,): 'é'");
        QCOMPARE(read("'|S4'", "a\0b\0"s), "S4 (1,): b'a\\x00b'");
        QCOMPARE(read("'>m8[25s]'", "\0\0\0\0\0\0\0\2"s), "timedelta64[25s] (1,): 50 seconds");
        QCOMPARE(read("'<M8[M]'", "\15\0\0\0\0\0\0\0"s), "datetime64[M] (1,): 1971-02");
        QCOMPARE(read("[('a', ('|u1', {'k': 'v'})), ('none', '<U0'), ('b', 'u1', 0)]", "\7"),
                 "[('a', 'uint8')] (1,): (7,)");
        const std::string third = bytes_of(std::vector{1.0L / 3});
        QVERIFY(read("'>g'", {third.rbegin(), third.rend()}).ends_with(": " + Scalar(1.0L / 3).to_string()));
    }

    void reads_elements_larger_than_a_read() {
        constexpr int item_bytes = 3 << 20;
        const Tensor values = noise_tensor({3}, DType::raw(item_bytes));
        const auto path = folder_.write("a", npy_vector(fmt::format("'|V{}'", item_bytes), 3, bytes_of(values.view())));
        const SourcePtr source = stored_source(*open_container(path), "");
        for (const Range range : {Range{0, 3}, Range{0, 2, 2}, Range{1}}) {
            QVERIFY(source->read({range}).view().compare(values.view().slice(Region{range})));
        }
    }

    void lists_what_it_cannot_read_with_the_reason() {
        const std::vector<std::pair<std::string, std::string>> cases{
            {"'<f12'", "long double of another"},
            {"'|V0'", "no bytes"},
            {"[]", "no bytes"},
            {"'<M8[fortnight]'", "not supported"},
            {"[('a', 'u1'), ('a', 'u1')]", "two fields"},
            {"[('a', 'u8', (4294967296, 4294967296))]", "not supported"}};
        for (const auto& [descr, words] : cases) {
            const auto file = open_container(folder_.write("a", npy_vector(descr, 2, "")));
            QVERIFY2(entries_by_name(*file).at("").error.find(words) != std::string::npos, descr.c_str());
            QVERIFY(fails_with(ErrorKind::NotImplemented, words, [&] { file->open(""); }));
        }
        QVERIFY(Descr::from(PythonLiteral::parse("[('a', 'u1'), ('b', [('c', '|O')], (2,))]")).has_objects);
    }

    void guesses_a_lost_bfloat16() {
        const OpenTensor tensor = numpy_document(fixture_path("npy/bfloat16.npy"))->open_tensor("");
        QCOMPARE(tensor.dtype_guesses, std::vector<DType>{DType::BFloat16});
        QCOMPARE(spelled(*tensor.source(ViewExpression::parse("x.view('bfloat16')").apply(tensor.map))),
                 "bfloat16 (3,): 1.5 -2.0 3.0");
    }

    void reads_and_saves_several_arrays_in_one_file() {
        const auto path = copy_of("npy/several.npy");
        QCOMPARE(listed_names(path), "arr_0,arr_1,arr_2,");
        QCOMPARE(numpy_document(path)->only_tensor_name(), "arr_0");
        QCOMPARE(spelled(path, ""), "uint8 (3,): 0 1 2");
        QCOMPARE(open_container(path)->open("").storage_id, open_container(path)->open("arr_0").storage_id);
        QVERIFY(fails_with(ErrorKind::NotFound, "arr_3", [&] { spelled(path, "arr_3"); }));
        edit_and_save(path, "arr_1", "x[0, 2] = -7");
        QCOMPARE(spelled(path, "arr_1"), "int32 (2, 3): 0 1 -7 3 4 5");

        take_and_save(path, {{Step::Kind::Statement, "arr_1", "x[0, 0] = 9"},
                             {Step::Kind::Statement, "", "x = x[1:2].astype('float64')"}});
        QCOMPARE(spelled(path, "arr_0"), "float64 (1,): 1.0");
        QCOMPARE(spelled(path, "arr_1"), "int32 (2, 3): 9 1 -7 3 4 5");
        QVERIFY(folder_.read("a").ends_with("ab\0c\0dtail"s));
    }

    void a_damaged_later_array_hides_no_earlier_one() {
        const std::string whole = numpy_fixture("npy/several.npy");
        for (const std::size_t cut_bytes : {5, 50}) {
            const auto entries =
                entries_by_name(*open_container(folder_.write("a", whole.substr(0, whole.size() - cut_bytes))));
            QVERIFY(entries.at("arr_1").error.empty());
            QVERIFY(entries.at("arr_2").error.find("truncated") != std::string::npos);
        }
    }

    void exports_every_dtype_that_numpy_has() {
        const auto exported = [&](const SourcePtr& source) {
            Progress progress;
            export_tensor(*source, folder_ / "b.npy", progress);
            export_tensor(*source, folder_ / "b.npz", progress);
            const std::string result = spelled(folder_ / "b.npy");
            return result == spelled(folder_ / "b.npz", "data") ? result : "the formats differ";
        };
        for (const SourcePtr& same : {stored_source(*open_container(fixture_path("npy/records.npy")), ""),
                                      vector_of("[('数', 'int8')]", {"(1,)"}), vector_of("longdouble", {"0.1"}),
                                      vector_of("timedelta64[ms]", {"3"}), vector_of("V1", {"b'a'"})}) {
            QCOMPARE(exported(same), spelled(*same));
        }
        QCOMPARE(exported(vector_of("str", {"a", "é数", "''"})), "U2 (3,): 'a' 'é数' ''");
        QCOMPARE(exported(vector_of("[('a', 'bytes', (2,)), ('b', 'bfloat16'), ('c', 'str')]",
                                    {"([b'x', b'yz'], 2, 'abc')"})),
                 "[('a', 'S2', (2,)), ('b', 'float32'), ('c', 'U3')] (1,): ([b'x', b'yz'], 2.0, 'abc')");
        QCOMPARE(exported(vector_of("enum(uint8, {'ON': 1})", {"ON"})), "uint8 (1,): 1");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "NUL", [&] { exported(vector_of("bytes", {"b'a\\x00'"})); }));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "pickle", [&] { exported(vector_of("ragged(int8)", {"[1]"})); }));
    }

    void reads_and_saves_archives() {
        for (const std::string kind : {"stored", "deflated", "streamed"}) {
            const auto path = copy_of("npz/" + kind + ".npz");
            QCOMPARE(listed_names(path), "w,b,");
            QCOMPARE(spelled(path, "w"), w_);
            edit_and_save(path, "b", "x[1] = -300");
            QCOMPARE(spelled(path, "b"), "int16 (4,): 0 -300 2 3");
            QCOMPARE(spelled(path, "w"), w_);
            QCOMPARE(ZipArchive::open(File::open(path))->at("b.npy").is_stored(), kind != "deflated");
        }
    }

    void patches_only_stored_members() {
        const std::vector<Step> steps{{Step::Kind::Statement, "b", "x[1] = 7"}};
        take_and_save(copy_of("npz/streamed.npz"), steps, true);
        QCOMPARE(spelled(folder_ / "a", "b"), "int16 (4,): 0 7 2 3");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "patch",
                           [&] { take_and_save(copy_of("npz/deflated.npz"), steps, true); }));
        QCOMPARE(folder_.read("a"), numpy_fixture("npz/deflated.npz"));
    }

    void lists_all_members_of_an_awkward_archive() {
        const auto path = fixture_path("npz/awkward.npz");
        QCOMPARE(listed_names(path), "layer/größe,notes.txt,blob,packed,cut,w,");
        QCOMPARE(spelled(path, "w"), w_);
        QCOMPARE(spelled(path, "layer/größe"), b_);
        QCOMPARE(spelled(path, "notes.txt"), "S9 (): b'some text'");
        QCOMPARE(spelled(path, "blob"), "uint8 (3,): 0 1 255");
        const auto file = open_container(path);
        QVERIFY(!file->open("blob").read_only_reason.empty());
        QVERIFY(entries_by_name(*file).at("packed").error.find("bzip2") != std::string::npos);
        QVERIFY(entries_by_name(*file).at("cut").error.find("truncated") != std::string::npos);
        QCOMPARE(file->attributes("").at(0).value, "a comment");
    }

    void edits_the_structure_of_archives() {
        for (const std::string kind : {"stored", "deflated"}) {
            const auto path = copy_of("npz/" + kind + ".npz");
            take_and_save(path, {{Step::Kind::Statement, "w", "x[0, 0] = 9"},
                                 {Step::Kind::Delete, "b"},
                                 {Step::Kind::Rename, "w", "b"},
                                 {Step::Kind::Add, "w", "zeros((1,), 'str')"},
                                 {Step::Kind::Statement, "w", "x[0] = 'ab'"}});
            QCOMPARE(listed_names(path), "b,w,");
            QCOMPARE(spelled(path, "b"), "float32 (2, 3): 9.0 1.0 2.0 3.0 4.0 5.0");
            QCOMPARE(spelled(path, "w"), "U2 (1,): 'ab'");
            take_and_save(path,
                          {{Step::Kind::Statement, "w", "x = ones((1,), 'int8')"}, {Step::Kind::Rename, "w", "g/é"}});
            QCOMPARE(spelled(path, "g/é"), "int8 (1,): 1");
            QCOMPARE(ZipArchive::open(File::open(path))->at("g/é.npy").is_stored(), kind == "stored");
        }
    }

    void says_what_a_save_cannot_hold() {
        for (const char* const fixture : {"npz/stored.npz", "npy/records.npy"}) {
            const auto file = open_container(fixture_path(fixture));
            QCOMPARE(file->obstacle({EditKind::Replace}), "");
            QVERIFY(file->obstacle({EditKind::Replace, "w", "", vector_of("bfloat16", {"1"})})
                        .starts_with("NumPy has no bfloat16"));
            QVERIFY(!file->obstacle({EditKind::SetAttribute}).empty());
        }
    }

    void shows_scipy_sparse_matrices_densely() {
        const Tensor dense = Tensor::from_data_and_shape(
            std::vector<std::int16_t>{1, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 5, 0, 6, 0, 0, 0}, {4, 6});
        const std::map<std::string, Shape> shapes{{"csr", {4, 6}}, {"csc", {4, 6}}, {"bsr", {4, 6}},
                                                  {"coo", {4, 6}}, {"dia", {4, 6}}, {"coo3", {2, 2, 6}},
                                                  {"csr1", {24}}};
        for (const auto& [layout, shape] : shapes) {
            const auto file = open_container(fixture_path("npz/" + layout + ".npz"));
            const auto entries = entries_by_name(*file);
            QVERIFY(entries.at("matrix (dense)").is_interpretation && !entries.at("data").is_interpretation);
            check_source_conformance(*stored_source(*file, file->default_tensor().value()),
                                     dense.view().reshape(shape));
        }
        const auto path = copy_of("npz/csr.npz");
        edit_and_save(path, "indices", "x[0] = 6");
        QVERIFY(fails_with(ErrorKind::BadFile, "index 6", [&] { spelled(path, "matrix (dense)"); }));
    }
};

QTEST_APPLESS_MAIN(NumpyTest)
#include "numpy_test.moc"
