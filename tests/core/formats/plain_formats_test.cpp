#include <fmt/core.h>

#include <QTest>

#include <random>

#include "core/formats/formats.h"
#include "core/formats/npy/python_literal.h"
#include "core/formats/text.h"
#include "core/io/file.h"
#include "core/source/chunk_cache.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

std::unique_ptr<Container> open_bytes(std::string_view bytes) {
    const ScratchFolder folder;
    return open_container(folder.write("a.bin", bytes));
}

std::vector<Entry> entries_of(const Container& container) {
    std::vector<Entry> entries;
    container.list("", [&](Entry entry) { entries.push_back(std::move(entry)); }, {});
    return entries;
}

std::vector<double> values_of(const Container& container, const std::string& name) {
    const StoredTensor stored = container.open(name);
    const Tensor storage = stored.storage->read(Region::all(stored.storage->shape()));
    return storage.view().with_layout(stored.layout).to_vector<double>();
}

bool is_refused(std::string_view bytes, std::string_view words) {
    return fails_with(ErrorKind::BadFile, words, [&] { open_bytes(bytes); });
}

std::string npy_of(std::string_view descr, std::string_view shape, std::string_view data) {
    return npy_bytes(fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", descr, shape), data);
}

std::string entry_of(std::string_view name, std::string_view dtype, std::string_view shape, int begin, int end) {
    return fmt::format("'{}':{{'dtype':'{}','shape':[{}],'data_offsets':[{},{}]}}", name, dtype, shape, begin, end);
}

}  // namespace

class PlainFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void names_what_a_foreign_file_is() {
        QVERIFY(is_refused("", "a.bin: the file is empty"));
        QVERIFY(is_refused("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"));
        QVERIFY(is_refused("\n<!DOCTYPE HTML>", "HTML page"));
        QVERIFY(is_refused("PK\3\4 and more", "zip archive"));
        QVERIFY(is_refused("\x1f\x8b\x08", "gzip"));
        QVERIFY(is_refused("Some words\n", "plain text"));
        QVERIFY(is_refused(std::string(99, '\0'), "zeros"));
        QVERIFY(is_refused(std::string(99, '\1'), "NumPy array, "));
    }

    void repairs_and_abbreviates_text() {
        QCOMPARE(abbreviated("aé数😀", 99), "aé数😀");
        QCOMPARE(abbreviated("\xc0\x80|\xed\xa0\x80|\xe6\x95", 99), "��|���|��");
        QCOMPARE(abbreviated("数数数", 4), "数数…");
    }

    void reads_every_npy_dtype_in_both_byte_orders() {
        const std::vector<std::pair<std::string, DType>> codes{
            {"b1", DType::Bool},        {"i1", DType::Int8},       {"i2", DType::Int16},       {"i4", DType::Int32},
            {"i8", DType::Int64},       {"u1", DType::UInt8},      {"u2", DType::UInt16},      {"u4", DType::UInt32},
            {"u8", DType::UInt64},      {"f1", DType::Float8E5M2}, {"f2", DType::Float16},     {"f4", DType::Float32},
            {"f8", DType::Float64},     {"c8", DType::Complex64},  {"c16", DType::Complex128}, {"?", DType::Bool},
            {"float32", DType::Float32}};
        for (const auto& [code, dtype] : codes) {
            const Tensor values = noise_tensor({3, 5}, dtype);
            for (const std::string order : {"<", ">", "=", "|", ""}) {
                const bool swapped = order == (std::endian::native == std::endian::little ? ">" : "<");
                const auto file =
                    open_bytes(npy_of("'" + order + code + "'", "(3, 5)", bytes_of(values.view(), swapped)));
                check_source_conformance(*file->open("").storage, values.view());
            }
        }
    }

    void reads_every_npy_version_and_spelling() {
        for (const int version : {1, 2, 3}) {
            const auto file = open_bytes(
                npy_bytes(" {u'shape' :(2L,\n 3L,), \"fortran_order\":True,'de' '\\x73cr':'|\\165\\u0031' , } # note\n",
                          "\1\2\3\4\5\6", version));
            QCOMPARE(entries_of(*file).at(0).shape, (Shape{2, 3}));
            QCOMPARE(file->open("").storage->shape(), (Shape{3, 2}));
            QCOMPARE(values_of(*file, ""), (std::vector<double>{1, 3, 5, 2, 4, 6}));
        }
        QCOMPARE(values_of(*open_bytes(npy_of("'u1'", "()", "\7")), ""), std::vector<double>{7});
        QVERIFY(values_of(*open_bytes(npy_of("'<f8'", "(4, 0)", "")), "").empty());
        QCOMPARE(PythonLiteral::parse("r'a\\n' \"\\\"\\xe9\\q\"").text, "a\\n\"é\\q");
    }

    void refuses_damaged_npy_headers() {
        QVERIFY(is_refused(npy_of("'u1'", "(5)", "12345"), "not a tuple"));
        QVERIFY(is_refused(npy_of("'u1'", "(-1,)", ""), "sizes"));
        QVERIFY(is_refused(npy_of("'u1'", "(99999999999999999999,)", ""), "smaller number"));
        QVERIFY(is_refused(npy_of("'u1'", "(4294967296, 4294967296)", ""), "header cannot be read"));
        QVERIFY(is_refused(npy_of("'f8'", "(4611686018427387904,)", ""), "truncated"));
        QVERIFY(is_refused(npy_of("__import__('os')", "()", ""), "expected a value at byte 10"));
        QVERIFY(is_refused(npy_of(std::string(9999, '['), "()", ""), "fewer brackets"));
        QVERIFY(is_refused(npy_bytes("{'descr': 'u1', 'shape': ()}", "1"), "fortran_order"));
        QVERIFY(fails_with(ErrorKind::NotImplemented, "version 4.0", [] { open_bytes(npy_bytes("{}", "", 4)); }));
    }

    void calls_every_start_of_a_file_truncated() {
        const std::string npy = npy_of("'<i2'", "(3,)", "abcdef");
        for (std::size_t size = 1; size < npy.size(); ++size) QVERIFY(is_refused(npy.substr(0, size), "truncated"));
        const std::string tensors = safetensors_bytes("{" + entry_of("w", "I16", "3", 0, 6) + "}", "abcdef");
        for (std::size_t size = 2; size < tensors.size(); ++size) {
            QVERIFY(
                fails_with(ErrorKind::BadFile, "truncated", [&] { open_bytes(tensors.substr(0, size))->open("w"); }));
        }
    }

    void reads_every_safetensors_dtype() {
        const std::vector<std::pair<std::string, DType>> codes{{"BOOL", DType::Bool},
                                                               {"U8", DType::UInt8},
                                                               {"I8", DType::Int8},
                                                               {"F8_E4M3", DType::Float8E4M3Fn},
                                                               {"F8_E5M2", DType::Float8E5M2},
                                                               {"F8_E8M0", DType::Float8E8M0Fnu},
                                                               {"F8_E4M3FNUZ", DType::Float8E4M3Fnuz},
                                                               {"F8_E5M2FNUZ", DType::Float8E5M2Fnuz},
                                                               {"I16", DType::Int16},
                                                               {"U16", DType::UInt16},
                                                               {"F16", DType::Float16},
                                                               {"BF16", DType::BFloat16},
                                                               {"I32", DType::Int32},
                                                               {"U32", DType::UInt32},
                                                               {"F32", DType::Float32},
                                                               {"I64", DType::Int64},
                                                               {"U64", DType::UInt64},
                                                               {"F64", DType::Float64},
                                                               {"C64", DType::Complex64}};
        for (const auto& [code, dtype] : codes) {
            const Tensor values = noise_tensor({2, 3}, dtype);
            const std::string data = "x" + bytes_of(values.view(), std::endian::native == std::endian::big);
            const auto file =
                open_bytes(safetensors_bytes(" {" + entry_of("", code, "2,3", 1, data.size()) + "}  ", data));
            check_source_conformance(*file->open("").storage, values.view());
        }
    }

    void one_bad_safetensors_entry_hides_no_other() {
        const auto file = open_bytes(safetensors_bytes(
            fmt::format("{{{},{},{},{},'odd':7,'__metadata__':{{'format':'pt'}},{}}}", entry_of("new", "F2", "4", 0, 1),
                        entry_of("cut", "U8", "9", 3, 12), entry_of("misfit", "F32", "1", 0, 1),
                        entry_of("real", "U8", "1.0", 0, 1), entry_of("good\\u00e9", "U8", "2", 1, 3)),
            "\1\2\3"));
        const auto entries = entries_of(*file);
        QCOMPARE(entries.size(), 6U);
        for (const Entry& entry : entries) QCOMPARE(entry.error.empty(), entry.name == "goodé");
        QCOMPARE(entries[0].dtype_name, "F2");
        QCOMPARE(values_of(*file, "goodé"), (std::vector<double>{2, 3}));
        QCOMPARE(file->open("goodé").read_only_reason, "");
        QCOMPARE(file->attributes("").at(0).value, "pt");
        QVERIFY(fails_with(ErrorKind::NotImplemented, "dtype F2", [&] { file->open("new"); }));
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated", [&] { file->open("cut"); }));
        QVERIFY(fails_with(ErrorKind::NotFound, "'__metadata__'", [&] { file->open("__metadata__"); }));
        QVERIFY(is_refused(safetensors_bytes("{'a':", ""), "not valid JSON"));
        QVERIFY(entries_of(*open_bytes(safetensors_bytes("{}", ""))).empty());
    }

    void warns_of_repeated_names_and_protects_overlaps() {
        const auto file = open_bytes(safetensors_bytes(
            fmt::format("{{{},{},{},{}}}", entry_of("a", "U8", "", 0, 1), entry_of("a", "U8", "", 1, 2),
                        entry_of("wide", "U8", "3", 2, 5), entry_of("inside", "U8", "", 3, 4)),
            "\1\2\3\4\5"));
        QCOMPARE(entries_of(*file).size(), 3U);
        QCOMPARE(values_of(*file, "a"), std::vector<double>{2});
        QCOMPARE(file->attributes("").at(0).name, "warning");
        QCOMPARE(file->open("a").read_only_reason, "");
        QCOMPARE(file->open("wide").read_only_reason, "its bytes overlap those of 'inside'");
        QCOMPARE(file->open("inside").read_only_reason, "its bytes overlap those of 'wide'");
    }

    void changed_bytes_give_values_or_an_error_that_names_the_file() {
        std::mt19937 random(1);
        const std::string data(24, 'd');
        for (const std::string& original : {npy_of("'<f4'", "(2, 3)", data),
                                            safetensors_bytes("{" + entry_of("", "F32", "2,3", 0, 24) + "}", data)}) {
            for (int round = 0; round < 500; ++round) {
                std::string bytes = original;
                bytes[random() % bytes.size()] = static_cast<char>(round % 2 == 0 ? random() : '0' + random() % 10);
                const auto error = failure_of([&] { values_of(*open_bytes(bytes), ""); });
                QVERIFY2(!error || std::string_view(error->what()).find("a.bin: ") != std::string_view::npos,
                         error ? error->what() : "");
            }
        }
    }
};

QTEST_APPLESS_MAIN(PlainFormatsTest)
#include "plain_formats_test.moc"
