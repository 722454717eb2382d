#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/formats/exporter.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "tests/core/formats/hdf5/saving.h"
#include "tests/support/containers.h"

using namespace loupe;
using namespace loupe::test;

class Hdf5ExportTest : public QObject {
    Q_OBJECT

private slots:
    void an_export_keeps_values_attributes_and_axes() {
        const Sample sample([](hid_t file) {
            write_every_type(file);
            write_with_scale(file);
            write_dataset(file, "g/bfloat16", random_bits({5}, DType::BFloat16).view());
            write_dataset(file, "g/float8", random_bits({5}, DType::Float8E4M3Fn, 0x77).view());
        });
        const auto document = Document::open(sample.path(), std::make_shared<ChunkCache>());
        Progress progress;
        const std::vector<std::string> notes = export_document(*document, {sample.path("b.h5")}, progress);
        QCOMPARE(notes.size(), 2U);
        QVERIFY(notes.back().ends_with("references are exported as text: the paths that they lead to"));
        const auto exported = open_container(sample.path("b.h5"));
        for (const auto& [name, text] : texts_of_every_type()) QCOMPARE(text_of(*exported->open(name).storage), text);
        QCOMPARE(second_axis_of(*exported, "w"), "x m 4 5 6");
        QCOMPARE(exported->open("g/bfloat16").storage->dtype(), DType::BFloat16);
        QCOMPARE(exported->open("g/float8").storage->dtype(), DType::Float32);
    }

    void an_export_renames_what_hdf5_cannot_name() {
        const Sample sample;
        Progress progress;
        const auto output = begin_export(sample.path(), false, progress);
        std::vector<std::string> notes;
        Export job{
            .output = *output, .progress = progress, .note = [&](const std::string& note) { notes.push_back(note); }};
        for (const std::string name : {"a", "a//b", "a/b", "."})
            job.tensors.push_back({name, text_source(name), DType::String});
        hdf5_format().exporter->write(job);
        output->commit();
        QCOMPARE(notes.size(), 3U);
        for (const auto& [name, text] :
             std::map<std::string, std::string>{{"a_", "'a'"}, {"a/b_", "'a//b'"}, {"a/b", "'a/b'"}, {"data", "'.'"}}) {
            QCOMPARE(text_of(*sample.open()->open(name).storage), text);
        }
    }
};

QTEST_APPLESS_MAIN(Hdf5ExportTest)
#include "hdf5_export_test.moc"
