#include <QTest>

#include "core/document/document.h"
#include "core/formats/onnx/recognise.h"
#include "core/formats/onnx/wire.h"
#include "core/formats/python_loader.h"
#include "core/io/io_error.h"
#include "tests/core/formats/edited_file.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;
using namespace std::string_literals;

namespace {

std::string onnx_fixture(const std::string& name) {
    return File::open(fixture_path("onnx/" + name))->read_start(1 << 20);
}

std::vector<double> onnx_values(const Container& container, const std::string& name) {
    return stored_source(container, name)->read_all().view().to_vector<double>();
}

std::string delimited(std::uint32_t number, const std::string& payload) {
    std::string bytes;
    onnx::append_delimited(bytes, number, payload);
    return bytes;
}

std::string model_with(const std::string& graph) {
    return "\x08\x09" + delimited(7, graph);
}

/// An initializer of two uint8.
std::string external_tensor(const std::string& name, const std::map<std::string, std::string>& entries) {
    std::string tensor = "\x08\x02\x10\x02" + delimited(8, name) + "\x70\x01";
    for (const auto& [key, value] : entries) tensor += delimited(13, delimited(1, key) + delimited(2, value));
    return delimited(5, tensor);
}

onnx::Content content_of_bytes(const std::string& bytes) {
    return onnx::content_of(*bytes_in_memory(bytes, "a"));
}

}  // namespace

class OnnxTest : public QObject {
    Q_OBJECT

private slots:
    void every_dtype_reads_and_saves_in_raw_and_typed_fields() {
        const ScratchFolder folder;
        const auto path = folder.write("a.onnx", onnx_fixture("dtypes.onnx"));
        const auto before = open_container(path);
        const auto entries = entries_by_name(*before);
        QCOMPARE(entries.size(), 48);
        std::vector<Step> changes;
        std::vector<Step> undone;
        for (const auto& [name, entry] : entries) {
            const DType dtype = DType::parse(name.substr(name.find(' ') + 1));
            Tensor expected = Tensor::zeros({5}, dtype);
            for (const int index : {1, 2, 4}) expected.view().select(0, index).fill(1);
            check_source_conformance(*stored_source(*before, name), expected.view());
            const bool has_sign = dtype.kind() != DType::Kind::Unsigned && dtype != DType::Bool;
            changes.push_back({Step::Kind::Statement, name, has_sign ? "x[3] = -2" : "x[3] = 1"});
            undone.push_back({Step::Kind::Statement, name, "x[3] = 0"});
        }
        save_steps(path, changes);
        const auto after = open_container(path);
        for (const Step& change : changes) {
            const Tensor saved = stored_source(*after, change.name)->read_all();
            QCOMPARE(saved.view().at({3}), Scalar::parse(change.text.substr(7), saved.dtype()));
        }
        save_steps(path, undone);
        QCOMPARE(folder.read("a.onnx"), onnx_fixture("dtypes.onnx"));
    }

    void tensors_are_found_wherever_the_model_keeps_them() {
        const auto model = open_container(fixture_path("onnx/model.onnx"));
        const std::map<std::string, std::vector<double>> expected{
            {"w", {0, 1, 2, 3, 4, 5}},
            {"/block/value", {2.5}},
            {"count", {-3}},
            {"ratios", {0.5, 2}},
            {"inner", {4, 5}},
            {"only2", {2, 1}},
            {"choice/then_branch/shared", {1, 1}},
            {"choice/else_branch/shared", {2, 1}},
            {"eye", {0, 5, 0, 0, 0, 7}},
            {"eye/values", {5, 7}},
            {"by_position", {0, 5, 0, 0, 0, 7}},
        };
        for (const auto& [name, values] : expected) QCOMPARE(onnx_values(*model, name), values);
        QCOMPARE(stored_source(*model, "word")->read_all().view().at({}).text(), "größe");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "data type 60", [&] { model->open("future"); }));
        QCOMPARE(attribute_named(*model, "", "author").value, "someone");
        QCOMPARE(attribute_named(*model, "", "inputs").value, "c bool[batch, 1]");
        QCOMPARE(attribute_named(*model, "w", "doc_string").value, "weights");
    }

    void lists_conform() {
        const auto model = open_container(fixture_path("onnx/model.onnx"));
        std::vector<int> numbers(2100);
        for (int i = 0; i < 2100; ++i) numbers[i] = i % 100 - (i % 97 == 0 ? 200 : 0);
        check_source_conformance(*stored_source(*model, "long"), Tensor::from_data_and_shape(numbers, {3, 700}).view());
        const std::vector<std::string> labels{"a", "", "é", "d"};
        check_source_conformance(*stored_source(*model, "labels"), Tensor::from_data_and_shape(labels, {2, 2}).view());
    }

    void a_list_may_be_scattered_and_packed_or_not() {
        const ScratchFolder folder;
        const auto path = folder.write(
            "a.pb", "\x08\x04\x10\x07\x38\x05"s + delimited(7, "\x06\x07") + delimited(8, "t") + "\x38\x08");
        QCOMPARE(onnx_values(*open_container(path), "t"), (std::vector<double>{5, 6, 7, 8}));
        save_element(path, "t", {3}, 300);
        QCOMPARE(folder.read("a.pb"), "\x08\x04\x10\x07"s + delimited(7, "\x05\x06\x07\xac\x02") + delimited(8, "t"));
        folder.write("b.pb", "\x08\x04\x10\x07\x38\x05");
        QVERIFY(fails_with(ErrorKind::BadFile, "needs 4 values, but has 1",
                           [&] { open_container(folder / "b.pb")->open(""); }));
    }

    void a_bare_tensor_has_no_name() {
        QCOMPARE(onnx_values(*open_container(fixture_path("onnx/int4.pb")), ""), (std::vector<double>{1, -2, 3}));
    }

    void a_value_that_grows_mends_the_lengths_around_it() {
        const ScratchFolder folder;
        const auto path = folder.write("a.onnx", onnx_fixture("model.onnx"));
        const std::string long_text(20'000, 'x');
        save_element(path, "choice/then_branch/shared", {0}, -1);
        save_element(path, "word", {}, Scalar::from_text(long_text));
        save_element(path, "w", {0, 0}, 9);
        const auto model = open_container(path);
        QCOMPARE(onnx_values(*model, "choice/then_branch/shared"), (std::vector<double>{-1, 1}));
        QCOMPARE(stored_source(*model, "word")->read_all().view().at({}).text(), long_text);
        QCOMPARE(onnx_values(*model, "w").front(), 9);
        save_element(path, "choice/then_branch/shared", {0}, 1);
        save_element(path, "word", {}, Scalar::from_text("größe"));
        save_element(path, "w", {0, 0}, 0);
        QCOMPARE(folder.read("a.onnx"), onnx_fixture("model.onnx"));
    }

    void metadata_can_be_edited() {
        using Kind = Step::Kind;
        const ScratchFolder folder;
        const auto path = folder.write("a.onnx", onnx_fixture("model.onnx"));
        save_steps(path, {{Kind::SetAttribute, "", "producer_name", "us"},
                          {Kind::SetAttribute, "", "epochs", "3"},
                          {Kind::RemoveAttribute, "", "author"}});
        const auto model = open_container(path);
        QCOMPARE(attribute_named(*model, "", "producer_name").value, "us");
        QCOMPARE(attribute_named(*model, "", "epochs").value, "3");
        QVERIFY(failure_of([&] { attribute_named(*model, "", "author"); }));
        QVERIFY(!model->obstacle({StructureEdit::Kind::Rename, "w", "v"}).empty());
    }

    void external_data_is_read_and_saved() {
        const ScratchFolder folder;
        const auto path = folder.write("a.onnx", onnx_fixture("external.onnx"));
        QVERIFY(entries_by_name(*open_container(path)).at("int8").error.ends_with("'external.data' is missing"));
        folder.write("external.data", onnx_fixture("external.data").substr(0, 9));
        QVERIFY(entries_by_name(*open_container(path)).at("float32").error.ends_with("is truncated"));
        folder.write("external.data", onnx_fixture("external.data"));
        save_element(path, "float32", {1}, -4);
        QCOMPARE(onnx_values(*open_container(path), "float32"), (std::vector<double>{0, -4, 2}));
        QCOMPARE(onnx_values(*open_container(path), "int8"), (std::vector<double>{0, 1, 2}));
        QCOMPARE(folder.read("a.onnx"), onnx_fixture("external.onnx"));
    }

    void a_copy_takes_along_more_data_files_than_opening_looks_at() {
        const ScratchFolder folder;
        const ScratchFolder other;
        std::string tensors;
        for (int i = 0; i < 514; ++i) {
            const std::string name = "t" + std::to_string(i);
            folder.write(name, "ab");
            tensors += external_tensor(name, {{"location", name}});
        }
        const auto copy = other.write("b.onnx", "");
        Progress progress;
        Document::open(folder.write("a.onnx", model_with(tensors)), OpenOptions{})->save({.target = copy}, progress);
        QCOMPARE(other.read("t513"), "ab");
    }

    void a_copy_replaces_only_the_data_files_of_its_target() {
        const ScratchFolder folder;
        const ScratchFolder other;
        const std::string model = model_with(external_tensor("w", {{"location", "data"}}));
        folder.write("data", "ab");
        other.write("data", "cd");
        const auto document = Document::open(folder.write("a.onnx", model), OpenOptions{});
        Progress progress;
        const auto unrelated = other.write("b.onnx", model_with(external_tensor("w", {{"location", "own"}})));
        QVERIFY(fails_with(ErrorKind::Io, "which is taken", [&] { document->save({.target = unrelated}, progress); }));
        QCOMPARE(other.read("data"), "cd");
        document->save({.target = other.write("a.onnx", model)}, progress);
        QCOMPARE(other.read("data"), "ab");
    }

    void some_external_data_is_never_written() {
        const ScratchFolder folder;
        std::filesystem::create_directory(folder / "in");
        for (const char* name : {"out", "in/summed", "in/shared"}) folder.write(name, "\1\2\3\4");
        const auto path = folder.write(
            "in/a.onnx", model_with(external_tensor("out", {{"location", "../out"}}) +
                                    external_tensor("sum", {{"location", "summed"}, {"checksum", "ab"}}) +
                                    external_tensor("beside", {{"location", "./summed"}, {"offset", "2"}}) +
                                    external_tensor("a", {{"location", "shared"}}) +
                                    external_tensor("b", {{"location", "shared"}, {"offset", "1"}})));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "--follow-external", [&] { open_container(path)->open("out"); }));
        const auto model = open_container(path, {.follows_external = true});
        QCOMPARE(onnx_values(*model, "out"), (std::vector<double>{1, 2}));
        for (const auto& [name, words] : {std::pair("out", "outside"), {"beside", "checksum"}, {"b", "overlap"}}) {
            QVERIFY(model->open(name).read_only_reason.find(words) != std::string::npos);
        }
    }

    void other_protobufs_and_noise_are_not_claimed() {
        // Vertex AI tensors: floats, and integers in the field that holds a model's graph.
        QCOMPARE(content_of_bytes("\x08\x03\x12\x01\x02\x2a\x08\0\0\x80\x3f\0\0\0\x40"s), onnx::Content::Other);
        QCOMPARE(content_of_bytes("\x08\x07\x12\x01\x02\x3a\x02\x0a\0"s), onnx::Content::Other);
        QCOMPARE(content_of_bytes("\n1, 2\n3, 4\n"), onnx::Content::Other);
        for (int seed = 0; seed < 500; ++seed) {
            const std::string noise = bytes_of(noise_tensor({200}, DType::UInt8, seed).view());
            QCOMPARE(content_of_bytes("\x08\x07" + noise), onnx::Content::Other);
        }
    }

    void a_truncated_file_is_called_that() {
        const ScratchFolder folder;
        const std::string whole = onnx_fixture("model.onnx");
        const std::string tensor = "\x08\x40\x10\x02" + delimited(9, std::string(64, 'x'));
        for (const std::string& bytes :
             {whole.substr(0, 40), whole.substr(0, 2000), whole.substr(0, whole.size() - 1), tensor.substr(0, 30)}) {
            QVERIFY(fails_with(ErrorKind::BadFile, "ONNX file is truncated",
                               [&] { open_container(folder.write("a", bytes)); }));
        }
    }

    void deep_subgraphs_are_refused() {
        std::string graph;
        for (int level = 0; level < 40; ++level) graph = delimited(1, delimited(5, delimited(6, graph)));
        const ScratchFolder folder;
        QVERIFY(
            fails_with(ErrorKind::BadFile, "nested", [&] { open_container(folder.write("a", model_with(graph))); }));
    }

    void python_is_led_to_the_tensor() {
        const InputPtr input = Input::open(fixture_path("onnx/model.onnx"), {});
        const PythonRequest request{path_text(input->path()), "only1", DType::Int64, {2}, {{1}}, {true}};
        QVERIFY(format_of(*input).python_loader(request).lines.ends_with(
            "to_array(model.graph.node[0].attribute[1].g.initializer[1])[1]\n"));
    }
};

QTEST_APPLESS_MAIN(OnnxTest)
#include "onnx_test.moc"
