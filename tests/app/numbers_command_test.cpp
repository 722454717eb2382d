#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include <cmath>

#include "tests/app/program_run.h"
#include "tests/core/formats/hdf5/samples.h"

using namespace loupe;
using namespace loupe::test;

namespace {

Answer run(const QString& subcommand, const Sample& sample, const QStringList& more = {}) {
    return run_program(QStringList{subcommand, QString::fromStdString(sample.path())} + more);
}

void write_model(hid_t file) {
    const Id group = create_group(file, "fc");
    write_dataset(group, "bias", Tensor::from_data_and_shape<std::int64_t>({INT64_MAX, 0}, {2}).view());
    write_dataset(group, "weight", Tensor::from_data_and_shape<float>({1, NAN, 3, -INFINITY, 0, 4}, {2, 3}).view());
    write_dataset(file, "lost", Tensor::from_data_and_shape<float>({NAN}, {1}).view());
}

}  // namespace

class NumbersCommandTest : public QObject {
    Q_OBJECT

    const Sample model_{write_model};

private slots:
    void stats_gives_a_table_of_several_tensors_and_a_report_of_one() {
        QCOMPARE(run("stats", model_).output,
                 "NAME       DTYPE    SHAPE   MIN                  MAX       MEAN        STD  ZEROS  NAN  INF\n"
                 "fc/bias    int64    (2,)      0  9223372036854775807  4.612e+18  4.612e+18      1    0    0\n"
                 "fc/weight  float32  (2, 3)    0                    4          2      1.581      1    1    1\n"
                 "lost       float32  (1,)      -                    -          -          -      0    1    0\n"
                 "3 tensors, 2 with NaN, 1 with Inf\n");
        QCOMPARE(run("stats", model_, {"-t", "fc/weight", "-v", "x.T"}).output,
                 "fc/weight: float32 (3, 2)\n"
                 "count  6\n"
                 "min    0.0 at [1, 1]\n"
                 "max    4.0 at [2, 1]\n"
                 "mean   2\n"
                 "std    1.581139\n"
                 "norm   5.09902\n"
                 "zeros  1\n"
                 "nan    1, the first at [1, 0]\n"
                 "inf    1, the first at [0, 1]\n");
        const QString drawn = run("stats", model_, {"-t", "fc/weight", "--histogram"}).output;
        QVERIFY(drawn.contains("50%    2\n") && drawn.contains(" 3.8      1  █"));
        QVERIFY(run("stats", model_, {"-t", "fc", "--histogram"})
                    .output.endsWith("█\n2 tensors, 1 with NaN, 1 with Inf\n"));
    }

    void stats_gives_json() {
        const Answer all = run("stats", model_, {"--json", "--histogram"});
        QVERIFY(all.status == 0 && all.output.contains(R"("max": 9223372036854775807,)"));
        const QJsonValue weight = all["tensors"][1];
        QVERIFY(weight["count"] == 6 && weight["mean"] == 2 && weight["std"] == std::sqrt(2.5));
        QVERIFY(weight["first_inf"] == (QJsonArray{1, 0}) && weight["percentiles"][3]["value"] == 2);
        QVERIFY(weight["histogram"]["high"] == 4 && weight["histogram"]["counts"][16] == 1);
        for (const char* key : {"min", "max", "mean", "std", "histogram"}) QVERIFY(all["tensors"][2][key].isNull());
    }

    void find_lists_matches_across_tensors() {
        const Answer text = run("find", model_, {"--where", "x >= 3", "--limit", "2"});
        QCOMPARE(text.output,
                 "fc/bias[0] = 9223372036854775807\nfc/weight[0, 2] = 3.0\n3 matches, 2 listed; --limit lists more\n");
        QCOMPARE(text.status, 0);
        const Answer json = run("find", model_, {"--where", "isnan(x)", "-v", "x.T", "--json"});
        QVERIFY(json["count"] == 2 && json["matches"][0]["index"] == (QJsonArray{1, 0}));
        QVERIFY(json["matches"][1]["name"] == "lost" && json["matches"][1]["value"] == "NaN");
        const Answer none = run("find", model_, {"--where", "2", "--json"});
        QVERIFY(none.status == 1 && none["count"] == 0 && none["matches"] == QJsonArray());
    }

    void mistakes_exit_with_2() {
        const Answer condition = run("find", model_, {"--where", "x > six"});
        QVERIFY(condition.status == 2 && condition.errors.endsWith("  x > six\n      ^^^\n"));
        QVERIFY(run("find", model_).errors.contains("--where is required"));
        QVERIFY(run("find", model_, {"--where", "nan", "--limit", "-1"}).errors.contains("--limit"));
        QVERIFY(run("stats", model_, {"-t", "fc/wieght"}).errors.contains("did you mean 'fc/weight'"));
        const Answer view = run("stats", model_, {"-v", "x[1]", "--json"});
        QVERIFY(view.status == 2 && view.errors.contains("a.h5: lost: index 1 is out of bounds"));
        QVERIFY(view["tensors"][1]["max"] == 4 && view["tensors"][2]["error"].isString());
    }

    void what_holds_no_numbers_is_only_noted() {
        const Sample sample([](hid_t file) {
            write_model(file);
            create_dataset(file, "name", H5T_C_S1, {3});
            check(H5Lcreate_soft("/nowhere", file, "nothing", H5P_DEFAULT, H5P_DEFAULT));
        });
        const Answer all = run("stats", sample, {"--json"});
        QVERIFY(all.status == 0 && all["tensors"][3]["error"].isString() && all["tensors"][4]["error"].isString());
        QCOMPARE(run("find", sample, {"--where", "2"}).status, 1);
        QCOMPARE(run("stats", sample, {"-t", "name"}).status, 2);
    }

    void a_damaged_chunk_makes_the_result_incomplete() {
        const Sample sample([](hid_t file) {
            const Tensor values = Tensor::from_data_and_shape<std::uint8_t>({1, 1, 1, 1, 'd', 'a', 't', 'a'}, {8});
            write_dataset(file, "w", values.view(), chunked({4}, {H5Z_FILTER_FLETCHER32}));
        });
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().find("data")), "X");
        const Answer stats = run("stats", sample, {"--json"});
        QVERIFY(stats.status == 2 && stats["tensors"][0]["unreadable"] == 4 && stats["tensors"][0]["max"] == 1);
        QVERIFY(stats.errors.contains("a.h5: w: 4 values are left out: the chunk [4:8] cannot be read"));
        const Answer found = run("find", sample, {"--where", "> 1", "--json"});
        QVERIFY(found.status == 2 && found["errors"][0]["name"] == "w");
    }

    void enums_count_as_their_integers() {
        const Sample sample([](hid_t file) { write_every_type(file); });
        const Answer stats = run("stats", sample, {"-t", "enum", "--json"});
        QVERIFY(stats.status == 0 && stats["tensors"][0]["min"] == -1 && stats["tensors"][0]["max"] == 256);
        QVERIFY(run("find", sample, {"--where", "x == -1"}).output.contains("enum[0] = -1\n"));
        for (const char* subcommand : {"ls", "cat"}) {
            const Answer json = run(subcommand, sample, {"-t", "enum", "--json"});
            QVERIFY(json.output.contains(R"("dtype": "int16", "enum": {"BLUE": -1, "RED": 256})"));
        }
        QCOMPARE(run("cat", sample, {"-t", "enum", "--json"})["values"], (QJsonArray{-1, 256}));
        QCOMPARE(run("cat", sample, {"-t", "enum", "-v", "abs(x)", "--json"})["values"], (QJsonArray{1, 256}));
        QCOMPARE(run("cat", sample, {"-t", "enum", "-v", "x.sum(0)", "--json"})["values"], QJsonArray{255});
    }

    void unwritten_elements_are_mentioned() {
        const Sample sample([](hid_t file) {
            const float value = 3;
            write_values(create_dataset(file, "w", H5T_NATIVE_FLOAT, {2}, chunked({1})), ConstTensorView(&value, {1}),
                         {0});
        });
        QVERIFY(run("stats", sample).errors.contains("w: elements that were never written count as the fill value"));
        QCOMPARE(run("stats", sample, {"-v", "x[:1]"}).errors, "");
    }

    /// Asking about each of these 10^16 chunks would never end.
    void only_written_chunks_are_visited() {
        const Sample sample([](hid_t file) {
            const Id dataset =
                create_dataset(file, "w", H5T_NATIVE_FLOAT, {1'000'000'000, 1'000'000'000}, chunked({10, 10}));
            const float value = 3;
            for (std::int64_t i = 1; i <= 900; ++i)
                write_values(dataset, ConstTensorView(&value, {1, 1}), {i * 1'000'003, i * i * 1234});
            create_dataset(file, "x", H5T_NATIVE_FLOAT, {1'000'000'000, 1'000'000'000});
        });
        const Answer found = run("find", sample, {"-v", "x.T[::-1]", "--where", "3", "--json"});
        QVERIFY(found["count"] == 900 && found["matches"][0]["index"] == (QJsonArray{459'999, 900'002'700}));
    }
};

QTEST_GUILESS_MAIN(NumbersCommandTest)
#include "numbers_command_test.moc"
