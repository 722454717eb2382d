#include "core/source/packed_source.h"

#include <QTest>

#include "core/source/memory_source.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

const std::array<DType, 3> sub_byte_dtypes{DType::UInt2, DType::Int4, DType::Float6E2M3Fn};

Tensor random_codes(const Shape& shape, DType dtype, std::uint64_t seed) {
    Tensor codes = noise_tensor(shape, dtype, seed);
    const auto mask = static_cast<std::byte>((1 << dtype.item_bits()) - 1);
    for (std::byte& code : std::span(codes.view().data(), shape.num_elements())) code &= mask;
    return codes;
}

std::string packed_bit_by_bit(const ConstTensorView& codes) {
    const std::int64_t bits = codes.dtype().item_bits();
    const std::int64_t count = codes.size() * bits;
    const std::byte* const data = codes.data();
    std::string bytes(divide_up(count, 8), '\0');
    for (std::int64_t bit = 0; bit < count; ++bit) {
        bytes[bit / 8] |= (std::to_integer<int>(data[bit / bits]) >> bit % bits & 1) << bit % 8;
    }
    return bytes;
}

}  // namespace

class PackedSourceTest : public QObject {
    Q_OBJECT

private slots:
    void low_bits_come_first() {
        const SourcePtr source = make_packed_source(bytes_in_memory("\xe1\x03", "a"), 0, {3}, DType::Int4);
        QCOMPARE(source->read_all().view().to_vector<int>(), (std::vector{1, -2, 3}));
    }

    void it_conforms_where_rows_start_within_a_byte() {
        for (const DType dtype : sub_byte_dtypes) {
            for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{3, 5, 7}, Shape{13, 5101}}) {
                const Tensor codes = random_codes(shape, dtype, 1);
                const BytesPtr file = bytes_in_memory("abc" + packed_bit_by_bit(codes.view()), "a");
                check_source_conformance(*make_packed_source(file, 3, shape, dtype), codes.view());
            }
        }
    }

    void a_short_file_is_refused() {
        QVERIFY(fails_with(ErrorKind::BadFile, "truncated",
                           [] { make_packed_source(bytes_in_memory("ab", "a"), 0, {5}, DType::Int4); }));
    }

    void a_patch_keeps_the_rows_that_share_its_bytes() {
        const Shape shape{3, 40'001};
        const Region middle{{1}, {0, 40'001}};
        for (const DType dtype : sub_byte_dtypes) {
            Tensor expected = random_codes(shape, dtype, 1);
            const ScratchFolder folder;
            const DirectWriter file(folder.write("a", "<" + packed_bit_by_bit(expected.view()) + ">"));
            const MemorySource values(random_codes(shape, dtype, 2));
            values.read(middle, expected.view().slice(middle));
            Progress progress;
            const auto touches = [&](const Region& region) { return positions_in_common(region, middle).has_value(); };
            patch_packed(file, 1, values, touches, progress);
            QVERIFY(folder.read("a") == "<" + packed_bit_by_bit(expected.view()) + ">");
        }
    }

    void writing_counts_its_bytes() {
        const MemorySource values(random_codes({3, 7}, DType::Float6E3M2Fn, 3));
        const ScratchFolder folder;
        Progress progress;
        progress.expect(2 * packed_size_bytes(21, values.dtype()));
        write_packed(DirectWriter(folder.write("a", "")), 0, values, progress);
        QCOMPARE(folder.read("a"), packed_bit_by_bit(values.view()));
        QCOMPARE(progress.fraction(), 0.5);
    }
};

QTEST_APPLESS_MAIN(PackedSourceTest)
#include "packed_source_test.moc"
