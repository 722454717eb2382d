#include <QApplication>
#include <QClipboard>
#include <QTest>

#include <cmath>

#include "tests/support/containers.h"
#include "tests/ui/window_driver.h"

using namespace loupe;
using namespace loupe::test;

namespace {

using Numbers = std::vector<double>;

Numbers shown_numbers(WindowDriver& user) {
    return user.model().tensor_source()->read_all().view().to_vector<double>();
}

void paste_as_text(WindowDriver& user, const QString& text) {
    QGuiApplication::clipboard()->setText(text);
    user.press("Ctrl+V");
}

}  // namespace

class HistoryWindowTest : public QObject {
    Q_OBJECT

private slots:
    void calculates_from_the_selection_and_from_typed_statements() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3}).view());
        user.enter("Ctrl+L", "x.T[::-1]");
        user.enter("Shift+Right", "*= 10");
        QCOMPARE(shown_numbers(user), Numbers({0, 1, 20, 3, 4, 50}));
        user.enter("Ctrl+End Ctrl+K", "= nan");
        user.press("Ctrl+H");
        user.fill_form({{"With", "-1"}});
        user.enter("Ctrl+L", "x[x > 6] = 6");
        QCOMPARE(shown_numbers(user), Numbers({0, 1, 6, -1, 4, 6}));
        QCOMPARE(user.expression(), "x.T[::-1]");
        user.command("clamp");
        user.fill_form({{"Lowest", "0.5"}, {"Highest", "5"}});
        QCOMPARE(shown_numbers(user), Numbers({0.5, 1, 5, 0.5, 4, 5}));
        user.press("Ctrl+Z");
        QCOMPARE(shown_numbers(user), Numbers({0, 1, 6, -1, 4, 6}));
        user.press("Ctrl+Y");
        QCOMPARE(shown_numbers(user), Numbers({0.5, 1, 5, 0.5, 4, 5}));
    }

    void a_whole_statement_replaces_the_begun_one() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3}).view());
        user.enter("Ctrl+K", "x[x < 2] = 9");
        QCOMPARE(user.fact("Value"), "9.0");
    }

    void marks_only_the_cells_that_a_mask_has_changed() {
        WindowDriver user;
        user.drop_values(counting_floats({3}).view());
        user.enter("Ctrl+L", "x[x > 1] = 9");
        QCOMPARE(user.fact("State"), "");
        user.press("Ctrl+End");
        QCOMPARE(user.fact("State"), "edited, not saved");
    }

    void finds_an_overflow_in_the_background_and_does_not_save_it() {
        WindowDriver user;
        user.drop_values(Tensor::from_data_and_shape(std::vector<std::uint8_t>{1, 200}, {2}).view());
        const std::string before = user.folder().read("a.npy");
        user.enter("Ctrl+A", "*=2");
        user.pause();
        QVERIFY2(user.notice().contains("[1]"), qPrintable(user.notice()));
        user.press("Esc Ctrl+S");
        QVERIFY(user.notice().contains("[1]"));
        QCOMPARE(user.folder().read("a.npy"), before);
    }

    void pastes_from_a_spreadsheet_and_from_numpy() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({3, 3}).view());
        user.press("Down Right");
        paste_as_text(user, "1,5\t2\r\n3\t4\r\n");
        QCOMPARE(shown_numbers(user), Numbers({0, 0, 0, 0, 1.5, 2, 0, 3, 4}));
        QCOMPARE(user.model().selection().region().shape(), Shape({2, 2}));
        paste_as_text(user, "array([7., 8.], dtype=float32)");
        QCOMPARE(shown_numbers(user), Numbers({0, 0, 0, 0, 7, 8, 0, 7, 8}));
        paste_as_text(user, "[[1 2 3]\n [4 5 6]]");
        QVERIFY(user.notice().contains("2×3") && user.notice().contains("2×2"));
        user.press("Ctrl+End");
        paste_as_text(user, "1\t2");
        QVERIFY(user.notice().contains("room for 1×1"));
        QCOMPARE(user.model().document()->unsaved_edit_count(), 2);
    }

    void pastes_the_values_of_another_tab_data() {
        QTest::addColumn<int>("side");
        QTest::newRow("spelled out") << 3;
        QTest::newRow("spooled") << 200;
    }
    void pastes_the_values_of_another_tab() {
        QFETCH(int, side);
        WindowDriver user;
        user.drop_values(counting_floats({side, side}).view());
        user.enter("Ctrl+1", "0.1");
        const Numbers copied = shown_numbers(user);
        user.press("Ctrl+A Ctrl+C Del");
        const std::string header =
            "{'descr': '<f8', 'fortran_order': False, 'shape': " + Shape({side, side}).to_string() + "}";
        const auto target = user.folder().write("b.npy", npy_bytes(header, std::string(8 * side * side, '\0')));
        user.drop({target});
        user.press("Ctrl+Home Ctrl+V Ctrl+S");
        QCOMPARE(user.notice(), "");
        QCOMPARE(stored_source(*open_container(target), "")->read_all().view().to_vector<double>(), copied);
    }

    void pastes_what_was_copied_even_after_a_patch() {
        WindowDriver user;
        user.drop_values(counting_floats({3}).view());
        user.enter("Down", "*= 3");
        user.press("Up Ctrl+C");
        user.command("patch in place");
        user.press("Ctrl+Home Ctrl+V");
        QCOMPARE(shown_numbers(user), Numbers({3, 3, 2}));
    }

    void replaces_a_selection_from_a_file() {
        WindowDriver user;
        const auto other = user.folder().write("b.safetensors", checkpoint_of({{"row", {3}}, {"wide", {4}}}));
        user.drop_values(Tensor::zeros({2, 3}).view());
        user.press("Down Shift+End");
        QVERIFY(user.choose_file([&] { user.command("replace from"); }, other));
        QVERIFY(user.fill_form({{"Its tensor", "wide"}}).contains("4"));
        QCOMPARE(user.fill_form({{"Its view", "x[:0:-1]"}}), "");
        QCOMPARE(shown_numbers(user), Numbers({0, 0, 0, 3, 2, 1}));
    }

    void changes_the_structure_and_takes_it_all_back() {
        WindowDriver user;
        const auto path = user.folder().write("a.safetensors", checkpoint_of({{"w", {2, 3}}, {"junk", {2}}}));
        user.drop({path});
        user.command("rename");
        QVERIFY(user.fill_form({{"Name", "junk"}}).contains("taken"));
        user.fill_form({{"Name", "v"}});
        QCOMPARE(user.tabs(), QStringList{"v"});
        user.enter("Ctrl+L", "x.T.astype('float16')");
        user.command("permanent");
        user.fill_form({});
        QCOMPARE(user.expression(), "x");
        user.enter("", "9");
        user.command("add a tensor");
        user.fill_form({{"Name", "ones"}, {"Shape", "2"}, {"Type", "int8"}, {"Value", "1"}});
        QCOMPARE(shown_numbers(user), Numbers({1, 1}));
        user.click_line("junk");
        user.press("Del");
        QCOMPARE(user.lines(), QStringList({"a.safetensors", "ones", "v"}));

        user.press("Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Z");
        QCOMPARE(user.lines(), QStringList({"a.safetensors", "junk", "w"}));
        QVERIFY(!user.model().document()->is_modified());
        user.press("Ctrl+Y Ctrl+Y Ctrl+Y Ctrl+Y Ctrl+Y Ctrl+S");
        const auto saved = open_container(path);
        QCOMPARE(entries_by_name(*saved).size(), 2);
        QCOMPARE(entries_by_name(*saved).at("v").dtype_name, "float16");
        QCOMPARE(stored_source(*saved, "v")->read_all().view().to_vector<double>(), Numbers({9, 3, 1, 4, 2, 5}));
        user.open_tensor("v");
        user.enter("Ctrl+End", "-1");
        QCOMPARE(shown_numbers(user), Numbers({9, 3, 1, 4, 2, -1}));
    }

    void makes_a_transposition_of_a_square_permanent() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 2}).view());
        user.press("Ctrl+T");
        user.command("permanent");
        user.fill_form({});
        QCOMPARE(user.expression(), "x");
        QCOMPARE(shown_numbers(user), Numbers({0, 2, 1, 3}));
    }

    void edits_the_attributes_of_a_file() {
        WindowDriver user;
        const auto path = user.folder().write("a.safetensors", checkpoint_of({{"w", {2}}}));
        user.drop({path});
        user.command("attributes of the file");
        QWidget* dialog = QApplication::activeModalWidget();
        dialog->findChildren<QPushButton*>().front()->click();
        user.fill_form({{"Name", "format"}, {"Value", "pt"}});
        QCOMPARE(dialog->findChild<QTreeWidget*>()->topLevelItem(0)->text(1), "pt");
        dialog->close();
        user.settle();
        QCOMPARE(user.fact("format", "File attributes"), "pt");
        user.press("Ctrl+S");
        QCOMPARE(open_container(path)->attributes("").front().value, "pt");
    }

    void the_history_lists_each_step_and_goes_back_to_it() {
        WindowDriver user;
        user.drop({user.folder().write("a.safetensors", checkpoint_of({{"w", {3}}, {"b", {2}}}))});
        user.enter("", "7");
        user.open_tensor("b");
        user.enter("Ctrl+L", "x[...] += 1");
        user.press("Ctrl+Shift+H");
        auto* list = user.find<QListView>("history");
        QCOMPARE(list->model()->rowCount(), 3);
        QCOMPARE(list->model()->index(1, 0).data().toString(), "1.  w: Set [0] to 7");
        user.click(user.find<QToolButton>("Copy as a command"));
        QVERIFY(QGuiApplication::clipboard()->text().contains("x[...] += 1"));

        user.click(list->viewport(), list->visualRect(list->model()->index(0, 0)).center());
        QCOMPARE(user.model().title(), "w");
        QCOMPARE(shown_numbers(user), Numbers({0, 1, 2}));
        user.click(list->viewport(), list->visualRect(list->model()->index(2, 0)).center());
        QCOMPARE(user.model().title(), "b");
        QCOMPARE(shown_numbers(user), Numbers({1, 2}));
    }

    void makes_a_new_file() {
        WindowDriver user;
        user.press("Ctrl+N");
        QVERIFY(user.choose_file(
            [&] {
                user.fill_form({{"Shape", "2x2"}, {"Value", "3"}});
            },
            user.folder() / "new.npy"));
        QCOMPARE(shown_numbers(user), Numbers({3, 3, 3, 3}));
    }
};

QTEST_MAIN(HistoryWindowTest)
#include "history_window_test.moc"
