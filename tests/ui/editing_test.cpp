#include <QTest>

#include "tests/ui/window_driver.h"
#include "ui/common/symbol_button.h"

using namespace loupe;
using namespace loupe::test;

namespace {

using Floats = std::vector<float>;

/// The last `count` floats of a file, which in an .npy file are its values.
Floats stored_floats(const WindowDriver& user, std::size_t count, std::string_view name = "a.npy") {
    const std::string bytes = user.folder().read(name);
    Floats values(count);
    std::memcpy(values.data(), bytes.data() + bytes.size() - count * sizeof(float), count * sizeof(float));
    return values;
}

}  // namespace

class EditingTest : public QObject {
    Q_OBJECT

private slots:
    void edits_through_a_reshape_undoes_and_saves() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3}).view());
        user.enter("Ctrl+L", "x.T.reshape(2, 3)");
        user.enter("Right", "-1.5");
        user.enter("Ctrl+End", "99");
        user.press("Ctrl+Z");
        QCOMPARE(user.fact("Value"), "5.0");
        QVERIFY(user.window().windowTitle().startsWith("•"));
        QCOMPARE(stored_floats(user, 6), Floats({0, 1, 2, 3, 4, 5}));
        user.press("Ctrl+S");
        QCOMPARE(stored_floats(user, 6), Floats({0, 1, 2, -1.5, 4, 5}));
        QCOMPARE(user.window().windowTitle(), "a.npy — Tensorloupe");
        user.press("Ctrl+Z Ctrl+S");
        QCOMPARE(stored_floats(user, 6), Floats({0, 1, 2, 3, 4, 5}));
        user.press("Ctrl+Shift+Z Ctrl+Shift+Z Ctrl+S");
        QCOMPARE(stored_floats(user, 6), Floats({0, 1, 2, -1.5, 4, 99}));
        QCOMPARE(user.folder().listing(), "a.npy");
    }

    void marks_an_edited_cell_until_it_is_saved() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 3}).view());
        const auto corner = [&] {
            const QPoint point = user.canvas().rect_of({1, 1}).topLeft().toPoint() + QPoint(2, 2);
            return user.canvas().viewport()->grab().toImage().pixelColor(point);
        };
        user.enter("Down Right", "4");
        QCOMPARE(corner(), ui::theme().unsaved);
        user.press("Ctrl+S");
        QVERIFY(corner() != ui::theme().unsaved);
    }

    void fills_and_zeroes_a_selection() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3}).view());
        user.enter("Ctrl+A Ctrl+D", "7");
        user.press("Ctrl+End Shift+Up Del Ctrl+S");
        QCOMPARE(stored_floats(user, 6), Floats({7, 7, 0, 7, 7, 0}));
    }

    void saves_the_value_that_is_being_typed() {
        WindowDriver user;
        user.drop_values(counting_floats({2}).view());
        user.type("8");
        user.press("Esc Down");
        user.type("9");
        user.press("Ctrl+S");
        QCOMPARE(stored_floats(user, 2), Floats({0, 9}));
    }

    void types_one_value_while_an_axis_plays() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({50, 2, 2}).view());
        user.click(user.find<QWidget>("axis_0")->findChild<QAbstractButton*>());
        for (const char* digit : {"1", "2", "5"}) {
            user.type(digit);
            QTest::qWait(80);
        }
        user.press("Ctrl+S");
        const Floats stored = stored_floats(user, 200);
        QCOMPARE(std::ranges::count(stored, 0), 199);
        QCOMPARE(std::ranges::max(stored), 125.0F);
    }

    void cannot_export_a_slice_over_its_own_file() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 2, 3}).view());
        const std::string before = user.folder().read("a.npy");
        QVERIFY(user.choose_file("Ctrl+E", user.folder() / "a.npy"));
        QVERIFY(user.notice().contains("is open"));
        QCOMPARE(user.folder().read("a.npy"), before);
    }

    void refuses_a_value_that_the_dtype_cannot_hold() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({2, 2}, DType::UInt8).view());
        for (const char* text : {"300", "1.5", "nan", "12abc"}) {
            user.enter("", text);
            QVERIFY2(user.notice().contains(text), text);
            user.press("Esc");
        }
        QVERIFY(!user.model().document()->is_modified());
    }

    void undo_goes_back_to_the_slice_of_the_edit() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 2, 2}).view());
        user.enter("Ctrl+G", "2, 1, 0");
        user.enter("", "-1");
        user.press("Alt+Left Ctrl+Home Ctrl+Z");
        QCOMPARE(user.fact("In file"), "[2, 1, 0]");
        QCOMPARE(user.fact("Value"), "10.0");
    }

    void saves_under_another_name() {
        WindowDriver user;
        user.drop_values(counting_floats({2}).view());
        user.enter("", "5");
        QVERIFY(user.choose_file("Ctrl+Shift+S", user.folder() / "b"));
        QCOMPARE(stored_floats(user, 2), Floats({0, 1}));
        QCOMPARE(stored_floats(user, 2, "b.npy"), Floats({5, 1}));
        QCOMPARE(user.window().windowTitle(), "b.npy — Tensorloupe");
    }

    void exports_the_view_with_its_edits() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 2, 3}).view());
        user.enter("Ctrl+L", "x[1, :, ::2].T");
        user.enter("", "-1");
        QVERIFY(user.choose_file("Ctrl+E", user.folder() / "view.npy"));
        QCOMPARE(stored_floats(user, 4, "view.npy"), Floats({-1, 9, 8, 11}));
        QVERIFY(user.folder().read("view.npy").find("(2, 2)") != std::string::npos);
        QVERIFY(user.model().document()->is_modified());
    }

    void is_asked_before_closing_with_edits_data() {
        QTest::addColumn<QString>("keys");
        for (const char* keys : {"Ctrl+W", "Ctrl+Shift+W", "Ctrl+Q"}) QTest::newRow(keys) << keys;
    }
    void is_asked_before_closing_with_edits() {
        QFETCH(QString, keys);
        for (const auto button : {QMessageBox::Save, QMessageBox::Discard}) {
            WindowDriver user;
            const auto is_open = [&] { return user.window().isVisible() && !user.tabs().isEmpty(); };
            user.drop_values(counting_floats({2}).view());
            user.enter("", "5");
            QVERIFY(user.answer(keys, QMessageBox::Cancel));
            QVERIFY(is_open() && user.model().document()->is_modified());
            QVERIFY(user.answer(keys, button));
            QVERIFY(!is_open());
            QCOMPARE(stored_floats(user, 2), Floats({button == QMessageBox::Save ? 5.0F : 0.0F, 1}));
        }
    }

    void keeps_the_edits_and_the_window_when_a_save_fails() {
        WindowDriver user;
        user.drop_values(counting_floats({10'000}).view());
        user.enter("Ctrl+1 Ctrl+End", "5");
        {
            const FileSizeLimit limit(20'000);
            QVERIFY(user.answer("Ctrl+Q", QMessageBox::Save));
        }
        QVERIFY(user.window().isVisible());
        QVERIFY(user.notice().contains("a.npy"));
        QCOMPARE(stored_floats(user, 1), Floats{9999});
        user.press("Ctrl+S");
        QCOMPARE(stored_floats(user, 1), Floats{5});
    }
};

QTEST_MAIN(EditingTest)
#include "editing_test.moc"
