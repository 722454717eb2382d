// moc cannot read <concepts> unless another standard header came first.
#ifndef Q_MOC_RUN
#include "core/tensor/int128.h"
#endif

#include <QTest>

#include <limits>
#include <random>

using namespace loupe;

class Int128Test : public QObject {
    Q_OBJECT

private slots:
    void overflow_is_seen_at_the_limits() {
        using Limits = std::numeric_limits<std::int64_t>;
        std::int64_t result = 0;
        QVERIFY(!sum_overflows(Limits::max(), Limits::min(), result) && result == -1);
        QVERIFY(sum_overflows(Limits::max(), 1, result));
        QVERIFY(!difference_overflows(-1, Limits::max(), result) && result == Limits::min());
        QVERIFY(difference_overflows(0, Limits::min(), result));
        QVERIFY(!product_overflows(Limits::min() / 2, 2, result) && result == Limits::min());
        QVERIFY(product_overflows(Limits::min(), -1, result));
        QVERIFY(product_overflows(std::int64_t{1} << 32, std::int64_t{1} << 32, result));
    }

    void the_portable_type_agrees_with_the_compilers() {
#if defined(__SIZEOF_INT128__) && !defined(_WIN32)
        const auto portable = [](Int128 value) {
            return (PortableInt128(static_cast<std::int64_t>(value >> 64)) << 64) + static_cast<std::uint64_t>(value);
        };
        std::mt19937_64 random(1);
        const auto of_bits = [&](std::uint64_t most_bits) {
            const Int128 any = Int128{random() >> 1} << 64 | random();
            const Int128 one_bit = Int128{1} << 126;
            const Int128 size = (random() % 4 == 0 ? one_bit : any) >> (127 - random() % (most_bits + 1));
            return (random() % 2 == 0 ? size : -size) + static_cast<int>(random() % 3) - 1;
        };
        for (int round = 0; round < 20000; ++round) {
            const Int128 a = of_bits(125);
            const Int128 b = of_bits(125);
            QVERIFY(portable(a) + portable(b) == portable(a + b));
            QVERIFY(portable(a) - portable(b) == portable(a - b));
            QVERIFY((portable(a) <=> portable(b)) == (a <=> b));
            QVERIFY(static_cast<double>(portable(a)) == static_cast<double>(a));
            QVERIFY(b == 0 || portable(a) / portable(b) == portable(a / b));
            QVERIFY(b == 0 || portable(a) % portable(b) == portable(a % b));
            const std::uint64_t bits = random() % 125;
            const Int128 c = of_bits(bits);
            const Int128 d = of_bits(124 - bits);
            QVERIFY(portable(c) * portable(d) == portable(c * d));
        }
#else
        QSKIP("this compiler has no 128-bit integer to compare with");
#endif
    }
};

QTEST_APPLESS_MAIN(Int128Test)
#include "int128_test.moc"
