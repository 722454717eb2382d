#include <fmt/core.h>

#include <QTest>

#include <cmath>
#include <cstring>

#include "core/analysis/sheet.h"
#include "core/compute/parallel.h"
#include "core/edit/draft.h"
#include "core/edit/statement.h"
#include "core/source/memory_source.h"
#include "core/view/view_source.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using test::pick;

namespace {

using Complex = std::complex<double>;
using Random = std::mt19937_64;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

ViewMap map_of(const Source& base, std::string_view text) {
    return ViewExpression::parse(text).apply(ViewMap(base.shape(), base.dtype()));
}

SourcePtr view_of(const SourcePtr& base, std::string_view text) {
    return make_view(base, map_of(*base, text));
}

Tensor all_of(const SourcePtr& source) {
    return source->read(Region::all(source->shape()));
}

template <class T>
SourcePtr source_of(const std::vector<T>& values, const Shape& shape) {
    return std::make_shared<MemorySource>(Tensor::from_data_and_shape(values, shape));
}

/// "float32 1.0 2.0"
template <class T>
std::string result(const std::vector<T>& values, std::string_view text) {
    const Tensor got = all_of(view_of(source_of(values, {std::ssize(values)}), text));
    std::string words = got.dtype().name();
    for (std::int64_t i = 0; i < got.view().size(); ++i)
        words += " " + got.view().at(got.shape().unravel(i)).to_string();
    return words;
}

/// The plain way: every value of a view, and a step at a time.
struct Model {
    Tensor values;
    std::string text = "x";

    Scalar at(std::int64_t position) const { return values.view().at(values.shape().unravel(position)); }
};

/// What a step should give, before it is rounded to its dtype.
struct Expected {
    std::string text;
    Shape shape;
    std::vector<Scalar> values;
    double tolerance = 0;
};

Expected arranged(const Model& model, Random& random) {
    const auto dense = test::DenseView::random(model.values.shape(), 2, random);
    Expected next{model.text + dense.expression.substr(1), dense.shape};
    for (const std::int64_t position : dense.positions) next.values.push_back(model.at(position));
    return next;
}

Expected reinterpreted(const Model& model, Random& random) {
    const DType dtype = std::array{DType::UInt8, DType::Int16, DType::UInt32, DType::Int64}[random() % 4];
    const ConstTensorView bytes = model.values.view();
    Dims dims = bytes.shape().dims();
    if (dims.empty() || dims.back() * bytes.dtype().item_bytes() % dtype.item_bytes() != 0)
        return arranged(model, random);
    dims.back() = dims.back() * bytes.dtype().item_bytes() / dtype.item_bytes();
    Expected next{model.text + ".view('" + dtype.name() + "')", dims};
    for (std::int64_t at = 0; at < bytes.byte_size(); at += dtype.item_bytes())
        next.values.push_back(Scalar::from_bytes(dtype, bytes.data() + at));
    return next;
}

Expected converted(const Model& model, Random& random) {
    const DType dtype = std::array{DType::Bool,    DType::Int32,   DType::BFloat16,
                                   DType::Float32, DType::Float64, DType::Complex64}[random() % 6];
    const std::array texts{model.text + ".astype('" + dtype.name() + "')", model.text + ".real", model.text + ".imag",
                           "abs(" + model.text + ")", "np.angle(" + model.text + ")"};
    const std::size_t form = random() % texts.size();
    Expected next{texts[form], model.values.shape()};
    for (std::int64_t i = 0; i < next.shape.num_elements(); ++i) {
        const Scalar value = model.at(i);
        const auto number = value.to<Complex>();
        const Scalar opposite = 0 - value.to<std::uint64_t>();
        const Scalar magnitude = !value.dtype().is_integer() ? std::abs(number) : number.real() < 0 ? opposite : value;
        if (form == 3) next.tolerance = std::max(next.tolerance, 1e-15 * std::abs(number));
        next.values.push_back(std::array<Scalar, 5>{value, value, number.imag(), magnitude, std::arg(number)}[form]);
    }
    return next;
}

Scalar reduce(const std::vector<Scalar>& values, std::string_view name) {
    const bool is_whole = values[0].dtype().is_integer() || values[0].dtype() == DType::Bool;
    const auto key = [is_whole](const Scalar& value) {
        const auto number = value.to<Complex>();
        return std::tuple(number.real(), number.imag(), is_whole ? value.to<std::uint64_t>() : 0);
    };
    if (name == "min") return std::ranges::min(values, {}, key);
    if (name == "max") return std::ranges::max(values, {}, key);
    std::uint64_t whole_sum = 0;
    Complex sum;
    for (const Scalar& value : values) {
        whole_sum += value.to<std::uint64_t>();
        sum += value.to<Complex>();
    }
    if (name == "sum") return is_whole ? Scalar(whole_sum) : sum;
    const Complex mean = sum / static_cast<double>(values.size());
    double squares = 0;
    for (const Scalar& value : values) squares += std::norm(value.to<Complex>() - mean);
    return name == "mean" ? Scalar(mean) : std::sqrt(squares / static_cast<double>(values.size()));
}

Expected reduced(const Model& model, Random& random) {
    const std::string_view name = std::array{"min", "max", "sum", "mean", "std"}[random() % 5];
    const bool keeps_axes = random() % 2 == 0;
    const Shape& shape = model.values.shape();
    Dims axes;
    Dims kept = shape.dims();
    Dims dims;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        const bool is_reduced = random() % 3 == 0;
        if (is_reduced) axes.push_back(axis - pick(random, 0, 1) * shape.ndim());
        if (is_reduced) kept[axis] = 1;
        if (keeps_axes || !is_reduced) dims.push_back(kept[axis]);
    }
    Expected next{fmt::format("{}.{}(({}){})", model.text, name, join(axes), keeps_axes ? ", keepdims=True" : ""),
                  dims};
    std::vector<std::vector<Scalar>> groups(static_cast<std::size_t>(next.shape.num_elements()));
    for (std::int64_t i = 0; i < shape.num_elements(); ++i) {
        Dims index = shape.unravel(i);
        for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= kept[axis];
        groups[Shape(kept).ravel(index)].push_back(model.at(i));
        next.tolerance += 1e-14 * std::abs(model.at(i).to<Complex>());
    }
    for (const auto& group : groups) next.values.push_back(reduce(group, name));
    return next;
}

bool matches(const Model& got, const Expected& expected) {
    const DType dtype = got.values.dtype();
    const double last_digit = dtype.item_bytes() == 2 ? 1.0 / 128 : dtype.component() == DType::Float32 ? 2e-7 : 0;
    Tensor rounded = Tensor::uninitialized({}, dtype);
    for (std::int64_t i = 0; i < std::ssize(expected.values); ++i) {
        const Scalar& wanted = expected.values[i];
        ConstTensorView(wanted.bytes().data(), Shape(), wanted.dtype()).copy_to(rounded.view());
        if (got.at(i) == rounded.view().at({})) continue;
        const auto number = rounded.view().at({}).to<Complex>();
        const double allowed = expected.tolerance + last_digit * std::abs(number);
        if (dtype.is_integer() || expected.tolerance == 0 || !(std::abs(got.at(i).to<Complex>() - number) <= allowed))
            return false;
    }
    return true;
}

/// Zeros in chunks. It notes what is asked of it, and can request a stop.
class WatchedSource final : public Source {
public:
    WatchedSource(Shape shape, Shape chunk) : shape_(std::move(shape)), chunk_(std::move(chunk)) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return DType::Float32; }
    Shape chunk_shape() const override { return chunk_; }

    std::function<void(const Region&, const TensorView&)> watch;

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& /*stop*/) const override {
        watch(region, destination);
        destination.set_zero();
    }

    Shape shape_;
    Shape chunk_;
};

}  // namespace

class DerivedTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { set_thread_count(0); }

    void random_chains_match_the_dense_model() {
        Random random(1);
        const std::array steps{arranged, arranged, reinterpreted, converted, converted, reduced, reduced};
        for (int round = 0; round < 200; ++round) {
            const Shape shape = test::random_shape(random);
            std::vector<Complex> numbers(static_cast<std::size_t>(shape.num_elements()));
            for (Complex& number : numbers) number = Complex(pick(random, -99, 99), pick(random, -99, 99)) / 4.0;
            const DType dtype = std::array{DType::Int8,    DType::BFloat16,  DType::Float32,
                                           DType::Float64, DType::Complex64, DType::Complex128}[round % 6];
            Model model{Tensor::uninitialized(shape, dtype)};
            ConstTensorView(numbers.data(), shape, DType::Complex128).copy_to(model.values.view());
            const auto base = std::make_shared<MemorySource>(model.values.view().make_contiguous());
            for (int step = 0; step < 4; ++step) {
                const Expected expected = steps[random() % steps.size()](model, random);
                model = {all_of(view_of(base, expected.text)), expected.text};
                QVERIFY2(model.values.shape() == expected.shape && matches(model, expected),
                         (base->to_string() + " " + model.text).c_str());
            }
            QVERIFY(map_of(*base, ViewExpression::parse(model.text).to_string()) == map_of(*base, model.text));
            if (round % 5 == 0) test::check_source_conformance(*view_of(base, model.text), model.values.view());
        }
    }

    void each_kind_of_source_conforms() {
        const auto base = view_of(std::make_shared<test::CountingSource>(Shape{6, 120, 100}), "x.astype('complex64')");
        for (const char* text :
             {"x", "abs(x)", "x.view('int64')", "x.view('uint32')", "x.view('complex128')", "x.std(1)"}) {
            const SourcePtr view = view_of(base, text);
            test::check_source_conformance(*view, all_of(view).view());
        }
        Dims counted = test::DenseView::identity(base->shape()).positions;
        QCOMPARE(all_of(view_of(base, "x.view('float32')[..., ::2]")).view().to_vector<std::int64_t>(), counted);
    }

    void long_axes_give_the_same_bits_however_they_are_read() {
        Random random(2);
        std::vector<double> values(600'000);
        for (double& value : values) value = std::ldexp(static_cast<double>(random()), -64);
        const SourcePtr base = source_of(values, {std::ssize(values)});
        for (const char* text : {"x.reshape(-1, 20).std(0)", "x.reshape(2, -1).std(1)", "x.reshape(-1, 3).T.std(1)",
                                 "x.reshape(-1, 20).std(1)", "x.reshape(10, 6, -1).std((0, 2))"}) {
            const SourcePtr view = view_of(base, text);
            set_thread_count(4);
            const Tensor whole = all_of(view);
            set_thread_count(1);
            const std::int64_t last = view->shape()[0] - 1;
            QCOMPARE(view->read(Region::element({last})).view().at({0}), whole.view().at({last}));
            QVERIFY2(
                std::abs(all_of(view_of(view, "x.mean()")).view().at({}).to<double>() - std::sqrt(1.0 / 12)) < 0.01,
                text);
        }
    }

    void every_value_of_a_long_axis_counts_once() {
        const auto base = std::make_shared<test::CountingSource>(Shape{70'001, 17});
        const std::int64_t count = base->shape().num_elements();
        QCOMPARE(test::values_of(*view_of(base, "x.sum()")), Dims{count * (count - 1) / 2});
        QCOMPARE(base->bytes_read(), count * 8);
        QCOMPARE(test::values_of(*view_of(base, "x.sum(0)[5::11]")),
                 (Dims{70'001LL * (17 * 35'000 + 5), 70'001LL * (17 * 35'000 + 16)}));
        const double deviation = all_of(view_of(base, "x.T.std(1)")).view().at({3}).to<double>();
        QVERIFY(std::abs(deviation / (17 * std::sqrt((70'001.0 * 70'001 - 1) / 12)) - 1) < 1e-13);
    }

    void result_dtypes_are_numpys() {
        const std::vector<std::int8_t> small{-128, 127, 4};
        QCOMPARE(result(small, "x.sum()"), "int64 3");
        QCOMPARE(result(small, "x.mean(0)"), "float64 1.0");
        QCOMPARE(result(small, "abs(x)"), "int8 -128 127 4");
        QCOMPARE(result(small, "x.imag"), "int8 0 0 0");
        QCOMPARE(result(small, "np.angle(x)[:2]"), "float16 3.14 0.0");
        QCOMPARE(result(small, "x.view('u1').sum()"), "uint64 259");
        QCOMPARE(result(small, "x.view(bool).sum()"), "int64 3");
        QCOMPARE(result(small, "abs(x.astype('int4'))"), "int4 0 1 4");
        QCOMPARE(result(small, "x.astype('int4').min()"), "int4 -1");
        const std::vector<std::complex<float>> complex{{3, 4}, {3, -4}};
        QCOMPARE(result(complex, "abs(x)"), "float32 5.0 5.0");
        QCOMPARE(result(complex, "x.std()"), "float32 4.0");
        QCOMPARE(result(complex, "x.min()"), "complex64 3.0-4.0j");
    }

    void nan_inf_and_empty_axes_follow_numpy() {
        for (const char* text : {"x.min()", "x.max()", "x[::-1].max()", "x.sum()", "x.mean()", "x.std()"})
            QCOMPARE(result<double>({1, 2, not_a_number}, text), "float64 nan");
        QCOMPARE(result<double>({1, infinity, 2}, "x.sum()"), "float64 inf");
        QCOMPARE(result<double>({infinity}, "x.std()"), "float64 nan");
        QCOMPARE(result<double>({-infinity, infinity}, "x.mean()"), "float64 nan");
        QCOMPARE(result<Complex>({{infinity, not_a_number}, {3e300, 4e300}}, "abs(x).min()"), "float64 5e+300");
        QCOMPARE(result<float>({}, "x.sum()"), "float32 0.0");
        QCOMPARE(result<float>({}, "x.mean()"), "float32 nan");
        QCOMPARE(result<float>({}, "x.reshape(0, 3).max(1)"), "float32");
        QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "empty", [] { result<float>({}, "x.max()"); }));
    }

    void accumulation_loses_no_digits() {
        QCOMPARE(result(std::vector(768, BFloat16(1.0)), "x.sum()"), "bfloat16 768.0");
        QCOMPARE(result<double>({1e16, 1, -1e16}, "x.sum()"), "float64 1.0");
        QCOMPARE(result<double>({1e15 + 1, 1e15 - 1, 1e15 + 1, 1e15 - 1}, "x.std()"), "float64 1.0");
        const long double past_one = 1 + std::numeric_limits<long double>::epsilon();
        for (const char* text : {"abs(x).max()", "x.sum()", "x[:1].mean()"})
            QCOMPARE(result<long double>({past_one, 0}, text), result<long double>({past_one}, "x"));
        QCOMPARE(result<std::uint64_t>({~0ULL - 1, ~0ULL}, "x.min()"), "uint64 18446744073709551614");
    }

    void a_reduction_reads_whole_chunks_in_their_own_order() {
        const auto base = std::make_shared<WatchedSource>(Shape{2048, 1024}, Shape{64, 256});
        std::atomic<int> reads = 0;
        std::atomic<int> bad_reads = 0;
        base->watch = [&](const Region& region, const TensorView& destination) {
            ++reads;
            bad_reads += region[0].count % 64 != 0 || region[1].count % 256 != 0 || destination.strides()[1] != 1;
        };
        for (const char* text : {"x.sum(0)", "x.sum(1)", "x.T.max(0)", "x.T.max(1)"}) all_of(view_of(base, text));
        QCOMPARE(bad_reads.load(), 0);
        QCOMPARE(reads.load(), 4 * 16);
        QCOMPARE(view_of(base, "x.T.sum(1)")->chunk_shape(), Shape{256});
    }

    void a_cancel_ends_a_reduction_of_any_length() {
        const auto base = std::make_shared<WatchedSource>(Shape{1'000'000'000'000'000, 4}, Shape{1024, 4});
        std::stop_source stop;
        std::atomic<int> reads = 0;
        base->watch = [&](const Region&, const TensorView&) {
            if (++reads == 5) stop.request_stop();
        };
        QVERIFY(test::fails_with(ErrorKind::Cancelled, "", [&] {
            view_of(base, "x.std(0)")->read({{0, 4}}, stop.get_token());
        }));
        QVERIFY(reads <= 5 + thread_count());
    }

    void a_view_of_the_same_item_size_writes_bits_through() {
        Draft draft(source_of<float>({1, 2, 3, 4}, {2, 2}));
        const ViewMap x({2, 2}, DType::Float32);
        Statement::parse("x.T.view('uint32')[0, 1] = 0x7f800123").apply(draft, x);

        const Sheet sheet(draft.snapshot(), ViewExpression::parse("x.view('int32').T").apply(x));
        QCOMPARE(sheet.dtype(), DType::Int32);
        QCOMPARE(all_of(sheet.values()).view().at({0, 1}), Scalar(0x7f800123));
        QCOMPARE(all_of(sheet.unsaved_mask()).view().to_vector<int>(), (std::vector{0, 1, 0, 0}));
        QVERIFY(sheet.with_map(ViewExpression::parse("abs(x)").apply(x))->unsaved_mask());
        QVERIFY(!sheet.with_map(ViewExpression::parse("x.max(0, keepdims=True)").apply(x))->unsaved_mask());

        const ViewMap lazy = ViewExpression::parse("x.T.ravel()[::2].astype('int8')").apply(x);
        QCOMPARE(all_of(draft.snapshot()->view(lazy)).view().to_vector<int>(), (std::vector{1, 2}));

        for (const std::string text : {"abs(x)", "x.astype('int32')", "x.view('uint8')", "x.sum(())"}) {
            const Statement refused = Statement::parse(text + "[0] = 1");
            QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "read-only", [&] { refused.apply(draft, x); }));
            QVERIFY(test::fails_with(ErrorKind::NotImplemented, "read-only",
                                     [&] { draft.fill(refused.target().apply(x), 1); }));
        }
        QCOMPARE(draft.unsaved_count(), 1);
    }
};

QTEST_APPLESS_MAIN(DerivedTest)
#include "derived_test.moc"
