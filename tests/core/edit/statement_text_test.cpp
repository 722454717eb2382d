// Statements as text: mistakes, words, NumPy code, and what a paste writes.
#include <QTest>

#include "core/edit/operands.h"
#include "core/edit/printed_array.h"
#include "core/edit/statement.h"
#include "tests/support/failure.h"

using namespace loupe;

namespace {

using Words = std::vector<std::string>;

/// The part of the text that its error points at, if the message has these words.
std::string mistake_in(const std::string& text, std::string_view words) {
    Draft draft(make_constant({2, 3}, 0));
    const auto error = test::failure_of([&] { Statement::parse(text).apply(draft, ViewMap({2, 3}, DType::Int32)); });
    if (!error || !error->span()) return "no error with a span";
    if (std::string_view(error->what()).find(words) == std::string_view::npos) return error->what();
    return text.substr(error->span()->offset, error->span()->length);
}

std::string numpy_of(const char* text, DType dtype = DType::Float32) {
    return Statement::parse(text).to_numpy(ViewMap({2, 3}, dtype));
}

/// The shape and the values with bars between.
std::string read_printed(std::string_view text) {
    const PrintedArray array = parse_printed_array(text).value();
    std::string all = array.shape.to_string();
    for (const std::string& value : array.values) all += "|" + value;
    return all;
}

}  // namespace

class StatementTextTest : public QObject {
    Q_OBJECT

private slots:
    void errors_point_at_the_mistake() {
        QCOMPARE(mistake_in(" x.T[1] =  1.5 ;\n", "cannot hold"), "1.5");
        QCOMPARE(mistake_in("x = 1", "x[...]"), "x = ");
        QCOMPARE(mistake_in("x[0] = ", "a value"), "");
        QCOMPARE(mistake_in("x[0]", "'='"), "");
        QCOMPARE(mistake_in("x[0] == 1", "one of"), "==");
        QCOMPARE(mistake_in("x[0] //= 2", "one of"), "//=");
        QCOMPARE(mistake_in("x[0] = 1; x[1] = 2", "one statement"), ";");
        QCOMPARE(mistake_in("x[0] = x[1] + 2", "in steps"), "+ 2");
        QCOMPARE(mistake_in("x[0] = x[7]", "7"), "7");
        QCOMPARE(mistake_in("x[0] = [1, 2]", "do not broadcast"), "[1, 2]");
        QCOMPARE(mistake_in("x[:] = [[1, 2, 3], [4]]", "the first has 3"), "[4]");
        QCOMPARE(mistake_in("x[0] = [1, [2], 3]", "equally deep"), "[2]");
        QCOMPARE(mistake_in("x[0] = [1, two, 3]", "not a number"), "two");
        QCOMPARE(mistake_in("x[0] = [1, 2", "',' or ']'"), "");
        QCOMPARE(mistake_in("x[0] = " + std::string(100'000, '['), "nested"), "[");
        QCOMPARE(mistake_in("x[x >> 1] = 0", "not a number"), "x >> 1");
        QCOMPARE(mistake_in("x[x > 1][0] = 0", "after the mask"), "[");
        QCOMPARE(mistake_in("x[0] = load(f)", "in quotes"), "f");
        QCOMPARE(mistake_in("x = full(3, 300, 'uint8')", "cannot hold"), "full(3, 300, 'uint8')");
        QCOMPARE(mistake_in("abs(x)[0] = 1", "read-only"), "abs");
    }

    void a_statement_says_what_it_needs() {
        const Statement loading = Statement::parse("x[0] += abs(load('a.npz', name='w')[1])");
        QVERIFY(loading.needs_loader() && !loading.is_replacement());
        QCOMPARE(loading.load()->name.value(), "w");
        const std::string moved = loading.text_loading_from("C:\\it's\n");
        QCOMPARE(Statement::parse(moved).load()->path, "C:\\it's\n");
        QVERIFY(Statement::parse("x = x.T").is_replacement() && !Statement::parse("x = x.T").needs_loader());
        QVERIFY(!Statement::parse("x[...] = x.T").is_replacement() && !Statement::parse("x *= 2").is_replacement());
    }

    void steps_are_said_in_words() {
        const auto words = [](const std::string& text) { return Statement::parse(text).in_words(); };
        QCOMPARE(words("x[0,5]=1.5"), "Set [0, 5] to 1.5");
        QCOMPARE(words("x[:, 2] *= 0.5"), "Multiply [:, 2] by 0.5");
        QCOMPARE(words("x[isnan(x)] = 0"), "Replace NaN with 0");
        QCOMPARE(words("x[0][abs(x[0]) > 6] -= 1"), "Subtract 1 from values of magnitude > 6 in [0]");
        QCOMPARE(words("x[...] += 2"), "Add 2 to all values");
        QCOMPARE(words("x.T[1] /= load('/data/a.npz', 'w')[0]"), "Divide x.T[1] by 'w'[0] from a.npz");
        QCOMPARE(words("x[0] = [" + std::string(100, '1') + "]"), "Set [0] to a list of values");
        QCOMPARE(words("x = x.reshape(2, 3)"), "Replace the tensor with x.reshape(2, 3)");
    }

    void numpy_code_writes_through() {
        QCOMPARE(numpy_of("x[0, 2] = nan"), "x[0, 2] = np.nan\n");
        QCOMPARE(numpy_of("x[0][isinf(x[0])] *= 2"), "x[0][np.isinf(x[0])] *= 2.0\n");
        QCOMPARE(numpy_of("x /= [1, 2, 4]", DType::UInt8), "x //= np.array([1, 2, 4], 'uint8')\n");
        QCOMPARE(numpy_of("x[0] = load('a.npz', 'w').T"), "x[0] = np.load('a.npz')['w'].T\n");
        QCOMPARE(numpy_of("x.T.ravel()[1:3] = 0"),
                 "view = x.T.ravel()\nview[1:3] = 0.0\nx.T[...] = view.reshape((3, 2))\n");
    }

    void written_statements_give_back_their_values() {
        const ViewExpression row = ViewExpression::parse("x[0]");
        QCOMPARE(Statement::write({}, Operator::Assign, " 1e-3 ", DType::Float32), "x[...] = 1e-3");
        QCOMPARE(Statement::write(row, Operator::Add, "\u22121", DType::Int8, Condition::parse("> 6")),
                 "x[0][x[0] > 6] += -1");
        QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "at [1] of the values, '1,5' is not a number", [&] {
            Statement::write(row, Operator::Assign, {2}, {"1", "1,5"}, DType::Float32);
        }));
        const std::vector<std::pair<const char*, Words>> samples{
            {"str", {"x", "a]; 'b\n"}},
            {"S9", {"load('f')", ""}},
            {"enum(int8, {'x': 1, 'a b': 2})", {"x", "a b"}},
            {"timedelta64[s]", {"5 seconds", "NaT"}},
            {"complex64", {"(1+2j)", "nan"}},
            {"ragged(str)", {"[]", "['[']"}},
            {"[('a', 'U1'), ('b', 'int8', (1,))]", {"(')', [1])", "('', [2])"}}};
        for (const auto& [name, values] : samples) {
            const DType dtype = DType::parse(name);
            const ViewMap x({2, 2}, dtype);
            Draft draft(make_constant({2, 2}, Tensor::zeros({}, dtype).view().at({})));
            Statement::parse(Statement::write({}, Operator::Assign, values[0], dtype)).apply(draft, x);
            Statement::parse(Statement::write(row, Operator::Assign, {2}, values, dtype)).apply(draft, x);
            const Tensor got = draft.snapshot()->read_all();
            for (const Dims& index : {Dims{0, 0}, {0, 1}, {1, 1}})
                QCOMPARE(got.view().at(index), Scalar::parse(values[index == Dims{0, 1} ? 1 : 0], dtype));
        }
    }

    void printed_arrays_are_read() {
        QCOMPARE(read_printed("[[ 1.  -2.5]\n [ nan 1e+03]]\n"), "(2, 2)|1.|-2.5|nan|1e+03");
        QCOMPARE(read_printed("array([[[1],\n        [2]]], dtype=int8)"), "(1, 2, 1)|1|2");
        QCOMPARE(read_printed("[ 1. +2.j   -3.5-4.25j  0.+1.e-05j]"), "(3,)|1.+2.j|-3.5-4.25j|0.+1.e-05j");
        QCOMPARE(read_printed("['a b' '...' \"it's]\"]"), "(3,)|'a b'|'...'|\"it's]\"");
        QCOMPARE(read_printed("array([(1, [2., 3.])], dtype=[('a', '<i4'), ('b', '<f4', (2,))])"),
                 "(1,)|(1, [2., 3.])");
        QCOMPARE(read_printed("Parameter containing:\ntensor([-0.5,  1.0], device='cuda:0', grad_fn=<MulBackward0>)"),
                 "(2,)|-0.5|1.0");
        QCOMPARE(read_printed("[1, -2j]"), "(2,)|1|-2j");
        QCOMPARE(read_printed("tensor(3.)"), "()|3.");
        QCOMPARE(read_printed("np.float32(1.5)"), "()|1.5");
        QCOMPARE(read_printed("array([], dtype=float64)"), "(0,)");
        for (const char* other : {"", "1\t2\n3\t4", "array", "tensor of noise", "[1]\t[2]"})
            QVERIFY(!parse_printed_array(other));
        for (const auto& [text, words] : {std::pair{"[1 2 ... 9]", "leaves values out"},
                                          {"tensor([[1],\n ...,\n [2]])", "leaves values out"},
                                          {"[[1 2]\n [3]]", "the first has 2"},
                                          {"[[1] 2]", "uneven"},
                                          {"[1 )]", "uneven"},
                                          {"[[1 2]", "cut off"}}) {
            QVERIFY(test::fails_with(ErrorKind::InvalidArgument, words,
                                     [printed = text] { parse_printed_array(printed); }));
        }
    }
};

QTEST_APPLESS_MAIN(StatementTextTest)
#include "statement_text_test.moc"
