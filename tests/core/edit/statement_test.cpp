#include "core/edit/statement.h"

#include <QTest>

#include "core/analysis/statistics.h"
#include "core/edit/operands.h"
#include "core/source/memory_source.h"
#include "core/source/parts.h"
#include "core/tensor/scalar_compound.h"
#include "core/view/view_source.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using test::CountingSource;
using test::DenseView;
using test::pick;

namespace {

/// A draft that takes statements as text. `load` gives `other`, whatever the path.
struct Editor {
    explicit Editor(const SourcePtr& storage) : draft(storage), x(storage->shape(), storage->dtype()) {}
    /// A row of values.
    Editor(const char* dtype, const std::vector<std::string>& values) : Editor(row_of(dtype, values)) {}

    static SourcePtr row_of(const char* dtype, const std::vector<std::string>& values) {
        Tensor row = Tensor::zeros({std::ssize(values)}, DType::parse(dtype));
        for (std::int64_t i = 0; i < std::ssize(values); ++i)
            row.view().slice({i}).fill(Scalar::parse(values[i], row.dtype()));
        return std::make_shared<MemorySource>(std::move(row));
    }

    Loader loader() const {
        return [this](const std::string&, const std::optional<std::string>&) { return other; };
    }
    bool take(const std::string& text) { return Statement::parse(text).apply(draft, x, loader()); }
    SourcePtr replacement(const std::string& text) const {
        return Statement::parse(text).replacement(draft, x, loader());
    }
    SourcePtr values() const { return draft.snapshot()->view(x); }

    void check() const {
        Progress progress;
        draft.check(progress);
    }

    /// The values once the statement has passed its check.
    std::string after(const std::string& text) {
        take(text);
        check();
        return text_of(*values());
    }

    static std::string text_of(const Source& source) {
        const Tensor all = source.read_all();
        return nested_lists(all.shape(),
                            [&](std::int64_t i) { return all.view().at(all.shape().unravel(i)).to_string(); });
    }

    bool refuses_at_once(const std::string& text, const char* words) {
        const auto before = draft.snapshot();
        return test::fails_with(ErrorKind::InvalidArgument, words, [&] { take(text); }) && draft.snapshot() == before;
    }

    bool refuses_by_check(const std::string& text, const char* words) {
        take(text);
        const bool fails =
            draft.snapshot()->needs_check() && test::fails_with(ErrorKind::InvalidArgument, words, [&] { check(); });
        draft.undo();
        check();
        return fails;
    }

    Draft draft;
    ViewMap x;
    SourcePtr other;
};

/// All of a source as its parts give it, which is how scans see it.
Dims values_by_parts(const Source& source) {
    Dims values(static_cast<std::size_t>(source.shape().num_elements()), INT64_MIN);
    const auto take = [&](const scan::Part& part) {
        const TensorView to(values.data(), part.places, DType::Int64);
        part.constant ? to.fill(*part.constant) : part.source->read(part.region, to);
        return true;
    };
    if (!values.empty())
        scan::for_each_part(source, Region::all(source.shape()), Layout::row_major(source.shape()), take, {});
    return values;
}

/// A statement, and the plain model of what it does to the values of an int64 tensor.
class RandomStatement {
public:
    RandomStatement(DenseView target, const Shape& shape, const Dims& values, std::mt19937_64& random)
        : target_(std::move(target)), op_(static_cast<Operator>(pick(random, 0, 3))), text_(target_.expression) {
        const std::int64_t kind = target_.positions.empty() ? 0 : pick(random, 0, 4);
        if (kind == 1) limit_ = values[target_.positions[pick(random, 0, std::ssize(target_.positions) - 1)]];
        text_ += limit_ ? "[" + target_.expression + " > " + std::to_string(*limit_) + "]" : "[...]";
        text_ += " " + std::string(symbol_of(op_)) + " ";
        if (kind <= 1) {
            operands_ = {pick(random, -2, 3)};
            text_ += std::to_string(operands_[0]);
            return;
        }
        Dims dims(target_.shape.begin() + pick(random, 0, target_.shape.ndim()), target_.shape.end());
        for (std::int64_t& size : dims) size = pick(random, 0, 3) == 0 ? 1 : size;
        operand_shape_ = dims;
        const std::int64_t count = operand_shape_.num_elements();
        const std::string reshape = ".reshape(" + operand_shape_.to_string() + ")";
        if (kind == 2 && op_ != Operator::Multiply) {
            const std::int64_t start = pick(random, 0, shape.num_elements() - count);
            operands_.assign(values.rbegin() + start, values.rbegin() + start + count);
            text_ += "x.ravel()[::-1][" + std::to_string(start) + ":][:" + std::to_string(count) + "]" + reshape;
            return;
        }
        for (std::int64_t i = 0; i < count; ++i) operands_.push_back(pick(random, -2, 3));
        const std::vector<std::int16_t> narrow(operands_.begin(), operands_.end());
        loaded_ = std::make_shared<MemorySource>(Tensor::from_data_and_shape(narrow, {count}));
        text_ += kind == 3 ? "load('f')" + reshape
                           : nested_lists(operand_shape_, [&](std::int64_t i) { return std::to_string(operands_[i]); });
    }

    const std::string& text() const { return text_; }
    const SourcePtr& loaded() const { return loaded_; }

    void apply_to(Dims& values) const {
        for (std::int64_t i = 0; i < std::ssize(target_.positions); ++i) {
            Dims index = target_.shape.unravel(i);
            index.erase(index.begin(), index.end() - operand_shape_.ndim());
            for (int axis = 0; axis < operand_shape_.ndim(); ++axis) index[axis] %= operand_shape_[axis];
            const std::int64_t operand = operands_[operand_shape_.ravel(index)];
            std::int64_t& value = values[target_.positions[i]];
            if (limit_ && value <= *limit_) continue;
            if (op_ == Operator::Assign) value = operand;
            if (op_ == Operator::Add) value += operand;
            if (op_ == Operator::Subtract) value -= operand;
            if (op_ == Operator::Multiply) value *= operand;
        }
    }

private:
    DenseView target_;
    Operator op_;
    std::string text_;
    std::optional<std::int64_t> limit_;
    Shape operand_shape_;
    Dims operands_;
    SourcePtr loaded_;
};

const Shape huge_shape{1'000'000, 1'000'000};

Statistics statistics(const Source& source) {
    Progress progress;
    return statistics_of(source, progress, WithDistribution::No);
}

}  // namespace

class StatementTest : public QObject {
    Q_OBJECT

private slots:
    void random_statements_match_the_dense_model() {
        std::mt19937_64 random(1);
        for (int round = 0; round < 120; ++round) {
            const Shape shape = test::random_shape(random);
            const bool is_constant = round % 2 == 0;
            Editor editor(is_constant ? make_constant(shape, std::int64_t{5})
                                      : std::make_shared<CountingSource>(shape));
            std::vector<Dims> states{test::values_of(*editor.values())};
            for (int step = 0; step < 12; ++step) {
                const RandomStatement statement(DenseView::random(shape, 4, random), shape, states.back(), random);
                editor.other = statement.loaded();
                if (editor.take(statement.text())) {
                    states.push_back(Dims(states.back()));
                    statement.apply_to(states.back());
                }
                if (pick(random, 0, 4) == 0 && editor.draft.undo()) states.pop_back();
                DenseView view = DenseView::random(shape, 3, random);
                for (std::int64_t& position : view.positions) position = states.back()[position];
                const SourcePtr seen =
                    editor.draft.snapshot()->view(ViewExpression::parse(view.expression).apply(editor.x));
                QVERIFY2(test::values_of(*seen) == view.positions, statement.text().c_str());
                QVERIFY2(values_by_parts(*editor.values()) == states.back(), statement.text().c_str());
            }
            editor.check();
            if (round % 15 == 0)
                test::check_source_conformance(*editor.values(), {states.back().data(), shape, DType::Int64});
        }
    }

    void scattered_statements_match_the_dense_model() {
        std::mt19937_64 random(2);
        const Shape shape{401, 400};
        Editor editor(std::make_shared<CountingSource>(shape));
        Dims values = test::values_of(*editor.values());
        for (int round = 0; round < 16; ++round) {
            DenseView view{.expression = "x.T.ravel()[" + std::to_string(round) + "::307]"};
            for (std::int64_t i = round; i < shape.num_elements(); i += 307)
                view.positions.push_back(i % 401 * 400 + i / 401);
            view.shape = {std::ssize(view.positions)};
            const RandomStatement statement(view, shape, values, random);
            editor.other = statement.loaded();
            editor.take(statement.text());
            statement.apply_to(values);
            QVERIFY(editor.draft.snapshot()->edits()[round].selection.regions().empty());
        }
        QVERIFY(test::values_of(*editor.values()) == values);
        editor.check();
        QVERIFY(editor.refuses_by_check("x.T.ravel()[307 + 20::307] *= 0x7fffffffffffffff", "at [0, 59]"));
    }

    void many_cells_between_wider_steps_keep_their_order() {
        std::mt19937_64 random(3);
        const Shape shape{6, 20, 9};
        Editor editor(std::make_shared<CountingSource>(shape));
        std::vector<Dims> states{test::values_of(*editor.values())};
        for (int step = 0; step < 1500; ++step) {
            Region region = Region::element(shape.unravel(pick(random, 0, shape.num_elements() - 1)));
            if (step % 7 == 0) region[0] = {0, 3, 2};
            if (step % 50 == 0) region[1] = {0, 20};
            const bool adds = step % 100 == 0 || step % 3 == 1;
            editor.draft.apply({editor.x.slice(region), adds ? Operator::Add : Operator::Assign, {Scalar(step)}});
            states.push_back(Dims(states.back()));
            const Layout positions = Layout::row_major(shape).slice(region);
            for (std::int64_t i = 0; i < positions.num_elements(); ++i) {
                std::int64_t& value = states.back()[positions.position_of(positions.shape().unravel(i))];
                value = step + (adds ? value : 0);
            }
            for (std::int64_t undone = step % 97 == 96 ? 30 : 0; undone > 0; --undone, states.pop_back())
                editor.draft.undo();
            if (step % 150 == 46)
                test::check_source_conformance(*editor.values(), {states.back().data(), shape, DType::Int64});
        }
    }

    void arithmetic_on_cells_gives_the_bits_of_a_wide_step() {
        std::mt19937_64 random(4);
        constexpr std::int64_t count = 64;
        for (const char* name : {"int8", "uint8", "int16", "uint32", "int64", "uint64", "float16", "bfloat16",
                                 "float32", "float64", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"}) {
            Tensor start = Tensor::uninitialized({count}, DType::parse(name));
            const std::int64_t size_bytes = count * start.dtype().item_bytes();
            std::vector<std::string> changes{" += 3", " -= 100", " *= 7", " /= 2", " *= 0"};
            if (!start.dtype().is_integer())
                changes.insert(changes.end(), {" *= 0.1", " -= inf", " /= inf", " += nan"});
            for (const std::string& change : changes) {
                std::generate_n(start.view().data(), size_bytes, [&] { return static_cast<std::byte>(random()); });
                const auto storage = std::make_shared<MemorySource>(start.view().to_cpu());
                Editor wide(storage);
                Editor cells(storage);
                wide.take("x[:]" + change);
                for (std::int64_t i = 0; i < count; ++i) cells.take("x[" + std::to_string(i) + "]" + change);
                QVERIFY(cells.draft.snapshot()->edits().wide_touching(Region::all({count}), 0).empty());
                const Tensor expected = wide.values()->read_all();
                const Tensor actual = cells.values()->read_all();
                QVERIFY2(std::equal(actual.view().data(), actual.view().data() + size_bytes, expected.view().data()),
                         (name + change).c_str());
            }
        }
    }

    void only_the_steps_since_the_last_check_are_checked() {
        Editor editor("uint8", {"0", "0"});
        for (int step = 0; step < 200; ++step) editor.take(step % 2 == 0 ? "x[0] += 2" : "x[1] = 1");
        QCOMPARE(editor.draft.snapshot()->edits().unchecked(0).size(), 100U);
        editor.check();
        QVERIFY(!editor.draft.snapshot()->needs_check());
        editor.take("x[0] += 55");
        editor.take("x += 0");
        QVERIFY(editor.draft.snapshot()->edits().unchecked(0) == (std::vector<std::int64_t>{200, 201}));
        QVERIFY(editor.refuses_by_check("x[0] += 1", "cannot hold 255 + 1"));
    }

    // The expected texts of floats are NumPy's.
    void floats_round_as_in_numpy() {
        QCOMPARE(Editor("float32", {"3", "nan", "-inf"}).after("x *= 0.1"), "[0.3, nan, -inf]");
        QCOMPARE(Editor("float32", {"9"}).after("x *= 0.1"), "[0.90000004]");
        QCOMPARE(Editor("float32", {"9"}).after("x *= [0.1]"), "[0.9]");
        QCOMPARE(Editor("float16", {"3"}).after("x *= 0.1"), "[0.2998]");
        QCOMPARE(Editor("bfloat16", {"3"}).after("x /= 7"), "[0.428]");
        QCOMPARE(Editor("complex64", {"1+2j"}).after("x /= 3-4j"), "[-0.19999999+0.39999998j]");
        QCOMPARE(Editor("float64", {"1", "inf"}).after("x -= inf"), "[-inf, nan]");
        QCOMPARE(Editor("float32", {"1", "2", "6"}).after("x -= x.mean()"), "[-2.0, -1.0, 3.0]");
    }

    void masks_select_by_exact_comparison() {
        Editor editor("float32", {"nan", "-inf", "7", "0.0001", "-9"});
        QCOMPARE(editor.after("x[np.isnan(x)] = 0"), "[0.0, -inf, 7.0, 0.0001, -9.0]");
        QCOMPARE(editor.after("x[isinf(x)] = 1"), "[0.0, 1.0, 7.0, 0.0001, -9.0]");
        QCOMPARE(editor.after("x[abs(x) < 1e-3] *= 2"), "[0.0, 1.0, 7.0, 0.0002, -9.0]");
        QCOMPARE(editor.after("x[:3][6 <= abs(x[:3])] = 6"), "[0.0, 1.0, 6.0, 0.0002, -9.0]");
        QCOMPARE(Editor("int64", {"9007199254740993", "9007199254740992"}).after("x[x == 9007199254740993] = 0"),
                 "[0, 9007199254740992]");
        QCOMPARE(Editor("uint8", {"200", "3"}).after("x[x < 100] += 100"), "[200, 103]");
        QVERIFY(editor.refuses_at_once("x[1:][x[:4] > 0] = 1", "as in x[1:][x[1:] > 0]"));
        QVERIFY(editor.refuses_at_once("x[x > 0] = [1, 2]", "one value"));
    }

    void nothing_is_cut_or_wrapped() {
        Editor bytes("int8", {"5", "-128", "100"});
        QVERIFY(bytes.refuses_by_check("x[::-1] += 28", "x[::-1] += 28: at [2], int8 cannot hold 100 + 28"));
        QVERIFY(bytes.refuses_by_check("x /= -1", "-128 / -1"));
        QVERIFY(bytes.refuses_by_check("x /= 2", "at [0], int8 cannot hold 5 / 2"));
        QVERIFY(bytes.refuses_by_check("x /= [1, 0, 1]", "-128 / 0"));
        QVERIFY(bytes.refuses_at_once("x /= 0", "by zero"));
        QVERIFY(bytes.refuses_at_once("x *= 0.5", "not a whole number"));
        QVERIFY(bytes.refuses_at_once("x[:] = [1, 2, 300]", "at [2] of the values, int8 cannot hold 300"));
        bytes.other = Editor::row_of("float64", {"1", "2.5", "3"});
        QVERIFY(bytes.refuses_by_check("x[:] = load('f')", "at [1] of the values, int8 cannot hold 2.5"));
        QVERIFY(bytes.refuses_at_once("x[:2] = load('f.npy')", "f.npy: values of the shape (3,) do not broadcast"));
        QCOMPARE(bytes.after("x[:] = load('f')[2]"), "[3, 3, 3]");

        QVERIFY(Editor("uint64", {"18446744073709551615"}).refuses_by_check("x += 1", "cannot hold"));
        QVERIFY(Editor("int64", {"-9223372036854775808"}).refuses_by_check("x *= -1", "cannot hold"));
        QVERIFY(Editor("uint4", {"1"}).refuses_by_check("x -= 2", "cannot hold"));
        QVERIFY(Editor("float16", {"inf", "60000"}).refuses_by_check("x *= 2", "at [1]"));
        QVERIFY(Editor("float32", {"0"}).refuses_by_check("x /= [0]", "0.0 / 0.0"));
        QVERIFY(Editor("float8_e4m3fn", {"448"}).refuses_by_check("x *= 2", "cannot hold"));
        QVERIFY(Editor("float4_e2m1fn", {"6"}).refuses_by_check("x += 1", "cannot hold"));
        QVERIFY(Editor("complex64", {"3e38j"}).refuses_by_check("x *= 2", "cannot hold"));
        QVERIFY(Editor("U3", {"a"}).refuses_at_once("x[0] = 'abcd'", "cannot hold 4 characters"));
        QVERIFY(Editor("bool", {"True"}).refuses_at_once("x += 1", "only be assigned"));
        Editor text("S2", {"a", "b"});
        text.other = Editor::row_of("str", {"ok", "long"});
        QVERIFY(text.refuses_by_check("x[:] = load('f')", "at [1] of the values"));
    }

    void a_list_rounds_each_number_once() {
        // The nearest double lies halfway between two float32s.
        QCOMPARE(Editor("float32", {"0", "0"}).after("x[:] = [1.00000005960464477540, 1.00000005960464477539]"),
                 "[1.0000001, 1.0]");
        QCOMPARE(Editor("complex64", {"0", "0", "0", "0"}).after("x[:] = [1e-3-2e-3j, -4j, 5, (1+1j)]"),
                 "[0.001-0.002j, 0.0-4.0j, 5.0+0.0j, 1.0+1.0j]");
        QVERIFY(Editor("float4_e2m1fn", {"0"}).refuses_at_once("x[:] = [7]", "cannot hold 7"));
        QVERIFY(Editor("float8_e4m3fn", {"0"}).refuses_at_once("x[:] = [inf]", "no infinity"));
    }

    void cells_of_every_dtype_take_values() {
        QCOMPARE(Editor("str", {"a", "b", "c"}).after("x[::2] = ['x; = [', \"it's\"]"), "['x; = [', 'b', \"it's\"]");
        QCOMPARE(Editor("bool", {"0", "0"}).after("x[:] = (True, False)"), "[True, False]");
        QCOMPARE(Editor("complex128", {"1+2j", "3"}).after("x.imag[1] -= 4"), "[1.0+2.0j, 3.0-4.0j]");
        QCOMPARE(Editor("enum(uint8, {'A': 0, 'B': 4})", {"A", "A"}).after("x[1] = 'B'"), "[A, B]");
        QCOMPARE(Editor("datetime64[D]", {"2024-02-28", "NaT"}).after("x += '2 days'"), "[2024-03-01, NaT]");
        Editor lists("ragged(int8)", {"[]", "[1]"});
        QCOMPARE(lists.after("x[:] = [4, 5]"), "[[4, 5], [4, 5]]");
        QCOMPARE(lists.after("x[:] = [[], [6]]"), "[[], [6]]");

        Editor records("[('n', 'uint8'), ('s', 'str'), ('in', [('v', 'int16', (2,))], (2,))]",
                       {"(1, 'a', [([1, 2],), ([3, 4],)])", "(2, 'b', [([5, 6],), ([7, 8],)])"});
        for (const char* text : {"x['s'][0] = 'new'", "x['n'] *= [3, 4]", "x[::-1]['in']['v'][0, :, 1] += 10",
                                 "x['in']['v'].T.ravel()[:2] = x['n']", "x['in']['v'][x['in']['v'] == 4] = 0"})
            records.take(text);
        QCOMPARE(records.after("x['s'][1:] = x['s'][:1]"),
                 "[(3, 'new', [([3, 2],), ([3, 0],)]), (8, 'new', [([8, 16],), ([7, 18],)])]");
        QVERIFY(records.refuses_by_check("x['in']['v'] *= 2000", "at [1], int16 cannot hold 18 * 2000"));
        test::check_source_conformance(*records.values(), records.values()->read_all().view());
    }

    void scattered_steps_own_their_text() {
        Editor editor(make_constant({401, 400}, Scalar::from_text("old")));
        editor.take("x.T.ravel()[::307] = 'a fill'");
        editor.take("x.T.ravel()[1::307] = x.T.ravel()[::307]");
        const Tensor values = editor.values()->read_all();
        editor.draft.revert();
        QCOMPARE(std::ranges::count(values.view().to_vector<std::string>(), "a fill"), 2 * 523);
    }

    void a_view_that_repeats_elements_takes_only_one_value() {
        for (const Layout& layout : {Layout({1000, 4}, {0, 1}), Layout({3, 2}, {1, 1})}) {
            Editor editor("int32", {"1", "2", "3", "4"});
            editor.x = ViewMap({4}, layout, DType::Int32);
            QVERIFY(editor.refuses_at_once("x += 1", "more than once"));
            QVERIFY(editor.refuses_at_once("x[:2].T.reshape(-1)[:] *= 2", "more than once"));
            QVERIFY(editor.refuses_at_once("x[:, :2] = [1, 2]", "more than once"));
            editor.take("x[0, :2] += 10");
            editor.take("x[x == 4] = 0");
            QCOMPARE(Editor::text_of(*editor.draft.snapshot()), "[11, 12, 3, 0]");
        }
    }

    void steps_over_a_trillion_elements_are_scanned_and_checked_at_once() {
        Editor editor(make_constant(huge_shape, 0.0F));
        for (const char* text : {"x[:500_000] = 4", "x += 1", "x[x > 3] *= 2", "x[:, ::2] -= 1", "x[7, :2] = [50, 60]"})
            editor.take(text);
        editor.check();
        QVERIFY(!editor.draft.snapshot()->needs_check());
        const Statistics found = statistics(*editor.values());
        QCOMPARE(found.zeros, 250'000'000'000);
        QCOMPARE(found.maximum->index, Dims({7, 1}));
        QVERIFY(std::abs(found.mean - 5) < 1e-6);
        QVERIFY(editor.refuses_by_check("x[100:] *= 1e38", "at [100, 0], float32 cannot hold 9.0 * 1e+38"));
        QCOMPARE(statistics(*editor.replacement("x = x.T.astype('uint8')")).zeros, found.zeros);

        Editor records(editor.replacement("x = zeros((10**6, 10**5), [('a', 'int8'), ('v', 'int8', (10,))])"));
        records.take("x['v'][..., 3] += 2");
        records.check();
        const ViewMap cells = ViewExpression::parse("x['v']").apply(records.x);
        QCOMPARE(statistics(*records.draft.snapshot()->view(cells)).zeros, 900'000'000'000);
    }

    void a_statement_reads_nothing_and_a_read_only_its_region() {
        const auto storage = std::make_shared<CountingSource>(huge_shape);
        const auto other = std::make_shared<CountingSource>(Shape{1'000'000});
        Editor editor(storage);
        editor.other = other;
        for (const char* text : {"x *= 2", "x += load('f')", "x[0] = x[1]", "x[x > 2000006] = 0"}) editor.take(text);
        QCOMPARE(storage->bytes_read() + other->bytes_read(), 0);
        QCOMPARE(editor.values()->read({{0, 1}, {1, 3}}).view().to_vector<std::int64_t>(), Dims({2000003, 2000006, 0}));
        QVERIFY(storage->bytes_read() + other->bytes_read() < 200);

        Progress cancelled;
        cancelled.cancel();
        QVERIFY(test::fails_with(ErrorKind::Cancelled, "", [&] { editor.draft.check(cancelled); }));
    }

    void copies_within_the_tensor_do_not_multiply_reads() {
        const auto storage = std::make_shared<CountingSource>(Shape{100'000});
        Editor editor(storage);
        for (int i = 0; i < 40; ++i) editor.take("x[1:] = x[:-1]");
        QCOMPARE(test::values_of(*editor.values())[1000], 960);
        QVERIFY(storage->read_count() < 5000);
        QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "save first", [&] {
            for (int i = 0; i < 40; ++i) editor.take("x += x");
        }));
    }

    void a_replacement_is_lazy_and_checked() {
        Editor editor("float32", {"1", "2", "3", "70000"});
        const SourcePtr turned = editor.replacement("x = x.reshape(2, 2).T.astype('int32')");
        editor.take("x[0] = 9");
        QCOMPARE(Editor::text_of(*turned), "[[1, 3], [2, 70000]]");
        test::check_source_conformance(*turned, turned->read_all().view());
        QCOMPARE(Editor::text_of(*editor.replacement("x = x.astype('float16')[:2]")), "[9.0, 2.0]");
        QCOMPARE(Editor::text_of(*editor.replacement("x = np.full((1, 2), 'a,b')")), "[['a,b', 'a,b']]");
        QCOMPARE(editor.replacement("x = ones(3)")->to_string(), "float64 (3,)");
        const SourcePtr zeros = editor.replacement("x = zeros((3, 4), dtype='str')");
        test::check_source_conformance(*zeros, Tensor::zeros({3, 4}, DType::String).view());

        const auto fails_its_check = [&](const char* text, const char* words) {
            const Editor replaced(editor.replacement(text));
            return test::fails_with(ErrorKind::InvalidArgument, words, [&] { replaced.check(); });
        };
        QVERIFY(fails_its_check("x = x.astype('float16')", "at [3] of the values, float16 cannot hold 70000.0"));
        QVERIFY(fails_its_check("x = x.astype('int16').astype('int64')", "int16 cannot hold"));
        editor.take("x *= 1e38");
        QVERIFY(fails_its_check("x = x[::-1]", "x *= 1e38: at [0]"));
    }
};

QTEST_APPLESS_MAIN(StatementTest)
#include "statement_test.moc"
