// Views of records, and of the other dtypes that are not numbers.
#include "core/tensor/fields.h"

#include <QTest>

#include <algorithm>

#include "core/source/memory_source.h"
#include "core/view/plane.h"
#include "core/view/view_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/failure.h"
#include "tests/support/source_conformance.h"

using namespace loupe;
using test::DenseView;

namespace {

const DType point_dtype =
    DType::parse("[('id', 'int16'), ('tag', 'str'), ('in', [('xy', 'float32', (2,)), ('s', 'str')], (3,))]");

/// Every value tells the position of its record.
Tensor numbered_points(const Shape& shape) {
    Tensor points = Tensor::zeros(shape, point_dtype);
    for (std::int64_t i = 0; i < shape.num_elements(); ++i) {
        const std::string n = std::to_string(i);
        const std::string inner = "[([" + n + ", 1], 'a" + n + "'), ([2, " + n + "], ''), ([3, 4], 'c" + n + "')]";
        points.view()
            .slice(Region::element(shape.unravel(i)))
            .fill(Scalar::parse("(" + n + ", 't" + n + "', " + inner + ")", point_dtype));
    }
    return points;
}

Tensor picked(const ConstTensorView& all, const DenseView& view) {
    Tensor values = Tensor::zeros(view.shape, all.dtype());
    for (std::int64_t i = 0; i < std::ssize(view.positions); ++i) {
        values.view()
            .slice(Region::element(view.shape.unravel(i)))
            .fill(all.at(all.shape().unravel(view.positions[i])));
    }
    return values;
}

SourcePtr seen_as(const ConstTensorView& values, const std::string& expression) {
    const ViewMap map = ViewExpression::parse(expression).apply(ViewMap(values.shape(), values.dtype()));
    return make_view(std::make_shared<MemorySource>(values.make_contiguous()), map);
}

std::string first_text(const char* value, const char* dtype, const std::string& expression) {
    const Scalar one = Scalar::parse(value, DType::parse(dtype));
    const Tensor seen = seen_as({one.bytes().data(), Shape{1}, one.dtype()}, expression)->read_all();
    return seen.view().at(Dims(seen.shape().dims().size())).to_string();
}

}  // namespace

class FieldsTest : public QObject {
    Q_OBJECT

private slots:
    void fields_between_random_views_match_the_dense_model() {
        std::mt19937_64 random(1);
        const std::vector<std::vector<std::string>> paths{{"id"}, {"tag"}, {"in"}, {"in", "xy"}, {"in", "s"}};
        const Tensor points = numbered_points({3, 4, 2});
        for (int round = 0; round < 100; ++round) {
            const DenseView before = DenseView::random(points.shape(), 3, random);
            Tensor wanted = picked(points.view(), before);
            std::string expression = before.expression;
            for (const std::string& name : paths[round % paths.size()]) {
                wanted = copy_field(wanted.view(), name);
                expression += "['" + name + "']";
            }
            const DenseView after = DenseView::random(wanted.shape(), 3, random);
            wanted = picked(wanted.view(), after);
            const SourcePtr seen = seen_as(points.view(), expression += after.expression.substr(1));
            QVERIFY2(seen->read_all().view().compare(wanted.view()), expression.c_str());
            if (round < 10) test::check_source_conformance(*seen, wanted.view());
        }
    }

    void a_plane_has_the_axes_of_a_subarray() {
        const ViewMap x({5}, point_dtype);
        Plane plane(ViewExpression::parse("x['in']['xy']"), x);
        plane.set_index(0, 4);
        QCOMPARE(plane.expression().to_string(), "x['in']['xy'][4]");
        QCOMPARE(plane.matrix().shape(), Shape({3, 2}));
        QCOMPARE(plane.matrix().stored_elements()->base_position({2, 1}), 4);
    }

    void type_steps_take_every_dtype() {
        QCOMPARE(first_text("b'\\xc0\\x3f'", "V2", "x.view('bfloat16')"), "1.5");
        QCOMPARE(first_text("ON", "enum(uint8, {'OFF': 0, 'ON': 7})", "x.astype('float32')"), "7.0");
        QCOMPARE(first_text("1970-01-03", "datetime64[D]", "x.astype(int)"), "2");
        QCOMPARE(first_text("1970-01-03", "datetime64[D]", "x.astype('M8[h]').view('i8')"), "48");
        QCOMPARE(first_text("abc", "U3", "x.astype('str')[::-1]"), "'abc'");
        QCOMPARE(first_text("abc", "S3", "x.view('uint8')[1:]"), "98");
        QCOMPARE(first_text("[1, 2]", "ragged(int8)", "x.reshape(1, 1).T"), "[1, 2]");
        QCOMPARE(first_text("0x0102", "uint16", "x.view([('a', 'uint8'), ('b', 'uint8')])['b']"), "1");
    }

    void names_print_as_they_parse() {
        for (const char* text : {"x['a\\nb']", "x[\"it's\"]", "x['it\u2019s']", "x.view([('a', 'uint8')])"})
            QCOMPARE(ViewExpression::parse(text).to_string(), text);
    }

    void mistakes_are_named() {
        const auto refuses = [](const char* text, const char* words) {
            return test::fails_with(ErrorKind::InvalidArgument, words,
                                    [&] { ViewExpression::parse(text).apply(ViewMap({2}, point_dtype)); });
        };
        QVERIFY(refuses("x['nope']", "the fields are 'id', 'tag', 'in'"));
        QVERIFY(refuses("x[0, 'id']", "stands alone"));
        QVERIFY(refuses("x['tag'].view('uint8')", "variable length"));
        QVERIFY(refuses("x['tag'].astype('float32')", "cannot convert"));
    }
};

QTEST_APPLESS_MAIN(FieldsTest)
#include "fields_test.moc"
