#include <QTest>

#include <algorithm>
#include <random>

#include "core/source/memory_source.h"
#include "core/source/sparse_source.h"
#include "tests/support/counting_source.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using namespace loupe::test;

namespace {

SourcePtr sparse_part(const Dims& numbers, const Shape& shape, DType dtype = DType::Int64) {
    Tensor values = Tensor::zeros(shape, dtype);
    Tensor::from_data_and_shape(numbers, shape).view().copy_to(values.view());
    return std::make_shared<MemorySource>(std::move(values));
}

SourcePtr sparse_vector(const Dims& numbers, DType dtype = DType::Int64) {
    return sparse_part(numbers, {std::ssize(numbers)}, dtype);
}

Dims numbers_below(std::int64_t end, std::int64_t count, std::mt19937& random) {
    Dims numbers(static_cast<std::size_t>(count));
    for (std::int64_t& number : numbers) number = static_cast<std::int64_t>(random()) % end;
    return numbers;
}

void check_dense(const SourcePtr& source, const Dims& dense) {
    check_source_conformance(*source, Tensor::from_data_and_shape(dense, source->shape()).view());
}

/// Two matrices of 12×18 with a dense axis of 2, from random unsorted entries with duplicates.
void check_compressed(bool is_by_column, std::int64_t block_rows, std::int64_t block_columns) {
    constexpr std::int64_t count = 40;
    std::mt19937 random(1);
    const Shape shape{2, 12, 18, 2};
    const Shape blocks{2, count, block_rows, block_columns, 2};
    const std::int64_t lines = is_by_column ? 18 / block_columns : 12 / block_rows;
    const Dims indices = numbers_below(is_by_column ? 12 / block_rows : 18 / block_columns, 2 * count, random);
    const Dims values = numbers_below(99, blocks.num_elements(), random);
    Dims line_of;
    Dims starts;
    for (int matrix = 0; matrix < 2; ++matrix) {
        Dims own = numbers_below(lines, count, random);
        std::ranges::sort(own);
        for (std::int64_t line = 0; line <= lines; ++line)
            starts.push_back(std::ranges::lower_bound(own, line) - own.begin());
        line_of.insert(line_of.end(), own.begin(), own.end());
    }
    Dims dense(shape.num_elements());
    for (std::int64_t position = 0; position < blocks.num_elements(); ++position) {
        const Dims at = blocks.unravel(position);
        const std::int64_t entry = at[0] * count + at[1];
        const std::int64_t row = (is_by_column ? indices : line_of)[entry] * block_rows + at[2];
        const std::int64_t column = (is_by_column ? line_of : indices)[entry] * block_columns + at[3];
        dense[shape.ravel({at[0], row, column, at[4]})] += values[position];
    }
    const bool has_blocks = block_rows * block_columns > 1;
    check_dense(
        compressed_source("a", shape,
                          {is_by_column, has_blocks, sparse_part(starts, {std::int64_t{2}, lines + 1}, DType::Int32),
                           sparse_part(indices, {std::int64_t{2}, count}, DType::UInt8),
                           sparse_part(values, has_blocks ? blocks : Shape{2, count, 2})}),
        dense);
}

bool is_damaged_sparse(std::string_view words, const std::function<SourcePtr()>& make) {
    return fails_with(ErrorKind::BadFile, words, [&] { make()->read_all(); });
}

}  // namespace

class SparseTest : public QObject {
    Q_OBJECT

private slots:
    void reads_compressed_layouts() {
        for (const bool is_by_column : {false, true}) {
            check_compressed(is_by_column, 1, 1);
            check_compressed(is_by_column, 2, 3);
        }
    }

    void reads_coordinates_in_every_form() {
        constexpr std::int64_t count = 20'000;
        std::mt19937 random(1);
        const Shape shape{70, 90};
        Dims positions = numbers_below(shape.num_elements(), count, random);
        // Sorted in part, so that some groups of entries are passed over.
        std::sort(positions.begin(), positions.end() - 100);
        const Dims values = numbers_below(99, count, random);
        Dims dense(shape.num_elements());
        Dims rows;
        Dims columns;
        Dims pairs;
        for (std::int64_t entry = 0; entry < count; ++entry) {
            dense[positions[entry]] += values[entry];
            pairs.push_back(rows.emplace_back(positions[entry] / 90));
            pairs.push_back(columns.emplace_back(positions[entry] % 90));
        }
        const SourcePtr data = sparse_vector(values);
        check_dense(coo_source("a", shape, {sparse_vector(rows), sparse_vector(columns)}, data), dense);
        check_dense(coo_source("a", shape, sparse_vector(positions), CooIndices::Positions, data), dense);
        check_dense(coo_source("a", shape, sparse_part(pairs, {count, std::int64_t{2}}), CooIndices::EntryByAxis, data),
                    dense);
        check_dense(coo_source("a", {3, 2}, sparse_part({2, 0, 2}, {1, 3}), CooIndices::AxisByEntry,
                               sparse_part({1, 2, 3, 4, 5, 6}, {3, 2})),
                    {3, 4, 0, 0, 6, 8});
        check_dense(coo_source("a", {2}, {sparse_vector({})}, sparse_vector({})), {0, 0});
    }

    void reads_diagonals() {
        std::mt19937 random(1);
        const Dims offsets{3, 0, -7, 19, -12, 3, 40, INT64_MIN, INT64_MAX};
        for (const std::int64_t stored : {15, 20, 25}) {
            const Dims values = numbers_below(99, 9 * stored, random);
            Dims dense(13 * 20);
            for (std::int64_t position = 0; position < 7 * stored; ++position) {
                const std::int64_t column = position % stored;
                const std::int64_t row = column - offsets[position / stored];
                if (row >= 0 && row < 13 && column < 20) dense[row * 20 + column] += values[position];
            }
            check_dense(dia_source("a", {13, 20}, sparse_vector(offsets), sparse_part(values, {9, stored})), dense);
        }
    }

    void adds_duplicates_as_numpy_does() {
        const auto sum = [](DType dtype) {
            return coo_source("a", {1}, {sparse_vector({0, 0})}, sparse_vector({100, 28}, dtype))
                ->read_all()
                .view()
                .at({0})
                .to_string();
        };
        QCOMPARE(sum(DType::Int8), "-128");
        QCOMPARE(sum(DType::Bool), "True");
        QCOMPARE(sum(DType::BFloat16), "128.0");
        QCOMPARE(sum(DType::Complex64), "128.0+0.0j");
    }

    void a_screenful_reads_only_its_rows() {
        constexpr std::int64_t size = 100'000;
        const auto indices = std::make_shared<CountingSource>(Shape{size + 1});
        for (const SourcePtr& matrix :
             {compressed_source("a", {size, size * size}, {false, false, indices, indices, indices}),
              coo_source("a", {size + 1, size * size}, {indices, indices}, indices)}) {
            matrix->read(Region::element({0, 0}));
            const std::int64_t before = indices->bytes_read();
            QCOMPARE(matrix->read({{50'000, 40}, {50'000, 20}}).view().at({3, 3}), Scalar(std::int64_t{50'003}));
            QVERIFY(indices->bytes_read() - before < 8 * size / 3);
        }
    }

    void refuses_parts_that_do_not_fit() {
        const auto csr = [](const Dims& starts, const Dims& indices) {
            return [=] {
                return compressed_source(
                    "a", {2, 3}, {false, false, sparse_vector(starts), sparse_vector(indices), sparse_vector({1, 2})});
            };
        };
        QVERIFY(is_damaged_sparse("a: a sparse tensor is damaged: it has the index 3", csr({0, 1, 2}, {0, 3})));
        QVERIFY(is_damaged_sparse("the index -1", csr({0, 1, 2}, {-1, 0})));
        QVERIFY(is_damaged_sparse("out of order", csr({0, 2, 1}, {0, 0})));
        QVERIFY(is_damaged_sparse("out of order or range", csr({0, 1, 3}, {0, 0})));
        QVERIFY(is_damaged_sparse("do not fit its shape", csr({0, 2}, {0, 0})));
        const auto coo = [](const SourcePtr& positions) {
            return [=] { return coo_source("a", {2, 3}, positions, CooIndices::Positions, sparse_vector({1})); };
        };
        QVERIFY(is_damaged_sparse("the index", coo(sparse_vector({6}))));
        QVERIFY(is_damaged_sparse("the index", coo(sparse_vector({-1}))));
        QVERIFY(is_damaged_sparse("do not fit its values", coo(sparse_vector({0, 1}))));
        QVERIFY(is_damaged_sparse("do not fit its values", coo(sparse_vector({0}, DType::Float32))));
    }
};

QTEST_APPLESS_MAIN(SparseTest)
#include "sparse_test.moc"
