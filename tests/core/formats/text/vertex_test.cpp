#include <QTest>

#include <algorithm>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/io/save/save.h"
#include "core/message/tensor_message.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// Each tensor in a line: "name dtype shape values", or its error.
QString contents_of(const std::filesystem::path& path) {
    const auto container = open_container(path);
    std::string text;
    for (const auto& [name, entry] : entries_by_name(*container)) {
        if (entry.is_group) continue;
        text +=
            name + " " + (entry.error.empty() ? entry.dtype_name + " " + entry.shape.value().to_string() : entry.error);
        const Tensor values = entry.error.empty() ? stored_source(*container, name)->read_all() : Tensor();
        for (std::int64_t i = 0; i < values.view().size(); ++i)
            text += " " + values.view().at(values.shape().unravel(i)).to_string();
        text += "\n";
    }
    return QString::fromStdString(text);
}

const QString request_contents =
    "inputs/0 float32 (2, 2) 1.5 nan -0.0 4.0\n"
    "inputs/1/ids int64 (2, 1) 9007199254740993 -1\n"
    "inputs/1/image uint16 (2,) 1 2\n"
    "inputs/1/more/0 bool () True\n"
    "inputs/1/more/1 int8 (0,)\n"
    "inputs/1/words str (2,) 'é' '\"'\n"
    "parameters/temperature float64 () 0.25\n";

/// With single quotes for double ones.
std::string json(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
}

}  // namespace

class VertexTest : public QObject {
    Q_OBJECT

    std::filesystem::path copy_of(const std::string& name) const {
        std::filesystem::copy_file(fixture_path("vertex/" + name), folder_ / name,
                                   std::filesystem::copy_options::overwrite_existing);
        return folder_ / name;
    }

    QString read(const std::string& text) const { return contents_of(folder_.write("a", json(text))); }

    static std::shared_ptr<Document> document_at(const std::filesystem::path& path) {
        return Document::open(path, std::make_shared<ChunkCache>(1 << 20));
    }

    ScratchFolder folder_;

private slots:
    void reads_a_request_as_protobuf_writes_it() {
        QCOMPARE(contents_of(fixture_path("vertex/request.json")), request_contents);
        QCOMPARE(contents_of(fixture_path("vertex/request.pb")), request_contents);
        QVERIFY(contents_of(fixture_path("vertex/struct.pb")).startsWith("ids int64 (2, 1) 9007199254740993 -1\n"));
        const auto request = open_container(fixture_path("vertex/request.json"));
        QCOMPARE(request->attributes("").at(0).value, "projects/p/locations/l/endpoints/7");
        QVERIFY(request->open("inputs/1/image").warning.ends_with("is a guess"));
    }

    void reads_every_spelling() {
        QCOMPARE(read("\ufeff { 'float_val': ['1e2', 2], 'shape': ['2'], 'intVal': null, 'dtype': 3 }"),
                 " float32 (2,) 100.0 2.0\n");
        QCOMPARE(read("[{'outputs': [7, 8, {'bytesVal': ['_w']}]}]"), "0/outputs/2 bytes () b'\\xff'\n");
        QCOMPARE(read("{'dtype': 'FLOAT', 'shape': [9], 'tensorVal': 'AQI='}"), " uint8 (2,) 1 2\n");
        QCOMPARE(read("{'structVal': {'': {'structVal': {'\\u00e9': {'intVal': [1, 2]}}}}}"),
                 "\"\"/é int32 (2,) 1 2\n");
        // Unpacked, packed and unpacked again, around a field that is not known.
        QCOMPARE(contents_of(folder_.write("a", "\x08\x07\x10\x04\x38\x01\x3a\x02\x02\x03\xa0\x06\x01\x38\x04")),
                 " int32 (4,) 1 2 3 4\n");
    }

    void a_tensor_that_breaks_the_schema_hides_no_other() {
        QCOMPARE(read("{'listVal': [{'dtype': 'FLOAT', 'intVal': [1]}, {'dtype': 'INT8', 'shape': [2], 'intVal': [1]},"
                      "{'name': 1}, {'intVal': [1], 'uintVal': [1]}, {'intVal': [5]}]}"),
                 "0 int_val does not match the dtype FLOAT\n1 the shape (2,) takes 2 values, but there is 1\n"
                 "2 a Vertex AI Tensor has no field 'name'\n3 both int_val and uint_val are set\n4 int32 () 5\n");
        QVERIFY(fails_with(ErrorKind::BadFile, "cannot hold 300", [&] { read("{'dtype': 'INT8', 'intVal': [300]}"); }));
    }

    void other_and_damaged_files_get_a_reason() {
        QVERIFY(fails_with(ErrorKind::BadFile, "this is JSON, but",
                           [&] { read("{'dtype': 'float32', 'vocab': {'intVal': 7}}"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "line 2, at byte 16: the text is truncated",
                           [&] { read("{\n'floatVal':[1,"); }));
        std::string nested;
        for (int depth = 0; depth < 5000; ++depth) nested += "{'listVal':[";
        QVERIFY(fails_with(ErrorKind::BadFile, "more than 100", [&] { read(nested); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { read("\x08\x03\x12\x01\x02\x2a\x08\1\1\1"); }));
    }

    void exports_what_the_message_itself_writes_and_conforms() {
        std::vector<Tensor> tensors;
        for (const DType dtype : {DType::Int16, DType::UInt64}) tensors.push_back(noise_tensor({3, 7000}, dtype));
        tensors.push_back(Tensor::from_data_and_shape(std::vector{1.0F, 2.0F}, {2}));
        tensors.push_back(Tensor::zeros({2, 0}, DType::Float64));
        std::vector<std::string> words;
        for (int i = 0; i < 200; ++i) words.push_back("[" + std::to_string(i));
        tensors.push_back(Tensor::from_data_and_shape(words, {2, 100}));
        tensors.push_back(Tensor::from_data_and_shape(words, {200}, DType::Blob));
        for (const Tensor& values : tensors) {
            const TensorMessage message = TensorMessage::from_tensor(values.view());
            for (const std::string name : {"a.json", "a.pb"}) {
                Progress progress;
                export_tensor(MemorySource(values.to({})), folder_ / name, progress);
                QVERIFY(folder_.read(name) == (name == "a.pb" ? message.to_protobuf() : message.to_json() + "\n"));
                check_source_conformance(*stored_source(*open_container(folder_ / name), ""), values.view());
            }
        }
    }

    void exports_a_tree() {
        for (const char* name : {"b.json", "b.pb"}) {
            Progress progress;
            export_document(*document_at(fixture_path("vertex/request.pb")), {.target = folder_ / name}, progress);
            QCOMPARE(contents_of(folder_ / name), request_contents);
        }
        const TensorMessage message = TensorMessage::from_protobuf(folder_.read("b.pb"));
        QCOMPARE(message.struct_val().at("inputs").list_val().size(), 2U);
        QVERIFY(message == TensorMessage::from_json(folder_.read("b.json")));
    }

    void saves_values_and_keeps_what_surrounds_them() {
        for (const std::string name : {"request.json", "request.pb"}) {
            const auto document = document_at(copy_of(name));
            const std::string before = folder_.read(name);
            for (const char* tensor_name : {"inputs/1/ids", "inputs/1/image"}) {
                const OpenTensor tensor = document->open_tensor(tensor_name);
                tensor.fill(tensor.map.select(0, 1), 300);
            }
            Progress progress;
            document->save(progress);
            QCOMPARE(contents_of(folder_ / name),
                     QString(request_contents).replace("993 -1", "993 300").replace(" 1 2\n", " 1 300\n"));
            QCOMPARE(folder_.read(name).substr(0, 60), before.substr(0, 60));
            QVERIFY(folder_.read(name).ends_with(before.substr(before.find("temperature"))));
        }
    }

    void saves_the_structure() {
        using Kind = StructureEdit::Kind;
        const auto values = std::make_shared<MemorySource>(Tensor::from_data_and_shape<std::uint8_t>({7}, {1}));
        const Changes changes{.structure = {{Kind::Rename, "inputs/1/words", "parameters/new/words"},
                                            {Kind::Remove, "inputs/1/more"},
                                            {Kind::Remove, "inputs/1/ids"},
                                            {Kind::Replace, "inputs/1/image", "", values},
                                            {Kind::Add, "inputs/2", "", values}}};
        for (const std::string name : {"request.json", "request.pb"}) {
            const auto path = copy_of(name);
            const auto container = open_container(path);
            for (const StructureEdit& edit : changes.structure) QCOMPARE(container->obstacle(edit), "");
            QVERIFY(container->obstacle({Kind::Add, "inputs/x"}).ends_with("the next one is 2"));
            QVERIFY(!container
                         ->obstacle({Kind::Replace, "inputs/0", "",
                                     std::make_shared<MemorySource>(Tensor::zeros({}, DType::Float16))})
                         .empty());
            Progress progress;
            const auto save = begin_save(path, path, name, progress);
            container->save(changes, *save, progress);
            save->commit();
            QCOMPARE(contents_of(path),
                     "inputs/0 float32 (2, 2) 1.5 nan -0.0 4.0\ninputs/1/image uint8 (1,) 7\ninputs/2 uint8 (1,) 7\n"
                     "parameters/new/words str (2,) 'é' '\"'\nparameters/temperature float64 () 0.25\n");
        }
    }
};

QTEST_APPLESS_MAIN(VertexTest)
#include "vertex_test.moc"
