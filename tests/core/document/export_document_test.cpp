#include <QTest>

#include <algorithm>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/edit/statement.h"
#include "core/source/chunk_cache.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

const std::string exported_model = safetensors_bytes(
    "{'__metadata__':{'by':'me'},'g/a':{'dtype':'U8','shape':[2,2],'data_offsets':[0,4]},"
    "'g/b':{'dtype':'BF16','shape':[1],'data_offsets':[4,6]},'z':{'dtype':'C64','shape':[0],'data_offsets':[6,6]},"
    "'odd':{'dtype':'Q7','shape':[0],'data_offsets':[6,6]}}",
    "\1\2\3\4\xc0\x3f");

std::string names_in(const std::filesystem::path& path) {
    std::string names;
    for (const auto& [name, entry] : entries_by_name(*open_container(path))) names += entry.is_group ? "" : name + " ";
    return names;
}

std::vector<int> values_in(const std::filesystem::path& path, const std::string& name) {
    return stored_source(*open_container(path), name)->read_all().view().to_vector<int>();
}

}  // namespace

class ExportDocumentTest : public QObject {
    Q_OBJECT

    std::shared_ptr<Document> open(std::string_view name) const {
        return Document::open(*folder_ / name, std::make_shared<ChunkCache>(1 << 20));
    }

    /// The notes, a line each.
    static QString run(const Document& document, const ExportRequest& request) {
        Progress progress;
        QString notes;
        for (const std::string& note : export_document(document, request, progress))
            notes += QString::fromStdString(note + "\n");
        return notes;
    }

    std::unique_ptr<ScratchFolder> folder_;

private slots:
    void init() {
        folder_ = std::make_unique<ScratchFolder>();
        folder_->write("m", exported_model);
    }

    void every_obstacle_is_named_before_anything_is_written() {
        ExportRequest request{.target = *folder_ / "a.json"};
        const ExportPreview preview = preview_export(*open("m"), request);
        QCOMPARE(preview.tensor_count, 2);
        QCOMPARE(preview.obstacles.size(), 2U);
        for (const char* words :
             {"2 tensors cannot be exported", "'z': a Vertex AI Tensor cannot hold complex64", "'odd': "})
            QVERIFY(fails_with(ErrorKind::NotImplemented, words, [&] { run(*open("m"), request); }));
        QCOMPARE(folder_->listing(), "m");

        request.skips_unsupported = true;
        const QString notes = run(*open("m"), request);
        QVERIFY(notes.contains("has no bfloat16, so the values of 1 tensor were widened to float32\n"));
        QVERIFY(notes.contains("lacks 1 attribute, such as 'by'\n"));
        QVERIFY(notes.contains("left out 2 tensors: "));
        QCOMPARE(names_in(request.target), "g/a g/b ");
    }

    void a_group_becomes_the_top_and_the_view_applies_to_each() {
        run(*open("m"), {*folder_ / "a.npz", "g", ViewExpression::parse("x[-1:]")});
        QCOMPARE(names_in(*folder_ / "a.npz"), "a b ");
        QCOMPARE(values_in(*folder_ / "a.npz", "a"), (std::vector{3, 4}));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "'g/b': ", [&] {
            run(*open("m"), {*folder_ / "a.npz", "g", ViewExpression::parse("x[0, 0]")});
        }));
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "the group holds 2 tensors", [&] {
            run(*open("m"), {*folder_ / "a.npy", "g"});
        }));
    }

    void edits_and_attributes_come_along_even_over_the_file_that_is_read() {
        for (const std::string name : {"a.safetensors", "a.h5", "a.zarr", "a.npz"}) {
            const auto path = *folder_ / name;
            run(*open("m"), {.target = path, .skips_unsupported = true});
            const auto document = open(name);
            const OpenTensor tensor = document->open_tensor("g/a");
            tensor.fill(tensor.map.select(0, 0), 9);
            run(*document, {.target = path, .view = ViewExpression::parse("x.T")});
            QCOMPARE(values_in(path, "g/a"), (std::vector{9, 3, 9, 4}));
            QCOMPARE(std::ranges::count(open_container(path)->attributes(""), "me", &Attribute::value),
                     name == "a.npz" ? 0 : 1);
        }
    }

    void renames_come_along_and_arithmetic_that_does_not_fit_stops_it() {
        const auto document = open("m");
        document->apply(document->open_tensor("g/a"), Statement::parse("x[...] *= 100"));
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "uint8", [&] { run(*document, {*folder_ / "a.npz", "g"}); }));
        QCOMPARE(folder_->listing(), "m");
        document->undo();
        document->apply(Step{.kind = Step::Kind::Rename, .name = "g/a", .text = "g/c"});
        run(*document, {*folder_ / "a.npz", "g"});
        QCOMPARE(names_in(*folder_ / "a.npz"), "b c ");
    }

    void tells_of_elements_that_were_never_written() {
        std::filesystem::create_directory(*folder_ / "s");
        folder_->write("s/.zarray", R"({"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "order": "C",
                                        "fill_value": 7, "compressor": null, "filters": null})");
        folder_->write("s/0", "\1\2");
        QVERIFY(run(*open("s"), {.target = *folder_ / "a.npy"}).contains("never written"));
        QCOMPARE(values_in(*folder_ / "a.npy", ""), (std::vector{1, 2, 7, 7}));
        QCOMPARE(run(*open("s"), {.target = *folder_ / "a.npy", .view = ViewExpression::parse("x[:2].sum()")}), "");
    }

    void tells_of_axes_that_are_lost() {
        folder_->write("t.csv", "a,b\n1,2\n");
        QCOMPARE(run(*open("t.csv"), {.target = *folder_ / "a.npy"}),
                 "the names and coordinates of the axes are left out\n");
    }

    void lists_the_formats() {
        const std::vector<ExportFormat> all = export_formats();
        const auto zarr = std::ranges::find(all, std::vector<std::string>{"zarr"}, &ExportFormat::extensions);
        QVERIFY(zarr != all.end() && zarr->is_folder && zarr->holds_several);
    }
};

QTEST_APPLESS_MAIN(ExportDocumentTest)
#include "export_document_test.moc"
