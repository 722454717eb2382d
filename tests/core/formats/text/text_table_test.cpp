#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/formats/text_table/pasted_table.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// "int64 (1, 2): 3 4"
std::string spelled(const ConstTensorView& values) {
    std::string text = values.dtype().short_name() + " " + values.shape().to_string() + ":";
    for (std::int64_t i = 0; i < values.size(); ++i) text += " " + values.at(values.shape().unravel(i)).to_string();
    return text;
}

std::string spelled(const SourcePtr& source) {
    return source ? spelled(source->read_all().view()) : "none";
}

std::string attribute_named(const Container& container, const std::string& name) {
    for (const Attribute& attribute : container.attributes("")) {
        if (attribute.name == name) return attribute.value;
    }
    return "none";
}

}  // namespace

class TextTableTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Container> open(std::string_view text, std::string_view name = "a.csv") const {
        return open_container(folder_.write(name, text));
    }

    QString values_of(std::string_view text) const {
        return QString::fromStdString(spelled(stored_source(*open(text), "")));
    }

    bool refuses(std::string_view text, std::string_view words) const {
        return fails_with(ErrorKind::BadFile, words, [&] { open(text); });
    }

    std::string exported(Tensor values, std::string_view name = "out.csv") const {
        Progress progress;
        export_tensor(MemorySource(std::move(values)), folder_ / name, progress);
        return folder_.read(name);
    }

    std::string converted(std::string_view text, std::string_view view) const {
        Progress progress;
        const auto document = Document::open(folder_.write("in.csv", text), std::make_shared<ChunkCache>(1 << 20));
        export_document(*document, {.target = folder_ / "out.csv", .view = ViewExpression::parse(view)}, progress);
        return folder_.read("out.csv");
    }

    ScratchFolder folder_;

private slots:
    void one_matrix_however_it_is_saved() {
        for (const char* text : {
                 "1.5,2\n3,-4\n",
                 "\ufeffa,b\r\n1.5,2\r\n\r\n3,-4\r\n",
                 "Messung 7\n\na;b\n1,5;2\n3;-4\n",
                 "# a b\n1.5e0   2\n  3\t-4",
                 "a\tb\r1,5\t2\r3\t\u22124\r",
                 "sep=|\na|b|\n1.5|2|\n3|-4\n",
                 "\"a\",\"b\"\n\"1.5\", \"2\"\n\"+3\",\"-4\"\n",
                 "Title,,\n,,\n,a,b\n,1.5,2\n,,\n,3,-4\n,Source: me,\n",
                 "Date,2024-01-01\nBy,Bob\n\nt,v\ns,\260C\n1.5,2\n3,-4\n",
                 "Report, March\na,b\n-,-\n1.5,2\na,b\n3,-4\n",
                 ",0,1\n0,1.5,2\n1,3,-4\n",
                 "\"a\",\"b\"\n\"1\",1.5,2\n\"2\",3,-4\n",
                 "Details,Values,\nland,2019,2020\nFR,1.5,2\nIT,3,-4\n",
                 "| a | b |\n|---|---|\n| 1.5 | 2 |\n| 3 | -4 |\n",
                 "1,5 2 # first\n#7 8\n3 -0,4D+1\n\x1a",
                 "１．５,2\n3,-4",
             }) {
            QVERIFY2(values_of(text) == "f64 (2, 2): 1.5 2.0 3.0 -4.0", text);
        }
    }

    void integers_stay_exact() {
        QCOMPARE(values_of("9007199254740993,-1\n"), "i64 (1, 2): 9007199254740993 -1");
        QCOMPARE(values_of("18446744073709551615\n1\n"), "u64 (2, 1): 18446744073709551615 1");
        QVERIFY(open("0.5\n9007199254740993\n")->open("").warning.starts_with("line 2 has '9007199254740993'"));
    }

    void missing_cells_are_nan() {
        QCOMPARE(values_of("1,,NA\n#N/A,null,-\n"), "f64 (2, 3): 1.0 nan nan nan nan nan");
        QCOMPARE(values_of(",2\n3,4\n"), "f64 (2, 2): nan 2.0 3.0 4.0");
        QCOMPARE(values_of("a,b\n"), "f64 (0, 2):");
    }

    void thousands_are_read_only_where_they_are_certain() {
        QCOMPARE(values_of("\"1,234\",2.5\n"), "f64 (1, 2): 1234.0 2.5");
        QCOMPARE(values_of("1.234;2,5\n"), "f64 (1, 2): 1234.0 2.5");
        QCOMPARE(values_of("1,234\t1,234,567\t1\u00a0000\n"), "i64 (1, 3): 1234 1234567 1000");
        QCOMPARE(values_of("1.234,5\n"), "f64 (1, 2): 1.234 5.0");
        QCOMPARE(values_of("value\n1,5\n2\n"), "f64 (2, 1): 1.5 2.0");
        QVERIFY(refuses("a\tb\n1,234\t2\n", "line 2 has '1,234', and no other cell shows"));
        QVERIFY(refuses("1,5;2\n2.5;3\n", "line 2 has '2.5', but line 1 has '1,5'"));
        QVERIFY(refuses("value\n1,5\n2,5\n", "line 2 holds '1,5', which may be two cells"));
    }

    void no_row_is_lost_silently() {
        QVERIFY(refuses("1,2\n3\n", "a.csv: line 2 has 1 cell, but line 1 has 2"));
        QVERIFY(refuses("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 cells, but line 2 has 3"));
        QVERIFY(refuses("a,b,c\n1,2\n3,4\n", "line 1 has 3 cells"));
        QVERIFY(refuses("n,v\n\"a\nb\",1\nc,2,3\nd,4\n", "line 4 has 3 cells"));
        QVERIFY(refuses("1,2\n3,x\n5,6\n", "line 2 has 'x' in column 2"));
        QVERIFY(refuses("x,y\nabout 1,2\n3,4\n5,6\n", "line 2 has 'about 1' in column 'x'"));
        QVERIFY(refuses("about 1,2\n3,4\n5,6\n", "line 1 has 'about 1'"));
        QVERIFY(refuses("n,v\na,oops\nb,1\nc,2\n", "line 2 has 'oops'"));
        QVERIFY(refuses("1,2\npart two\n3,4\n", "line 2 has 1 cell"));
        QVERIFY(refuses("1;2\n3,4\n", "line 1 holds '1;2'"));
        QVERIFY(refuses("1,2\n3,4\n5,\"6\n", "line 3 opens a quote"));
        QVERIFY(refuses("a,b\n\"c,d\n", "line 2 opens a quote"));
        QCOMPARE(values_of("c,v\n#f00,1\nred,2\n# note\n"), "i64 (2, 1): 1 2");
    }

    void percentages_are_fractions() {
        for (const char* text :
             {"10%\n-0.7%\n", "rate\n10 %\n-0.7 %\n", "rate\n10,0%\n-0,7%\n", "a;10%\nb;-0,7\240%\n"})
            QVERIFY2(values_of(text) == "f64 (2, 1): 0.1 -0.007", text);
        QCOMPARE(values_of("10%,20%\n30%,4\n"), "f64 (2, 2): 0.1 0.2 0.3 4.0");
        QVERIFY(open("10%\n")->open("").warning.starts_with("percentages are read as fractions"));
        QVERIFY(refuses("10,5%\n20,5%\n", "line 1 holds '10,5%', which may be two cells"));
        for (const char* text : {"5%,95%\n1,2\n3,4\n", "n,5%,95%\na,1,2\nb,3,4\n"})
            QVERIFY2(values_of(text) == "i64 (2, 2): 1 2 3 4", text);
        QCOMPARE(values_of("q,v\nmin,1\n25%,2\n50%,3\n75%,4\nmax,5\n"), "i64 (5, 1): 1 2 3 4 5");
    }

    void prices_and_times_are_no_header() {
        QCOMPARE(stored_source(*open("$1.50\n$2\n"), "")->shape(), Shape{2});
        QCOMPARE(stored_source(*open("a,12:30\nb,13:30\n"), "")->shape(), Shape{2});
        QCOMPARE(stored_source(*open("x1,at\nx2,13:30\n"), "")->shape(), Shape{1});
    }

    void a_doubtful_line_is_named() {
        const auto warning_of = [this](std::string_view text) { return open(text)->open("").warning; };
        QCOMPARE(values_of("n,v\na,1\nb,2\nTotal,3\n"), "i64 (3, 1): 1 2 3");
        QVERIFY(warning_of("n,v\na,1\nb,2\nTotal,3\n").starts_with("line 4 starts with 'Total'"));
        QVERIFY(refuses("n,v\n1,1\n2,2\nTotal,3\n", "line 4 has 'Total'"));
        QVERIFY(warning_of("1 2\n3 4\nTotal 4 6\n").starts_with("line 3 is taken for a footer"));
        QVERIFY(warning_of("name\nAda\nBob\n007\n").starts_with("the lines above line 4 are taken for titles"));
        QVERIFY(warning_of("cat\ndog\n").starts_with("line 1 is taken for the header"));
        QCOMPARE(warning_of("Title\nv\n1\n2\n\nMade in 2024\n"), "");
    }

    void headers_and_a_first_column_label_the_axes() {
        const auto table = open("Prices\n# in €\nday,a,b\n2024-01-01,1,2\n2024-01-02 12:30,3,4\n\nThe end\n");
        const std::vector<AxisInfo> axes = table->axes("");
        QCOMPARE(axes.at(0).name, "day");
        QVERIFY(spelled(axes[0].coordinates).ends_with(": 2024-01-01T00:00:00 2024-01-02T12:30:00"));
        QVERIFY(spelled(axes.at(1).coordinates).ends_with(": 'a' 'b'"));
        QCOMPARE(attribute_named(*table, "title"), "Prices");
        QCOMPARE(attribute_named(*table, "comments"), "in €");
        QCOMPARE(attribute_named(*table, "footer"), "The end");
    }

    void reads_what_numpy_and_python_write() {
        const auto saved = open_container(fixture_path("text/savetxt.txt"));
        QCOMPARE(spelled(stored_source(*saved, "")), "f64 (2, 2): 1.5 nan -inf 1e-300");
        QVERIFY(spelled(saved->axes("").at(1).coordinates).ends_with("'time' 'value'"));
        QVERIFY(spelled(stored_source(*open_container(fixture_path("text/complex.txt")), ""))
                    .ends_with("1.0+2.0j -0.5-4.0j"));
        const Tensor records = stored_source(*open_container(fixture_path("text/records.csv")), "")->read_all();
        QCOMPARE(records.dtype().name(),
                 "[('Tag', 'datetime64[D]'), ('Ort', 'str'), ('Größe', 'float64'), ('ok', 'bool')]");
        QCOMPARE(records.view().at({0}).field("Ort").text(), "Köln; \"Nord\"\nTor 2");
        QCOMPARE(records.view().at({0}).field("Größe").to<double>(), 1234.5);
        QCOMPARE(records.view().at({1}).field("Ort").text(), "€ 😀");
        QCOMPARE(records.view().at({1}).field("Tag").to_string(), "NaT");
    }

    void many_chunks_conform_in_each_encoding() {
        const Tensor values = noise_tensor({9000, 5}, DType::Int64);
        std::string text = exported(values.to({}));
        text.insert(text.find('\n', 200'000) + 1, "\n# 😀\r\n");
        check_source_conformance(*stored_source(*open(text, "no extension"), ""), values.view());
        const QString wide = QChar(0xfeff) + QString::fromStdString(text);
        const std::string_view units(reinterpret_cast<const char*>(wide.utf16()),
                                     static_cast<std::size_t>(wide.size()) * 2);
        QVERIFY(stored_source(*open(units), "")->read_all().view().compare(values.view()));
        const auto labels = open("n,v\nb\xe9,1\n\"c,\",2\n")->axes("").at(0).coordinates;
        check_source_conformance(*labels,
                                 Tensor::from_data_and_shape(std::vector<std::string>{"bé", "c,"}, {2}).view());
    }

    void a_file_that_changes_gives_an_error_and_no_wrong_values() {
        const SourcePtr values = stored_source(*open("1,2\n3,4\n"), "");
        folder_.write("a.csv", "1,2\n3;4\n");
        QVERIFY(fails_with(ErrorKind::BadFile, "line 2 is no longer", [&] { values->read_all(); }));
    }

    void what_is_no_table_is_called_by_its_name() {
        QVERIFY(refuses("<html><title>502 Bad</title>\n1,2\n", "HTML page that says '502 Bad'"));
        QVERIFY(refuses("<?xml version='1.0'?><Error><Code>AccessDenied</Code></Error>",
                        "XML error page that says 'AccessDenied'"));
        QVERIFY(refuses("{\"error\": \"No such file\"}", "JSON error message that says 'No such file'"));
        QVERIFY(refuses("[1, 2]", "this is JSON, but"));
        QVERIFY(refuses("404: Not Found", "error message"));
        QVERIFY(refuses("version https://git-lfs.github.com/spec/v1\nsize 9\n", "Git LFS"));
        QVERIFY(refuses(std::string("CDF\1\0\0\0\0", 8), "classic netCDF"));
        QVERIFY(refuses("MATLAB 5.0 MAT-file" + std::string(105, ' ') + std::string("\0\1IM", 4),
                        "older than version 7.3"));
        QVERIFY(refuses(bytes_of(std::vector{0, 1, 1, 0, 2}) + std::string("x\0", 2) + bytes_of(std::vector{1.0}),
                        "version 4"));
        QVERIFY(fails_with(ErrorKind::BadFile, "unfinished download", [&] { open("1,2\n3,4\n", "a.csv.crdownload"); }));
        const std::string array = npy_bytes("{'descr': '|u1', 'fortran_order': False, 'shape': (2,)}", "ab");
        QVERIFY(fails_with(ErrorKind::BadFile, "unfinished download",
                           [&] { open(array.substr(0, array.size() - 1), "a.part"); }));
        QCOMPARE(spelled(stored_source(*open(array, "a.part"), "")), "u8 (2,): 97 98");
        QVERIFY(fails_with(ErrorKind::BadFile, "plain text",
                           [&] { open("Dear all,\nsee you at 5, then\nBob\n", "a.txt"); }));
        QCOMPARE(values_of("PAR1,PAR2\n1,2\n"), "i64 (1, 2): 1 2");
    }

    void an_export_is_lossless() {
        Tensor noise = noise_tensor({40, 50}, DType::Float64);
        exported(noise.to({}), "out.tsv");
        QVERIFY(stored_source(*open_container(folder_ / "out.tsv"), "")->read_all().view().compare(noise.view()));
        QCOMPARE(exported(Tensor::from_data_and_shape(std::vector{0.1F, -0.0F, 2.0F, 1e20F}, {2, 1, 2})),
                 "0.1,-0.0\n2.0,1e+20\n");
        QCOMPARE(exported(Tensor::from_data_and_shape(std::vector{BFloat16(0.1)}, {})), "0.100097656\n");
        QCOMPARE(exported(Tensor::zeros({1}, DType::parse("[('p', [('x', 'int8')]), ('v', 'uint8', (2,))]"))),
                 "p.x,v[0],v[1]\n0,0,0\n");
    }

    void an_export_keeps_labels_through_a_view() {
        const std::string text = "id,a,b\nr1,1,2\nr2,3,4\nr3,5,6\n";
        QCOMPARE(converted(text, "x"), text);
        QCOMPARE(converted(text, "x[::-2].T"), ",r3,r1\na,5,1\nb,6,2\n");
        QCOMPARE(converted(text, "x.reshape(2, 3)"), "1,2,3\n4,5,6\n");
    }

    void text_that_a_spreadsheet_would_run_is_exported_as_text() {
        const std::vector<std::string> cells{"=h", "b", "=1+1", "@a,\"b\"", " -2", "'+x", "", "#c"};
        const std::string text = exported(Tensor::from_data_and_shape(cells, {4, 2}));
        QCOMPARE(text, "'=h,b\n'=1+1,\"'@a,\"\"b\"\"\"\n' -2,''+x\n\"\",\"#c\"\n");
        const Tensor back = stored_source(*open(text), "")->read_all();
        for (int i = 2; i < 8; ++i) QCOMPARE(back.view().at({i / 2 - 1}).field(cells[i % 2]).text(), cells[i]);
    }

    void pasted_cells_take_the_dtype_exactly() {
        const auto pasted = [](std::string_view text, DType dtype) {
            return spelled(parse_pasted_table(text, dtype).view());
        };
        QCOMPARE(pasted("1,5\t\r\n-2\t1.000,25\r\n", DType::Float32), "f32 (2, 2): 1.5 nan -2.0 1000.25");
        QCOMPARE(pasted("1,5\n\n2\n", DType::Float16), "f16 (3, 1): 1.5 nan 2.0");
        QCOMPARE(pasted("1,5\n2,6", DType::Int8), "i8 (2, 2): 1 5 2 6");
        QCOMPARE(pasted("1 200\n3 400", DType::Int16), "i16 (2, 2): 1 200 3 400");
        QCOMPARE(pasted("9223372036854775807", DType::Int64), "i64 (1, 1): 9223372036854775807");
        QCOMPARE(pasted("TRUE\tfalse", DType::Bool), "bool (1, 2): True False");
        QVERIFY(pasted("# a, b\t\"c\nd\"", DType::String).ends_with("(1, 2): '# a, b' 'c\\nd'"));
        const auto refused = [&](std::string_view text, DType dtype, std::string_view words) {
            return fails_with(ErrorKind::InvalidArgument, words, [&] { pasted(text, dtype); });
        };
        QVERIFY(refused("1\t2\n3\t300", DType::UInt8, "line 2 cannot be pasted, in cell 2"));
        QVERIFY(refused("1\t\n", DType::Int32, "empty cell"));
        QVERIFY(refused("1\t2\n3", DType::Int32, "line 2 has 1 cell"));
        QVERIFY(refused("1,234\t2", DType::Float32, "decimals or thousands"));
    }
};

QTEST_APPLESS_MAIN(TextTableTest)
#include "text_table_test.moc"
