#include "core/compute/cpu_backend.h"

#include <QTest>

#include <cmath>
#include <numeric>

#include "core/compute/parallel.h"
#include "core/tensor/layout.h"
#include "core/tensor/scalar.h"
#include "core/tensor/strided_loop.h"
#include "core/tensor/tensor.h"
#include "tests/core/compute/operand.h"
#include "tests/support/failure.h"
#include "tests/support/reference_backend.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace {

using Kernel = std::function<void(const Backend&, const StridedOutput&)>;

constexpr std::array<std::int64_t, 13> item_sizes{1, 2, 4, 8, 16, 1, 2, 4, 3, 6, 12, 40, 300};

/// Every instruction set that this processor has, with cached and with streaming stores.
std::vector<CpuBackend> backends() {
    std::vector<CpuBackend> all;
    for (const VectorKernels& kernels : supported_vector_kernels()) {
        all.emplace_back(kernels, std::numeric_limits<std::int64_t>::max());
        all.emplace_back(kernels, 0);
    }
    return all;
}

/// Whether every backend leaves the bytes that the reference leaves, in the output and around it.
bool matches_reference(const Operand& before, const Kernel& kernel) {
    Operand expected = before;
    kernel(reference_backend(), expected.output());
    for (const CpuBackend& backend : backends()) {
        Operand actual = before;
        kernel(backend, actual.output());
        if (std::memcmp(actual.bytes().data(), expected.bytes().data(), actual.bytes().size()) != 0) return false;
    }
    return true;
}

bool copies(const Shape& shape, std::int64_t item_bytes, const Operand& from, const Operand& to) {
    return matches_reference(to, [&](const Backend& backend, const StridedOutput& output) {
        backend.copy(shape, item_bytes, from.input(), output);
    });
}

/// NaNs may differ in their bits, so all are rewritten as one before the bytes are compared.
void settle_nans(const Shape& shape, DType dtype, const StridedOutput& values) {
    if (dtype.kind() != DType::Kind::Float && dtype.kind() != DType::Kind::Complex) return;
    const DType part = dtype.component();
    Dims dims = shape.dims();
    dims.push_back(dtype.item_bytes() / part.item_bytes());
    StridedOutput parts = values;
    parts.strides_bytes.push_back(part.item_bytes());
    std::vector<long double> wide(Shape(dims).num_elements());
    StridedOutput packed{reinterpret_cast<std::byte*>(wide.data()), Layout::row_major(dims).strides()};
    for (std::int64_t& stride : packed.strides_bytes) stride *= sizeof(long double);
    reference_backend().convert(dims, part, {parts.data, parts.strides_bytes}, DType::LongDouble, packed);
    for (long double& value : wide) value = std::isnan(value) ? std::nan("") : value;
    reference_backend().convert(dims, DType::LongDouble, {packed.data, packed.strides_bytes}, part, parts);
}

bool converts(const Shape& shape, DType from_dtype, const Operand& from, DType to_dtype, const Operand& to) {
    return matches_reference(to, [&](const Backend& backend, const StridedOutput& output) {
        backend.convert(shape, from_dtype, from.input(), to_dtype, output);
        settle_nans(shape, to_dtype, output);
    });
}

/// Packed values of `dtype`: the limits of the dtypes, rounding ties and their neighbours, then random bits.
std::pair<Shape, Operand> edge_values(Random& random, DType dtype) {
    std::vector<double> reals{0, INFINITY, NAN, 0.5, 1.5, 448, 464, 65504, 65519.99, 65520, 1e-310, 1e300};
    for (const int exponent : {-149, -134, -127, -25, -24, -14, -10, 0, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128}) {
        for (const double factor : {1.0, 1 - 0x1p-24, 1 - 0x1p-53, 1 + 0x1p-4, 1 + 0x1p-8, 1 + 0x3p-8, 1 + 0x1p-11,
                                    1 + 0x3p-11, 1 + 0x1p-11 + 0x1p-40}) {
            reals.push_back(std::ldexp(factor, exponent));
        }
    }
    std::vector<std::uint64_t> integers{0};
    for (const int bit : {0, 7, 8, 15, 16, 24, 30, 31, 32, 53, 62, 63}) {
        const std::uint64_t power = 1ULL << bit;
        integers.insert(integers.end(), {power - 1, power, power + 1});
        // Just past a tie, where rounding twice goes wrong.
        for (const int precision : {8, 11, 24, 53}) integers.push_back(power + (power >> precision) + 1);
    }

    const Shape shape{std::ssize(reals) * 2 + 301};
    Operand values = Operand::packed(random, shape, dtype.item_bytes(), {0});
    dispatch(dtype, [&]<class T>(std::type_identity<T>) {
        std::int64_t index = 0;
        const auto add_with_both_signs = [&](auto value) {
            store_element(values.at({index++}), convert_element<T>(value));
            store_element(values.at({index++}), convert_element<T>(-value));
        };
        if constexpr (sizeof(T) == 1) {
            for (; index < 256; ++index) *values.at({index}) = static_cast<std::byte>(index);
        } else if constexpr (std::is_integral_v<T>) {
            for (const std::uint64_t value : integers) add_with_both_signs(value);
        } else {
            for (const double value : reals) add_with_both_signs(value);
        }
    });
    return {shape, values};
}

DType random_dtype(Random& random) {
    return DType::numeric()[between(random, 0, std::ssize(DType::numeric()) - 1)];
}

}  // namespace

#define VERIFY_SEED(condition) QVERIFY2(condition, qPrintable(QString("seed %1").arg(seed)))

class CpuBackendTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { set_thread_count(3); }

    void loop_merges_reverses_and_orders_axes() {
        const Dims output{-4, 0, 8, 40};
        const Dims input{100, 7, -200, 0};
        const StridedLoop<2> loop({2, 1, 5, 3}, {&output, &input});
        QCOMPARE(loop.rank, 2);
        QCOMPARE(loop.offsets_bytes, (std::array<std::int64_t, 2>{-4, 100}));
        QCOMPARE(loop.axes[0].size, 10);
        QCOMPARE(loop.axes[0].strides_bytes, (std::array<std::int64_t, 2>{4, -100}));
        QCOMPARE(loop.axes[1].size, 3);
        QCOMPARE(loop.densest_axis(1), 0);
    }

    void copies_between_random_layouts() {
        for (int seed = 0; seed < 2000; ++seed) {
            Random random(seed);
            const std::int64_t item_bytes = item_sizes[seed % item_sizes.size()];
            const Shape shape = random_shape(random, 30000 / item_bytes);
            const Operand from = Operand::random(random, shape, item_bytes, Operand::MayRepeat);
            VERIFY_SEED(copies(shape, item_bytes, from, Operand::random(random, shape, item_bytes, Operand::Distinct)));
        }
    }

    void transposes_every_size_around_a_tile() {
        Random random(1);
        for (const std::int64_t item_bytes : {1, 2, 4, 8, 16}) {
            for (const std::int64_t rows : {2, 3, 4, 5, 8, 15, 16, 17, 32, 33, 70}) {
                for (const std::int64_t columns : {2, 3, 4, 7, 8, 16, 31, 32, 33, 261}) {
                    const Shape shape{rows, columns};
                    const Operand from = Operand::packed(random, shape, item_bytes, {0, 1});
                    QVERIFY2(copies(shape, item_bytes, from, Operand::packed(random, shape, item_bytes, {1, 0})),
                             qPrintable(QString("%1 x %2 x %3").arg(rows).arg(columns).arg(item_bytes)));
                }
            }
        }
    }

    void copies_many_short_axes_and_long_stepped_rows() {
        for (const DType dtype : {DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64}) {
            const Tensor values = noise_tensor({7, 3, 11, 4, 5, 6}, dtype);
            const ConstTensorView x = values.view();
            for (const ConstTensorView& view :
                 {x.transposed({0, 2, 4, 3, 5, 1}), x.reshape({4620, 3, 2}).transposed({0, 2, 1}),
                  x.reshape({4620, 2, 3}).slice(Region{{4619, 2310, -2}, {1, 2, -1}, {0, 3, 1}}).transposed({0, 2, 1}),
                  x.reshape({2, 13'860}).slice(Region{{0, 2, 1}, {13'859, 4620, -3}})}) {
                const std::int64_t item_bytes = dtype.item_bytes();
                std::string expected(view.byte_size() + item_bytes, '\0');
                const auto shifted = [&](std::string& bytes) {
                    return strided(TensorView(&bytes[item_bytes], view.shape(), dtype));
                };
                reference_backend().copy(view.shape(), item_bytes, strided(view), shifted(expected));
                for (const CpuBackend& backend : backends()) {
                    std::string actual(expected.size(), '\0');
                    backend.copy(view.shape(), item_bytes, strided(view), shifted(actual));
                    QVERIFY(actual == expected);
                }
            }
        }
    }

    void fills_random_layouts() {
        for (int seed = 0; seed < 1000; ++seed) {
            Random random(seed);
            std::vector<std::byte> item(item_sizes[seed % item_sizes.size()]);
            for (std::byte& byte : item) byte = static_cast<std::byte>(seed % 3 == 0 ? seed : random());
            const Shape shape = random_shape(random, 20000 / std::ssize(item));
            VERIFY_SEED(
                matches_reference(Operand::random(random, shape, std::ssize(item), Operand::MayRepeat),
                                  [&](const Backend& on, const StridedOutput& to) { on.fill(shape, item, to); }));
        }
    }

    void converts_edge_values_between_all_dtypes() {
        Random random(2);
        for (const DType from : DType::numeric()) {
            const auto [shape, values] = edge_values(random, from);
            for (const DType to : DType::numeric()) {
                QVERIFY2(converts(shape, from, values, to, Operand::packed(random, shape, to.item_bytes(), {0})),
                         (from.name() + " to " + to.name()).c_str());
            }
        }
    }

    void converts_every_16_bit_float_and_its_ties() {
        Random random(3);
        const Shape shape{1 << 16};
        Operand halves = Operand::packed(random, shape, 2, {0});
        Operand ties = Operand::packed(random, shape, 4, {0});
        for (std::int64_t bits = 0; bits < shape[0]; ++bits) store_element(halves.at({bits}), std::uint16_t(bits));
        for (const DType half : {DType::Float16, DType::BFloat16}) {
            QVERIFY(converts(shape, half, halves, DType::Float32, ties));
            const FloatFormat format = *half.small_float_format();
            for (std::uint32_t bits = 0; bits < shape[0]; ++bits) {
                store_element(ties.at({bits}), static_cast<float>((format.decode(bits) + format.decode(bits + 1)) / 2));
            }
            QVERIFY(converts(shape, DType::Float32, ties, half, halves));
        }
    }

    void converts_between_random_layouts() {
        for (int seed = 0; seed < 400; ++seed) {
            Random random(seed);
            const DType from = random_dtype(random);
            const DType to = seed % 2 == 0 ? DType::Float32 : random_dtype(random);
            const Shape shape = random_shape(random, 6000);
            const Operand values = Operand::random(random, shape, from.item_bytes(), Operand::MayRepeat);
            VERIFY_SEED(
                converts(shape, from, values, to, Operand::random(random, shape, to.item_bytes(), Operand::Distinct)));
        }
    }

    void swaps_bytes_in_random_layouts() {
        for (int seed = 0; seed < 500; ++seed) {
            Random random(seed);
            const DType dtype = random_dtype(random);
            const Shape shape = random_shape(random, 6000);
            VERIFY_SEED(matches_reference(
                Operand::random(random, shape, dtype.item_bytes(), Operand::Distinct),
                [&](const Backend& on, const StridedOutput& to) { on.swap_bytes(shape, dtype, to); }));
        }
    }

    void equal_notices_one_changed_bit_in_random_layouts() {
        for (int seed = 0; seed < 500; ++seed) {
            Random random(seed);
            const DType dtype = random_dtype(random);
            const Shape shape = random_shape(random, 6000);
            const Operand a = Operand::random(random, shape, dtype.item_bytes(), Operand::MayRepeat);
            Operand b = Operand::random(random, shape, dtype.item_bytes(), Operand::Distinct);
            reference_backend().copy(shape, dtype.item_bytes(), a.input(), b.output());
            for (const CpuBackend& backend : backends()) VERIFY_SEED(backend.equal(shape, dtype, a.input(), b.input()));
            if (shape.num_elements() == 0) continue;
            std::byte* item = b.at(shape.unravel(between(random, 0, shape.num_elements() - 1)));
            item[between(random, 0, dtype.item_bytes() - 1)] ^= std::byte{1};
            const bool expected = reference_backend().equal(shape, dtype, a.input(), b.input());
            for (const CpuBackend& backend : backends()) {
                VERIFY_SEED(backend.equal(shape, dtype, b.input(), a.input()) == expected);
            }
        }
    }

    void equal_compares_values_and_not_bits() {
        const auto equal = [](const Scalar& a, const Scalar& b) {
            return cpu_backend().equal({}, a.dtype(), {a.bytes().data(), {}}, {b.bytes().data(), {}});
        };
        QVERIFY(equal(0.0F, -0.0F));
        QVERIFY(equal(std::nan("1"), -std::nan("2")));
        QVERIFY(equal(Float16(NAN), Float16(-NAN)));
        QVERIFY(!equal(Float8E4M3Fnuz(NAN), Float8E4M3Fnuz(0.0)));
        QVERIFY(!equal(std::complex<float>(NAN, 1), std::complex<float>(NAN, 2)));
        const std::byte two{2};
        QVERIFY(equal(true, Scalar::from_bytes(DType::Bool, &two)));
    }

    void large_work_is_shared_between_threads_without_seams() {
        const std::vector<Shape> shapes{{270001}, {523, 517}, {90001, 3}, {67, 65, 63}, {30001, 3, 3}};
        for (int seed = 0; seed < 10; ++seed) {
            Random random(seed);
            const Shape& shape = shapes[seed / 2];
            std::vector<int> order(shape.ndim());
            std::iota(order.begin(), order.end(), 0);
            const bool packed = seed % 2 == 0;
            const Operand from = packed ? Operand::packed(random, shape, 4, order)
                                        : Operand::random(random, shape, 4, Operand::MayRepeat);
            std::reverse(order.begin(), order.end());
            Operand to = packed ? Operand::packed(random, shape, 4, order)
                                : Operand::random(random, shape, 4, Operand::Distinct);
            VERIFY_SEED(copies(shape, 4, from, to));
            VERIFY_SEED(matches_reference(to, [&](const Backend& backend, const StridedOutput& output) {
                backend.convert(shape, DType::Int32, from.input(), DType::Float32, output);
                backend.swap_bytes(shape, DType::Float32, output);
            }));
            VERIFY_SEED(matches_reference(to, [&](const Backend& backend, const StridedOutput& output) {
                backend.fill(shape, Scalar(1.2345F).bytes(), output);
            }));
            cpu_backend().copy(shape, 4, from.input(), to.output());
            VERIFY_SEED(cpu_backend().equal(shape, DType::Int32, from.input(), to.input()));
            *to.at(shape.unravel(shape.num_elements() - 1)) ^= std::byte{1};
            VERIFY_SEED(!cpu_backend().equal(shape, DType::Int32, from.input(), to.input()));
        }
    }

    void clears_a_long_reversed_run() {
        constexpr std::int64_t count = (32 << 20) + 3;
        std::vector<std::int32_t> values(count + 2, 7);
        cpu_backend().fill({count}, Scalar(0).bytes(), {reinterpret_cast<std::byte*>(&values[count]), {-4}});
        QCOMPARE(std::count(values.begin() + 1, values.end() - 1, 0), count);
        QCOMPARE(values.front(), 7);
        QCOMPARE(values.back(), 7);
    }

    void allocations_are_aligned_and_whole() {
        for (const std::int64_t size_bytes : {0, 1, 1000, (8 << 20) + 1}) {
            const auto memory = cpu_backend().allocate(size_bytes);
            QCOMPARE(reinterpret_cast<std::uintptr_t>(memory.get()) % 64, 0U);
            std::memset(memory.get(), 1, size_bytes);
        }
        QVERIFY(fails_with(ErrorKind::OutOfMemory, "not enough memory",
                           [] { cpu_backend().allocate(std::numeric_limits<std::int64_t>::max()); }));
    }
};

QTEST_APPLESS_MAIN(CpuBackendTest)
#include "cpu_backend_test.moc"
