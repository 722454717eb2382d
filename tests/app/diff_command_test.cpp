#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include <cmath>

#include "tests/app/program_run.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

Tensor matrix(const std::vector<float>& values, const Shape& shape = {2, 3}) {
    return Tensor::from_data_and_shape(values, shape);
}

void write_tuned(hid_t file) {
    const Id group = create_group(file, "model");
    write_dataset(group, "same", matrix({1, NAN, 3, 4, 5, 6}).view());
    write_dataset(group, "moved", matrix({1, 2, 3, 4, 5.5, 6}).view());
    write_dataset(group, "turned", matrix({1, 4, 2, 5, 3, 6}, {3, 2}).view());
    write_dataset(group, "gone", matrix({1}, {}).view());
}

}  // namespace

class DiffCommandTest : public QObject {
    Q_OBJECT

    Answer diff(const QStringList& arguments) const {
        return run_program(QStringList{"diff"} + arguments, folder_.path());
    }

    bool refuses(const QStringList& arguments, const QString& words) const { return diff(arguments).is_refusal(words); }

    template <class T>
    void write_npy(const char* name, const std::string& descr, const std::vector<T>& values) const {
        const std::string shape = values.size() == 6 ? "(2, 3)" : "(" + std::to_string(values.size()) + ",)";
        folder_.write(name, npy_bytes("{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + "}",
                                      bytes_of(values)));
    }

    const ScratchFolder folder_;
    const Sample sample_{write_tuned};
    const QString tuned_ = QString::fromStdString(sample_.path());

private slots:
    void initTestCase() {
        const std::string counting = bytes_of<float>({1, 2, 3, 4, 5, 6});
        folder_.write("base", safetensors_bytes("{'same':{'dtype':'F64','shape':[2,3],'data_offsets':[0,48]},"
                                                "'moved':{'dtype':'F32','shape':[2,3],'data_offsets':[48,72]},"
                                                "'turned':{'dtype':'F32','shape':[2,3],'data_offsets':[72,96]},"
                                                "'new\\u001b':{'dtype':'U8','shape':[],'data_offsets':[96,97]}}",
                                                bytes_of<double>({1, NAN, 3, 4, 5, 6}) + counting + counting + "\1"));
        folder_.write("dump", counting);
        write_npy<float>("counting", "<f4", {1, 2, 3, 4, 5, 6});
    }

    void only_what_differs_is_printed_worst_first() {
        const Answer answer = diff({tuned_ + "::model", "base"});
        QCOMPARE(answer.output,
                 "NAME                   RESULT         DTYPE    MISMATCHES  WORST   MAX ABS  MAX REL    RMS     COSINE"
                 "     ULPS  NAN\n"
                 "model/turned = turned  shapes differ  float32  (3, 2) and (2, 3); --view-b 'x.T' lines them up\n"
                 "model/moved = moved    differs        float32         1/6  [1, 1]      0.5      0.1  0.204  0.9990576"
                 "  1048576    0\n"
                 "model/gone             only in A      float32\n"
                 "new\\x1b                only in B      uint8\n"
                 "1 with other shapes, 1 differs, 1 only in A, 1 only in B, 1 equal in other dtypes\n");
        QCOMPARE(answer.status, 1);
        const Answer same = diff({"base", "base"});
        QVERIFY(same.status == 0 && same.output.isEmpty() && same.errors.isEmpty());
        QVERIFY(diff({"base", "base", "--all"}).output.endsWith("\n4 equal\n"));
        const Answer retyped = diff({tuned_ + "::model/same", "base::same"});
        QVERIFY(retyped.status == 0 && retyped.output.isEmpty() && retyped.errors.contains("dtypes differ in 1 pair"));
    }

    void json_has_every_pair() {
        const Answer answer = diff({tuned_, "base", "--prefix", "model/=", "--json"});
        QCOMPARE(answer["equal"], false);
        QCOMPARE(answer["only_in_a"], QJsonArray{"model/gone"});
        QCOMPARE(answer["only_in_b"], QJsonArray{"new\x1b"});
        const QJsonArray tensors = answer["tensors"].toArray();
        QCOMPARE(tensors.size(), 3);
        QVERIFY(tensors[0]["mismatches"].isNull() && tensors[0]["suggested_view_b"] == "x.T");
        QVERIFY(tensors[1]["mismatches"] == 1 && tensors[1]["max_abs"] == 0.5 && tensors[1]["b"]["name"] == "moved");
        QCOMPARE(tensors[1]["max_abs_index"], (QJsonArray{1, 1}));
        QVERIFY(tensors[2]["equal"] == true && tensors[2]["max_abs"] == 0 && tensors[2]["max_abs_index"].isNull());
    }

    void a_prefix_is_offered_and_tensors_pair_by_hand() {
        const Answer plain = diff({tuned_, "base", "--json"});
        QVERIFY(plain["tensors"].toArray().isEmpty());
        QVERIFY2(plain.errors.contains("--prefix auto would read 'model/' in A as '' in B, and make 3 more pairs"),
                 qPrintable(plain.errors));
        const Answer paired = diff({tuned_, "base", "--prefix", "auto", "--pair", "model/gone=new\x1b", "--json"});
        QCOMPARE(paired["tensors"].toArray().size(), 4);
        QVERIFY(refuses({tuned_, "base", "--pair", "model/gone=old"}, "base: there is no tensor 'old'"));
    }

    void names_views_and_tolerances_choose_what_counts() {
        QCOMPARE(diff({tuned_ + "::model/turned", "base::turned", "--view-b", "x.T"}).status, 0);
        QCOMPARE(diff({tuned_ + "::model/moved", "counting", "-v", "x[0]"}).status, 0);
        QCOMPARE(diff({tuned_ + "::model/moved", "counting", "--atol", "0.5"}).status, 0);
        QCOMPARE(diff({tuned_ + "::model/moved", "counting", "--rtol", "0.095"}).status, 1);
        QCOMPARE(diff({"counting", tuned_ + "::model/moved", "--rtol", "0.095"}).status, 0);
        QCOMPARE(diff({"counting", "base", "-t", "moved"}).status, 0);
        QCOMPARE(diff({"base::moved", "base"}).status, 0);
        QCOMPARE(diff({tuned_, "base", "-t", "moved", "--json"})["only_in_b"], QJsonArray{"moved"});
    }

    void nothing_is_too_small_to_differ() {
        write_npy<double>("small", "<f8", {1e-20});
        write_npy<double>("twice", "<f8", {2e-20});
        write_npy<std::int64_t>("even", "<i8", {1LL << 53});
        write_npy<std::int64_t>("odd", "<i8", {(1LL << 53) + 1});
        QCOMPARE(diff({"small", "twice", "--rtol", "1e-6"}).status, 1);
        QCOMPARE(diff({"even", "odd"}).status, 1);
    }

    void a_dump_takes_the_shape_of_its_reference() {
        QCOMPARE(diff({"dump", "counting", "--dtype", "float32"}).status, 0);
        QCOMPARE(diff({"base::moved", "dump", "--dtype", "float32"}).status, 0);
        QCOMPARE(diff({"dump", "dump", "--dtype", "float32"}).status, 0);
        QCOMPARE(diff({"dump", tuned_ + "::model/turned", "--dtype", "float32", "--order", "F"}).status, 0);
        QVERIFY(diff({"dump", "counting", "--dtype", "float16"}).output.contains("(12,) and (2, 3)"));
    }

    void an_unreadable_pair_is_never_equal_and_stops_no_other() {
        const Sample damaged([](hid_t file) {
            write_with_damaged_chunk(file, Tensor::zeros({8, 8}, DType::Float32).view());
            write_dataset(file, "whole", matrix({1}, {}).view());
        });
        const QString path = QString::fromStdString(damaged.path());
        const Answer answer = diff({path, path, "--json"});
        const QJsonArray tensors = answer["tensors"].toArray();
        QVERIFY(answer.status == 2 && answer["equal"] == false && answer.errors.contains("16 values left out"));
        QVERIFY(tensors[0]["result"] == "unreadable" && tensors[0]["equal"] == false && tensors[1]["equal"] == true);
    }

    void mistakes_are_named() {
        QVERIFY(refuses({"base"}, "B is required"));
        QVERIFY(refuses({"base", "missing"}, "missing: "));
        QVERIFY(refuses({"base", "base", "-t", "move"}, "did you mean 'moved'"));
        QVERIFY(refuses({"counting", "base::move"}, "did you mean 'moved'"));
        QVERIFY(refuses({"base", "base", "--view-b", "x["}, "--view-b: "));
        QVERIFY(refuses({"base", "base", "--prefix", "module."}, "IN_A=IN_B"));
        for (const char* tolerance : {"-1", "nan", "inf", "1,5", ""})
            QVERIFY(refuses({"base", "base", "--rtol", tolerance}, "--rtol"));
    }
};

QTEST_APPLESS_MAIN(DiffCommandTest)
#include "diff_command_test.moc"
