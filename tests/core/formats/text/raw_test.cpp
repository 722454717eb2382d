#include <QTest>

#include "core/document/export.h"
#include "core/document/python_snippet.h"
#include "core/edit/statement.h"
#include "core/formats/raw/raw_layout.h"
#include "core/formats/raw/raw_shapes.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

OpenOptions raw_options(const char* dtype, const char* shape, const char* offset = "0", const char* order = "C") {
    RawLayout layout;
    read_raw_dtype(dtype, layout);
    read_raw_shape(shape, layout);
    read_raw_offset(offset, layout);
    read_raw_order(order, layout);
    return {.cache = std::make_shared<ChunkCache>(1 << 20), .raw = layout};
}

std::string likeliest(std::int64_t size_bytes, DType dtype, std::string_view name) {
    return suggest_raw_shapes(size_bytes, dtype, 0, name).at(0).shape.to_string();
}

}  // namespace

class RawTest : public QObject {
    Q_OBJECT

    ScratchFolder folder_;

private slots:
    void reads_either_order_and_byte_order() {
        const Tensor values = noise_tensor({5, 7}, DType::Float32);
        const auto plain = folder_.write("a", "\x93NUMP" + bytes_of(values.view()));
        check_source_conformance(*stored_source(*open_container(plain, raw_options("f4", "5,-1", "5")), ""),
                                 values.view());
        const auto turned = folder_.write("b", bytes_of(values.view().transposed(), true));
        check_source_conformance(*stored_source(*open_container(turned, raw_options(">f4", "5x7", "0x0", "f")), ""),
                                 values.view());
    }

    void a_layout_that_does_not_fit_gets_the_sizes() {
        const auto path = folder_.write("a", "0123456789");
        const auto refused = [&](const char* dtype, const char* shape, const char* offset, const char* words) {
            return fails_with(ErrorKind::InvalidArgument, words,
                              [&] { open_container(path, raw_options(dtype, shape, offset)); });
        };
        QVERIFY(refused("bf16", "(2, 3)", "0", "takes 12 bytes, but the file has 10"));
        QVERIFY(refused("f16", "-1,2", "1", "9 bytes after the offset are no multiple of 4"));
        QVERIFY(refused("u1", "-1", "11", "outside the file"));
        QVERIFY(refused("u1", "-1,-1", "0", "only one"));
        QVERIFY(refused("u1", "-1,0", "0", "beside one of 0"));
        QVERIFY(refused("u1", "2,a", "0", "no shape"));
        QVERIFY(refused("float", "1", "0", "add the bits"));
        QVERIFY(refused("int4", "1", "0", "read it as uint8"));
    }

    void saves_values_and_keeps_the_bytes_around_them() {
        const auto document = Document::open(folder_.write("a", "<aAbBcCdD>"), raw_options(">u2", "2,2", "1", "F"));
        const OpenTensor tensor = document->open_tensor("");
        tensor.fill(tensor.map.select(0, 0), 'x' * 256 + 'X');
        Progress progress;
        document->save(progress);
        QCOMPARE(folder_.read("a"), "<xXbBxXdD>");
        QVERIFY(python_snippet(*document, "", ViewExpression::parse("x[1]"))
                    .ends_with("np.dtype('uint16').newbyteorder('>'), 'r', offset=1, shape=(2, 2), order='F')[1]\n"));
    }

    void a_replacement_keeps_the_order_and_stays_open() {
        const auto document =
            Document::open(folder_.write("a", std::string("<\0a\0b\0c\0d>", 10)), raw_options(">u2", "4", "1", "F"));
        document->apply(document->open_tensor(""), Statement::parse("x = x.reshape(2, 2).astype('uint8')"));
        Progress progress;
        document->save(progress);
        QCOMPARE(folder_.read("a"), "<acbd>");
        const Tensor saved = document->read_tensor("").values->read_all();
        QCOMPARE(saved.shape(), (Shape{2, 2}));
        QCOMPARE(bytes_of(saved.view()), "abcd");

        document->apply(document->open_tensor(""), Statement::parse("x = x[0].astype('int16')"));
        document->save(progress);
        QCOMPARE(folder_.read("a"), std::string("<\0a\0b>", 6));
    }

    void an_export_says_how_to_read_it() {
        const MemorySource values(noise_tensor({2, 3}, DType::BFloat16));
        Progress progress;
        QVERIFY(export_tensor(values, folder_ / "a.raw", progress).ends_with("--dtype bfloat16 --shape 2,3"));
        QCOMPARE(folder_.read("a.raw"), bytes_of(values.view()));
    }

    void suggests_shapes_that_fit() {
        QCOMPARE(likeliest(256 * 256 * 124 * 2, DType::UInt16, "head_256x256x124_uint16.raw"), "(124, 256, 256)");
        QCOMPARE(likeliest(768 * 3072 * 4, DType::Float32, "layer3_768_3072.bin"), "(768, 3072)");
        QCOMPARE(likeliest(1920 * 1080 * 3, DType::UInt8, "frame.bin"), "(1080, 1920, 3)");
        QCOMPARE(likeliest(333 * 333 * 8, DType::Float64, "a"), "(333, 333)");
        QCOMPARE(likeliest(640 * 480 * 11, DType::UInt8, "clip_640x480.bin"), "(11, 480, 640)");
        QCOMPARE(likeliest(13, DType::UInt8, "a"), "(13,)");
        QVERIFY(suggest_raw_shapes(13, DType::Int16, 0, "a").empty());
        for (const auto& [shape, reason] :
             suggest_raw_shapes((std::int64_t{1} << 62) + 8, DType::UInt8, 8, "9999999999 4 16"))
            QCOMPARE(shape.num_elements(), std::int64_t{1} << 62);
    }
};

QTEST_APPLESS_MAIN(RawTest)
#include "raw_test.moc"
