#include <QClipboard>
#include <QGuiApplication>
#include <QScrollBar>
#include <QSlider>
#include <QTest>

#include <cmath>
#include <limits>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/ui/window_driver.h"
#include "ui/common/symbol_button.h"
#include "ui/common/theme.h"

using namespace loupe;
using namespace loupe::test;

class ViewingTest : public QObject {
    Q_OBJECT

private slots:
    void types_an_expression_and_the_controls_follow() {
        WindowDriver user;
        user.drop_values(counting_floats({6, 20}).view());
        user.enter("Ctrl+L", "reshape(6, 4, -1)[3, :, ::-2].T");
        QVERIFY(user.canvas().hasFocus());
        QCOMPARE(user.find<QWidget>("axis_0")->findChild<QSlider*>()->value(), 3);
        QCOMPARE(user.find<QWidget>("axis_2")->findChild<QLineEdit*>()->text(), "::-2");
        user.enter("Ctrl+G", "1, 2");
        QCOMPARE(user.fact("In view"), "[1, 2]");
        QCOMPARE(user.fact("In file"), "[3, 12]");
        QCOMPARE(user.fact("Value"), "72.0");
        QCOMPARE(user.fact("Bits"), "0 10000101 00100000000000000000000");
    }

    void moves_the_controls_and_the_expression_follows() {
        WindowDriver user;
        user.drop_values(counting_floats({5, 4, 3}).view());
        QCOMPARE(user.expression(), "x[0]");
        auto* slider = user.find<QWidget>("axis_0")->findChild<QSlider*>();
        user.drag(slider, {6, slider->height() / 2}, {slider->width() + 20, slider->height() / 2});
        QCOMPARE(user.expression(), "x[4]");
        user.click(user.find<QWidget>("axis_1")->findChild<QLineEdit*>());
        user.enter("Ctrl+A", "1::2");
        user.press("Ctrl+T Alt+Left");
        QCOMPARE(user.expression(), "x[3, 1::2].T");
        QCOMPARE(user.fact("Value"), "39.0");
    }

    void plays_through_an_axis() {
        WindowDriver user;
        user.drop_values(counting_floats({500, 2, 2}).view());
        auto* play = user.find<QWidget>("axis_0")->findChild<QAbstractButton*>();
        user.click(play);
        QTRY_VERIFY_WITH_TIMEOUT(user.model().plane().axes()[0].index >= 3, 60'000);
        user.click(play);
        const QString paused = user.expression();
        QTest::qWait(100);
        QCOMPARE(user.expression(), paused);
    }

    void reshapes_from_a_suggestion() {
        WindowDriver user;
        user.drop_values(counting_floats({768}).view());
        user.press("Ctrl+R");
        user.type("12,");
        user.press("Down Return");
        const Shape shape = user.model().plane().stack().apply(user.model().tensor().map).shape();
        QVERIFY(shape.ndim() > 1);
        QCOMPARE(shape[0], 12);
        user.enter("Ctrl+R", "5, -1");
        QVERIFY(user.find<QLineEdit>("prompt")->isVisible());
        user.press("Esc");
        QCOMPARE(user.model().plane().stack().apply(user.model().tensor().map).shape(), shape);
    }

    void keeps_the_view_after_a_bad_expression() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4}).view());
        user.enter("Ctrl+L", "x.T");
        user.enter("Ctrl+L", "x[1, 44]");
        QVERIFY(user.find<QLabel>("expression_error")->text().contains("44"));
        QCOMPARE(user.find<QLineEdit>("expression")->selectedText(), "44");
        QCOMPARE(user.model().sheet()->rows(), 4);
        user.press("Esc");
        QCOMPARE(user.expression(), "x.T");
    }

    void selects_with_keys_and_copies_exact_values() {
        WindowDriver user;
        const std::vector<std::int64_t> values{0, 1, 2, std::numeric_limits<std::int64_t>::max(), 4, -5};
        user.drop_values(Tensor::from_data_and_shape(values, {3, 2}).view());
        user.press("Ctrl+End Shift+Up Shift+Left Ctrl+C");
        QCOMPARE(QGuiApplication::clipboard()->text().trimmed(), "2\t9223372036854775807\n4\t-5");
    }

    void selects_with_the_mouse() {
        WindowDriver user;
        user.drop_values(counting_floats({8, 6}).view());
        QWidget* cells = user.canvas().viewport();
        user.drag(cells, user.center_of({4, 3}), user.center_of({2, 1}));
        QVERIFY(user.model().selection() == ui::CellSelection({{4, 3}, {2, 1}}));
        user.click(cells, user.center_of({7, 5}), Qt::ShiftModifier);
        QVERIFY(user.model().selection() == ui::CellSelection({{4, 3}, {7, 5}}));
        user.click(cells, QPoint(user.center_of({0, 2}).x(), 8));
        QVERIFY(user.model().selection() == ui::CellSelection({{0, 2}, {7, 2}}));
    }

    void zooms_out_to_a_heat_map_and_back_into_a_cell() {
        WindowDriver user;
        user.drop_values(counting_floats({3000, 500}).view());
        user.press("Ctrl+1");
        user.turn_wheel(-2);
        QCOMPARE(user.canvas().camera().rows.first_visible(), 6);
        user.turn_wheel(-40, Qt::ControlModifier);
        QTRY_COMPARE_WITH_TIMEOUT(user.canvas().camera().rows.scrollable_px(), 0.0, 60'000);
        user.settle();
        QVERIFY(!user.canvas().camera().shows_numbers());
        QVERIFY(user.color_of({200, 250}) != user.color_of({2500, 250}));
        user.click(user.canvas().viewport(), user.center_of({2000, 100}));
        user.press("Ctrl+1");
        const ui::Cell cursor = user.model().selection().cursor;
        QVERIFY(std::abs(cursor.row - 2000) < 10);
        QVERIFY(user.canvas().camera().shows_numbers() && user.canvas().camera().shows_whole(cursor));
    }

    void tells_nan_and_the_infinities_apart() {
        WindowDriver user;
        user.drop_values(
            Tensor::from_data_and_shape(std::vector<float>{0, NAN, INFINITY, -INFINITY, -1, 1}, {2, 3}).view());
        user.press("Ctrl+2");
        QCOMPARE(user.color_of({0, 1}), ui::theme().nan);
        QCOMPARE(user.color_of({0, 2}), ui::theme().positive_infinity);
        QCOMPARE(user.color_of({1, 0}), ui::theme().negative_infinity);
        QCOMPARE(user.color_of({1, 1}), ui::theme().negative);
        QCOMPARE(user.color_of({1, 2}), ui::theme().positive);
    }

    void shows_a_scalar_a_vector_and_nothing() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4}).view());
        user.enter("Ctrl+L", "x[2, 1]");
        QCOMPARE(user.fact("Value"), "9.0");
        user.enter("Ctrl+L", "x[1]");
        user.press("Ctrl+End");
        QCOMPARE(user.fact("In view"), "[3]");
        user.enter("Ctrl+L", "x[3:]");
        user.press("Ctrl+End Del Ctrl+2");
        user.type("1");
        QCOMPARE(user.fact("Value"), "");
        QVERIFY(!user.model().document()->is_modified());
    }

    void reaches_the_last_cell_of_a_huge_dataset_data() {
        QTest::addColumn<qint64>("rows");
        QTest::addColumn<qint64>("columns");
        QTest::newRow("square") << 1'000'000LL << 1'000'000LL;
        QTest::newRow("tall") << 3'000'000'000LL << 2LL;
    }
    void reaches_the_last_cell_of_a_huge_dataset() {
        QFETCH(qint64, rows);
        QFETCH(qint64, columns);
        const Sample sample([&](hid_t file) {
            const Id dataset = create_dataset(file, "w", H5T_NATIVE_FLOAT, {rows, columns}, chunked({4096, 2}));
            write_values(dataset, counting_floats({2, 2}).view(), {rows - 2, columns - 2});
        });
        WindowDriver user;
        user.drop({sample.path()});
        user.press("Ctrl+1");
        QCOMPARE(user.fact("State"), "never written");
        for (QScrollBar* bar : {user.canvas().verticalScrollBar(), user.canvas().horizontalScrollBar()})
            user.drag(bar, {6, 6}, {bar->width() - 1, bar->height() - 1});
        QVERIFY(user.canvas().camera().shows_whole({rows - 1, columns - 1}));
        user.click(user.canvas().viewport(), user.center_of({rows - 1, columns - 1}));
        QCOMPARE(user.fact("Value"), "3.0");
        user.press("Ctrl+2 Ctrl+Home Ctrl+1 Ctrl+End Up");
        QCOMPARE(user.fact("In file"), QString("[%1, %2]").arg(rows - 2).arg(columns - 1));
        QCOMPARE(user.fact("Value"), "1.0");
    }

    void shows_the_cells_around_a_damaged_chunk() {
        const Sample sample([](hid_t file) { write_with_damaged_chunk(file, counting_floats({8, 8}).view()); });
        WindowDriver user;
        user.drop({sample.path()});
        QVERIFY(user.notice().contains("chunk"));
        user.enter("Ctrl+G", "7, 3");
        QCOMPARE(user.fact("Value"), "59.0");
        user.press("Right");
        QCOMPARE(user.fact("Value"), "");
        QVERIFY(!user.fact("Unreadable").isEmpty());
    }
};

QTEST_MAIN(ViewingTest)
#include "viewing_test.moc"
