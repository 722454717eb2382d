#include "core/view/expression.h"

#include <QTest>

#include "core/view/expression_parser.h"
#include "core/view/plane.h"
#include "core/view/reshape_suggestions.h"
#include "core/view/view_source.h"
#include "tests/support/counting_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"

using namespace loupe;
using Role = PlaneAxis::Role;

namespace {

ViewMap map_of(std::string_view text) {
    return ViewExpression::parse(text).apply(ViewMap({4, 6, 5}, DType::Float32));
}

Plane plane_of(std::string_view text, const Shape& shape = {4, 6, 5}, DType dtype = DType::Complex64) {
    return {ViewExpression::parse(text), ViewMap(shape, dtype)};
}

/// Whether the error for `text` has `words` and points at `mistake`.
bool points_at(std::string_view text, std::string_view mistake, std::string_view words) {
    const auto error = test::failure_of([&] { map_of(text); });
    return test::fails_with(ErrorKind::InvalidArgument, words, [&] { map_of(text); }) && error && error->span() &&
           text.substr(error->span()->offset, error->span()->length) == mistake;
}

}  // namespace

class ExpressionTest : public QObject {
    Q_OBJECT

private slots:
    void forms_have_numpys_shapes() {
        const std::vector<std::pair<const char*, Shape>> cases{
            {"", {4, 6, 5}},
            {"[3, -1]", {5}},
            {"x[1:3, ..., None, ::-2]", {2, 6, 1, 3}},
            {"x[np.newaxis, None:None:None,]", {1, 4, 6, 5}},
            {"x[()]", {4, 6, 5}},
            {"x[9:]", {0, 6, 5}},
            {"x[9:].reshape(-1, 3)", {0, 3}},
            {".reshape((12, -1))", {12, 10}},
            {"reshape([120])", {120}},
            {"x.reshape((1 + 1) * 2**2, 120 // 8)", {8, 15}},
            {"x[0, 0, :1].reshape(())", {}},
            {"x.flatten()", {120}},
            {"x[:1, :1].squeeze()", {5}},
            {"x[:1, :1].squeeze(axis=1)", {1, 5}},
            {"T", {5, 6, 4}},
            {"x.mT", {4, 5, 6}},
            {"x.transpose()", {5, 6, 4}},
            {"x.permute(-1, 0, 1)", {5, 4, 6}},
            {"x.swapaxes(0, 1)", {6, 4, 5}},
            {"x.view('uint8')[..., 3::4]", {4, 6, 5}},
            {"x.mT.view(dtype=np.complex64)", {4, 5, 3}},
            {"real", {4, 6, 5}},
            {"max(-1)", {4, 6}},
            {"x.sum()", {}},
            {"x.sum(())", {4, 6, 5}},
            {"x.std(axis=(0, 2), keepdims=True)", {1, 6, 1}},
            {"x.mean(keepdims=True, axis=None,)", {1, 1, 1}},
            {"np.abs(angle(x[0]).T)[1:].min(dim=1)", {4}},
            {"\ufeff x[\u22121, \u2026\u00a0]\r\n", {6, 5}},
        };
        for (const auto& [text, shape] : cases) {
            QVERIFY2(map_of(text).shape() == shape, text);
            QVERIFY2(map_of(ViewExpression::parse(text).to_string()) == map_of(text), text);
        }
    }

    void printing_gives_numpy() {
        QCOMPARE(ViewExpression::parse("[ 1:2:1,::-1 ].permute((2,0,1))").to_string(),
                 "x[1:2, ::-1].transpose(2, 0, 1)");
        QCOMPARE(ViewExpression::parse("x[\"it's\"].squeeze(0,1)").to_string(), "x[\"it's\"].squeeze((0, 1))");
        QCOMPARE(ViewExpression::parse("angle(np.abs(x.astype(torch.float)).max(axis=[0,1])).view('<u2')").to_string(),
                 "np.angle(abs(x.astype('float32')).max((0, 1))).view('uint16')");
    }

    void errors_point_at_the_mistake() {
        QVERIFY(points_at("x[0, 6]", "6", "out of bounds for axis 1 with size 6"));
        QVERIFY(points_at("x[0, 0, 0, 1:2]", "1:2", "too many indices"));
        QVERIFY(points_at("x[..., 0, ...]", "...", "only one"));
        QVERIFY(points_at("x[::0]", "::0", "zero"));
        QVERIFY(points_at("x[1.5]", "1.5", "not an integer"));
        QVERIFY(points_at("x[0 1]", "1", "expected ',' or ']'"));
        QVERIFY(points_at("x[0", "", "at the end"));
        QVERIFY(points_at("x[[0, 1]]", "[", "list"));
        QVERIFY(points_at("x['a']", "'a'", "no fields"));
        QVERIFY(points_at("x[99999999999999999999]", "99999999999999999999", "64 bits"));
        QVERIFY(points_at("x.T.reshape(7, -1)[0]", ".reshape(7, -1)", "not a multiple of 7"));
        QVERIFY(points_at("x.reshape(-1, -1)", ".reshape(-1, -1)", "only one"));
        QVERIFY(points_at("x.reshpe(2)", "reshpe", "use reshape"));
        QVERIFY(points_at("x.transpose(0, 1)", ".transpose(0, 1)", "swapaxes"));
        QVERIFY(points_at("x.squeeze(0)", ".squeeze(0)", "size is 4"));
        QVERIFY(points_at("x.astype('float17')", "'float17'", "no dtype"));
        QVERIFY(points_at("x.astype()", ")", "a dtype"));
        QVERIFY(points_at("x.view('float64')", ".view('float64')", "holds 20 bytes"));
        QVERIFY(points_at("x.sum().view('uint8')", ".view('uint8')", "no axis"));
        QVERIFY(points_at("x.sum(0, 1)", "1", "tuple"));
        QVERIFY(points_at("x.sum((0, -3))", ".sum((0, -3))", "twice"));
        QVERIFY(points_at("abs(x.max(3))", ".max(3)", "axis"));
        QVERIFY(points_at("x.std(ddof=1)", "ddof", "keepdims"));
        QVERIFY(points_at("x.abs()", "abs", "write abs(x)"));
        QVERIFY(points_at("abs(x", "", "expected ')'"));
        QVERIFY(points_at("abs()", ")", "the tensor, x"));
        QVERIFY(points_at("np.log(x)", "log", "abs, angle"));
        QVERIFY(points_at("weights[0]", "weights", "the tensor, x"));
        QVERIFY(points_at("x[" + std::string(9999, '('), "(", "nested"));
        std::string longest = "x";
        for (int step = 0; step < 256; ++step) longest += ".T";
        QCOMPARE(std::ssize(ViewExpression::parse(longest).steps), 256);
        QVERIFY(points_at(longest + "[0]", "[0]", "at most 256 steps"));
        QVERIFY(points_at("abs(" + longest + ")", ".T", "at most 256 steps"));
        QCOMPARE(point_at("x[\u2026, 9]", {7, 1}), "x[\u2026, 9]\n     ^");
    }

    void typed_indices_and_ranges_parse() {
        QCOMPARE(parse_integers(" 2, -3 "), (Dims{2, -3}));
        QCOMPARE(parse_integers("[2, 3]"), (Dims{2, 3}));
        QCOMPARE(parse_slice("10::2"), (Slice{10, {}, 2}));
        QVERIFY(test::fails_with(ErrorKind::InvalidArgument, "range", [] { parse_slice("7"); }));
    }

    void typing_moves_the_controls() {
        const Plane plane = plane_of("x.reshape(2, 12, 5)[..., -1, 1::2].T");
        QCOMPARE(plane.stack().to_string(), "x.reshape(2, 12, 5)");
        QCOMPARE(plane.axis_of(Role::Rows), 2);
        QCOMPARE(plane.axis_of(Role::Columns), 0);
        QCOMPARE(plane.axes()[1].index, 11);
        QCOMPARE(plane.expression().to_string(), "x.reshape(2, 12, 5)[:, 11, 1::2].T");
        QCOMPARE(plane_of("x[1:3]").expression().to_string(), "x[1:3][0]");
    }

    void controls_rewrite_the_expression() {
        Plane plane = plane_of("x");
        plane.set_index(0, 3);
        QCOMPARE(plane.expression().to_string(), "x[3]");
        plane.set_role(0, Role::Columns);
        plane.set_slice(1, {2, 5});
        QCOMPARE(plane.expression().to_string(), "x[:, 2:5, 0].T");
        QCOMPARE(plane.all_slices().shape(), (Shape{4, 3, 5}));
        QVERIFY(!plane.go_to({1, 0, 4}));
        QCOMPARE(plane.go_to({1, 3, 4}), (std::pair<std::int64_t, std::int64_t>(1, 1)));
        plane.set_role(1, Role::Index);
        QCOMPARE(plane.expression().to_string(), "x[:, 3, 4]");
        QCOMPARE(plane.matrix().shape(), (Shape{4, 1}));
        QCOMPARE(plane.reshaped({2, -1}).reshaped({-1, 3}).expression().to_string(), "x.reshape(-1, 3)");
    }

    void controls_act_after_the_last_derived_step() {
        Plane plane = plane_of("x[::2].sum(1, keepdims=True).T");
        plane.set_index(0, 4);
        QCOMPARE(plane.expression().to_string(), "x[::2].sum(1, keepdims=True).T[4]");
        QCOMPARE(plane_of("abs(x[1])").axes().size(), 2U);
        QCOMPARE(plane_of("abs(x)[1]").axes().size(), 3U);
    }

    void choosing_a_complex_part_keeps_the_controls() {
        Plane plane = plane_of("x[2, 1:].T");
        QCOMPARE(plane.complex_part(), ComplexPart::Whole);
        plane.set_complex_part(ComplexPart::Phase);
        QCOMPARE(plane.expression().to_string(), "np.angle(x)[2, 1:].T");
        plane = plane.reshaped({24, 5});
        plane.set_complex_part(ComplexPart::Imaginary);
        QCOMPARE(plane.complex_part(), ComplexPart::Imaginary);
        QCOMPARE(plane.expression().to_string(), "x.imag.reshape(24, 5)");
        plane.set_complex_part(ComplexPart::Whole);
        QCOMPARE(plane.expression().to_string(), "x.reshape(24, 5)");
        QVERIFY(!plane_of("abs(x.real)").complex_part());
    }

    void scalars_and_empty_tensors_have_planes() {
        QCOMPARE(plane_of("x", {}).matrix().shape(), (Shape{1, 1}));
        QCOMPARE(plane_of("x", {0, 3, 2}).matrix().shape().num_elements(), 0);
        QCOMPARE(plane_of("x", {3, 0, 2}).expression().to_string(), "x[0]");
    }

    void a_plane_shows_what_its_expression_names() {
        std::mt19937_64 random(1);
        for (int round = 0; round < 500; ++round) {
            const auto base = std::make_shared<test::CountingSource>(test::random_shape(random));
            test::DenseView dense = test::DenseView::random(base->shape(), 4, random);
            const Plane plane = plane_of(dense.expression, base->shape(), base->dtype());
            dense.positions.resize(static_cast<std::size_t>(plane.matrix().shape().num_elements()));
            QVERIFY2(test::values_of(*make_view(base, plane.matrix())) == dense.positions, dense.expression.c_str());
            QVERIFY(dense.shape.ndim() > 2 || plane.map().shape() == dense.shape);
        }
    }

    void reshape_suggests_factors() {
        QCOMPARE(divisors_of(36), (Dims{1, 2, 3, 4, 6, 9, 12, 18, 36}));
        QCOMPARE(suggest_shapes({768, 768}, {}, 8).front(), (Dims{12, 64, 768}));
        QCOMPARE(suggest_shapes({768, 2304}, {3}, 8).front(), (Dims{3, 256, 2304}));
        QVERIFY(suggest_shapes({768, 768}, {7}, 8).empty());
        for (const Dims& dims : suggest_shapes({50257, 768}, {}, 20)) QCOMPARE(Shape(dims).num_elements(), 50257 * 768);
    }
};

QTEST_APPLESS_MAIN(ExpressionTest)
#include "expression_test.moc"
