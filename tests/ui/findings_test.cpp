#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTest>

#include <cmath>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/ui/window_driver.h"
#include "ui/panels/contents_delegate.h"

using namespace loupe;
using namespace loupe::test;
using ui::OverviewTable;

namespace {

/// Three layers; the second has a NaN at [2, 30, 7].
void write_layers(hid_t file) {
    const Id group = create_group(file, "layers");
    Tensor values = counting_floats({3, 40, 50});
    write_dataset(group, "a", values.view());
    values.view().slice({2, 30, 7}).fill(NAN);
    write_dataset(group, "b", values.view());
    write_dataset(group, "c", Tensor::zeros({4}).view());
    write_dataset(file, "top", counting_floats({90, 90}).view());
}

QStringList column_of(const QTableView& table, int column) {
    QStringList texts;
    for (int row = 0; row < table.model()->rowCount(); ++row)
        texts << table.model()->index(row, column).data().toString();
    return texts;
}

}  // namespace

class FindingsTest : public QObject {
    Q_OBJECT

private slots:
    void reads_the_statistics_of_each_scope_with_the_edits() {
        WindowDriver user;
        const auto statistic = [&](const QString& name) {
            user.pause();
            return user.fact(name, "Statistics");
        };
        user.drop_values(counting_floats({2, 3, 4}).view());
        QCOMPARE(statistic("Mean"), "5.5");
        user.enter("Ctrl+End Up", "-100");
        QCOMPARE(statistic("Minimum"), "-100 [1,3]");
        user.press("Ctrl+Home Down Right Shift+Down");
        user.click(user.find<QAbstractButton>("Selection"));
        QCOMPARE(statistic("Maximum"), "9 [2,1]");
        user.click(user.find<QAbstractButton>("Tensor"));
        QCOMPARE(statistic("Count"), "24");
        user.click_fact("Maximum", "Statistics");
        QCOMPARE(user.expression(), "x[1]");
        QCOMPARE(user.fact("Value"), "23.0");
    }

    void is_asked_before_a_huge_scan() {
        const Sample sample([](hid_t file) {
            const Id dataset = create_dataset(file, "w", H5T_NATIVE_FLOAT, {1'000'000, 1'000'000}, chunked({64, 64}));
            write_values(dataset, Tensor::from_data_and_shape(std::vector{NAN}, {1, 1}).view(), {999'999, 5});
        });
        WindowDriver user;
        user.drop({sample.path()});
        user.pause();
        QCOMPARE(user.fact("Not read yet", "Statistics"), "scan 3.64 TiB ›");
        user.click_fact("Not read yet", "Statistics");
        QCOMPARE(user.fact("Zeros", "Statistics"), "999,999,999,999");
        user.click_fact("NaN", "Statistics");
        QCOMPARE(user.fact("In file"), "[999999, 5]");

        user.press("Ctrl+I");
        QCOMPARE(column_of(*user.find<QTableView>(), OverviewTable::Flags), QStringList(""));
        user.click(user.find<QAbstractButton>("scan"));
        QCOMPARE(column_of(*user.find<QTableView>(), OverviewTable::Flags), QStringList("NaN"));
    }

    void is_told_that_the_statistics_are_incomplete() {
        const Sample sample([](hid_t file) { write_with_damaged_chunk(file, counting_floats({8, 8}).view()); });
        WindowDriver user;
        user.drop({sample.path()});
        user.pause();
        QCOMPARE(user.fact("Incomplete", "Statistics"), "16 unreadable");
        user.enter("Ctrl+F", "> 0");
        QVERIFY(user.find<QLabel>("found")->text().contains("Incomplete"));
        user.press("Ctrl+I");
        QCOMPARE(column_of(*user.find<QTableView>(), OverviewTable::Flags), QStringList("unreadable"));
    }

    void finds_matches_in_every_slice_and_steps_through_them() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4, 5}).view());
        user.enter("Ctrl+L", "x[0, ::2, 1::3].T");
        user.enter("Ctrl+F", "x >= 34");
        QVERIFY(user.find<QLabel>("found")->text().startsWith("5 matches"));
        QCOMPARE(user.expression(), "x[1, ::2, 1::3].T");
        QCOMPARE(user.fact("Value"), "34.0");
        user.press("Return");
        QCOMPARE(user.fact("In file"), "[2, 0, 1]");
        user.press("Return");
        QCOMPARE(user.find<ui::FindPanel>()->findChild<QListWidget*>()->currentItem()->text().simplified(),
                 "[2, 0, 1] 51.0");
        user.press("Esc Shift+F3 Shift+F3 Shift+F3");
        QCOMPARE(user.fact("Value"), "54.0");
        user.enter("", "0");
        user.pause();
        QVERIFY(user.find<QLabel>("found")->text().startsWith("4 matches"));
        user.enter("Ctrl+F", "x > banana");
        QCOMPARE(user.find<QLineEdit>("find")->selectedText(), "banana");
    }

    void cannot_search_without_a_tab() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4}).view());
        user.press("Ctrl+F Ctrl+W");
        user.click(user.find<QLineEdit>("find"));
        user.type("nan");
        user.press("Esc");
        QCOMPARE(user.find<QLineEdit>("find")->text(), "");
    }

    void reaches_the_nan_of_a_dropped_file_in_one_click() {
        const Sample sample(write_layers);
        WindowDriver user;
        user.drop({sample.path()});
        user.pause();
        const QModelIndex file = user.tree().model()->index(0, 0);
        const QRect badge = ui::ContentsDelegate::parts_of(file, user.tree().visualRect(file), true).badge;
        user.click(user.tree().viewport(), badge.center());
        QCOMPARE(user.model().title(), "layers/b");
        QCOMPARE(user.fact("In file"), "[2, 30, 7]");
        QVERIFY(user.canvas().camera().shows_numbers() && user.canvas().camera().shows_whole({30, 7}));

        user.enter("", "0");
        user.pause();
        QVERIFY(ui::ContentsDelegate::parts_of(file, user.tree().visualRect(file), true).badge.isEmpty());
        QVERIFY(user.answer("Ctrl+W", QMessageBox::Discard));
        user.pause();
        QCOMPARE(ui::ContentsDelegate::parts_of(file, user.tree().visualRect(file), true).badge, badge);
    }

    void sorts_the_overview_and_opens_a_tensor_from_it() {
        const Sample sample(write_layers);
        WindowDriver user;
        user.drop({sample.path()});
        user.pause();
        user.click_line("a.h5");
        QCOMPARE(user.tabs(), QStringList({"top", "Overview"}));
        auto* table = user.find<QTableView>();
        const QAbstractItemModelTester tester(table->model());
        user.pause();
        QCOMPARE(column_of(*table, OverviewTable::Flags), QStringList({"", "NaN", "all zero", ""}));
        const QPoint title(table->columnViewportPosition(OverviewTable::Maximum) + 30, 10);
        user.click(table->horizontalHeader()->viewport(), title);
        QCOMPARE(column_of(*table, OverviewTable::Maximum), QStringList({"0", "5999", "5999", "8099"}));
        user.click(table->viewport(), table->visualRect(table->model()->index(1, OverviewTable::Maximum)).center());
        QCOMPARE(user.model().title(), "layers/a");
        QCOMPARE(user.fact("Value"), "5999.0");
        user.press("Ctrl+Shift+W");
        QCOMPARE(user.tabs(), QStringList());
    }

    void finds_every_action_in_the_palette() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3}).view());
        user.press("Ctrl+Shift+P");
        user.type("transp");
        const auto* list = user.find<QTreeWidget>("commands");
        QCOMPARE(list->topLevelItemCount(), 1);
        QCOMPARE(list->topLevelItem(0)->text(1), "Ctrl+T");
        user.press("Return");
        QCOMPARE(user.expression(), "x.T");
        user.command("copy python");
        QVERIFY(QGuiApplication::clipboard()->text().contains("a.npy"));
        QVERIFY(user.canvas().hasFocus());
    }
};

QTEST_MAIN(FindingsTest)
#include "findings_test.moc"
