#include <QAbstractItemModelTester>
#include <QFileOpenEvent>
#include <QPushButton>
#include <QTest>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/ui/window_driver.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

using namespace loupe;
using namespace loupe::test;

namespace {

std::filesystem::path write_model(const ScratchFolder& folder) {
    return folder.write("model.safetensors", checkpoint_of({{"h.0.weight", {4, 6}},
                                                            {"h.10.weight", {4, 6}},
                                                            {"h.2.weight", {4, 6}},
                                                            {"bias", {6}},
                                                            {"wte", {50, 6}}}));
}

}  // namespace

class OpeningTest : public QObject {
    Q_OBJECT

private slots:
    void drops_a_file_on_the_welcome_page() {
        WindowDriver user;
        QVERIFY(user.find<ui::WelcomePage>()->isVisible());
        user.drop_values(counting_floats({3, 4}).view());
        QVERIFY(!user.find<ui::WelcomePage>()->isVisible());
        QCOMPARE(user.window().windowTitle(), "a.npy — Tensorloupe");
        QCOMPARE(user.fact("Shape", "Tensor"), "3×4");
        QCOMPARE(user.fact("Strides", "Tensor"), "4, 1");
        QVERIFY(user.canvas().hasFocus());
    }

    void drops_several_files_of_which_some_are_bad() {
        WindowDriver user;
        const std::string whole = npy_of(counting_floats({3, 4}).view());
        user.drop({user.folder().write("notes.txt", "not a tensor"), user.folder().write("a.npy", whole),
                   user.folder().write("cut.npy", whole.substr(0, whole.size() - 5)), write_model(user.folder()),
                   user.folder() / "gone.npy"});
        QCOMPARE(user.tabs(), QStringList({"a.npy", "wte"}));
        QCOMPARE(user.model().title(), "a.npy");
        for (const char* name : {"notes.txt", "cut.npy", "gone.npy"}) QVERIFY2(user.notice().contains(name), name);
        user.press("Esc");
        QCOMPARE(user.notice(), "");
    }

    void drops_a_file_that_is_open_already() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4}).view());
        user.enter("", "5");
        user.drop({user.folder() / "a.npy"});
        QCOMPARE(user.tabs().size(), 1);
        QCOMPARE(user.model().document()->unsaved_edit_count(), 1);
    }

    void opens_a_file_with_the_dialog() {
        WindowDriver user;
        QVERIFY(user.choose_file("Ctrl+O", write_model(user.folder())));
        QCOMPARE(user.tabs(), QStringList("wte"));
    }

    void opens_a_file_that_the_finder_sends() {
        WindowDriver user;
        QFileOpenEvent event(QUrl::fromLocalFile(ui::path_text(write_model(user.folder()))));
        QCoreApplication::sendEvent(qApp, &event);
        user.settle();
        QCOMPARE(user.tabs(), QStringList("wte"));
    }

    void cancels_a_slow_file_and_those_that_wait() {
        WindowDriver user;
        const auto table = user.folder().write("slow.csv", QByteArray("1,2,3,4\n").repeated(4 << 20).toStdString());
        user.window().open({{.path = table}, {.path = write_model(user.folder())}});
        user.find<QAbstractButton>("cancel")->click();
        user.settle();
        QCOMPARE(user.tabs(), QStringList());
        QCOMPARE(user.notice(), "");
        QVERIFY(user.find<ui::WelcomePage>()->isVisible());
        user.drop_values(counting_floats({2}).view());
        QCOMPARE(user.tabs(), QStringList("a.npy"));
    }

    void each_sample_shows_its_mode() {
        WindowDriver user;
        for (const auto& [name, mode] : {std::pair{"correlation", ui::Mode::Values},
                                         {"ripples", ui::Mode::HeatMap},
                                         {"julia", ui::Mode::Image},
                                         {"signals", ui::Mode::Lines},
                                         {"filters", ui::Mode::Tiles}}) {
            user.click(user.find<QAbstractButton>(name));
            QCOMPARE(user.tabs(), QStringList(name));
            QCOMPARE(user.page().mode(), mode);
            // So a click in the tree shows it the same way.
            QCOMPARE(user.page().presentation().suited_mode(), mode);
            QVERIFY(!user.fact("Value").isEmpty());
            QVERIFY(!user.notice().isEmpty());
            user.press("Ctrl+Shift+W");
        }
    }

    void browses_folded_names_in_natural_order() {
        WindowDriver user;
        const QAbstractItemModelTester tester(user.tree().model());
        user.drop({write_model(user.folder())});
        QCOMPARE(user.lines(), QStringList({"model.safetensors", "bias", "h", "wte"}));
        user.click_line("h");
        QCOMPARE(user.lines().mid(3, 3), QStringList({"0.weight", "2.weight", "10.weight"}));
        user.click_line("2.weight");
        QCOMPARE(user.tabs(), QStringList("h.2.weight"));
        user.press("Return");
        user.click_line("bias");
        QCOMPARE(user.tabs(), QStringList({"h.2.weight", "bias"}));
        user.press("Ctrl+Shift+W");
        QCOMPARE(user.lines(), QStringList());
        QVERIFY(user.find<ui::WelcomePage>()->isVisible());
    }

    void filters_by_name_and_shape() {
        WindowDriver user;
        const QAbstractItemModelTester tester(user.tree().model());
        user.drop({write_model(user.folder())});
        user.press("Ctrl+P");
        user.type("(4, 6) H.1");
        QCOMPARE(user.lines(), QStringList({"model.safetensors", "h.10.weight"}));
        user.press("Return");
        QCOMPARE(user.model().title(), "h.10.weight");
        user.press("Ctrl+P");
        user.type("nothing");
        QVERIFY(user.find<QLabel>("no_match")->isVisible());
        user.press("Esc");
        QVERIFY(!user.find<QLabel>("no_match")->isVisible());
        QCOMPARE(user.lines().size(), 7);
    }

    void picks_a_tensor_of_the_same_shape_and_stays_in_place() {
        WindowDriver user;
        user.drop({write_model(user.folder())});
        user.click_line("h");
        user.click_line("0.weight");
        user.enter("Ctrl+L", "x.reshape(2, 3, 4)[1].T");
        user.enter("Ctrl+G", "3, 1");
        user.click_line("10.weight");
        QCOMPARE(user.model().title(), "h.10.weight");
        QCOMPARE(user.expression(), "x.reshape(2, 3, 4)[1].T");
        QCOMPARE(user.fact("Value"), "19.0");
        user.click_line("wte");
        QCOMPARE(user.expression(), "x");
    }

    void lists_a_group_only_when_it_is_opened_and_passes_over_what_it_cannot_read() {
        const Sample sample([](hid_t file) {
            write_dataset(file, "top", counting_floats({9, 9}).view());
            const Id group = create_group(file, "scan");
            const Id small = write_dataset(group, "small", counting_floats({2}).view());
            const int kelvin = 300;
            write_attribute(small, "temperature", H5T_NATIVE_INT, space_for({}), &kelvin);
            check(H5Lcreate_soft("/nowhere", group, "broken", H5P_DEFAULT, H5P_DEFAULT));
        });
        WindowDriver user;
        user.drop({sample.path()});
        QCOMPARE(user.lines(), QStringList({"a.h5", "scan", "top"}));
        QCOMPARE(user.tree().model()->rowCount(user.tree().model()->index(0, 0, user.tree().model()->index(0, 0))), 0);
        user.click_line("scan");
        user.click_line("broken");
        QVERIFY(user.notice().contains("broken"));
        QCOMPARE(user.model().title(), "top");
        user.click_line("small");
        QCOMPARE(user.fact("temperature", "Attributes"), "300");
    }

    void keeps_markup_in_a_name_as_text() {
        WindowDriver user;
        user.drop({user.folder().write("<i>[*].safetensors", checkpoint_of({{"<b>a&b", {2}}}))});
        QCOMPARE(user.tabs(), QStringList("<b>a&&b"));
        QVERIFY(user.find<QTabBar>()->tabToolTip(0).contains("&lt;b&gt;a&amp;b"));
        QCOMPARE(user.window().windowHandle()->title(), "<i>[*].safetensors — Tensorloupe");
        for (const QLabel* label : user.window().findChildren<QLabel*>()) QCOMPARE(label->textFormat(), Qt::PlainText);
    }

    void reloads_a_file_that_another_program_wrote() {
        WindowDriver user;
        user.drop_values(counting_floats({3, 4}).view());
        user.enter("Ctrl+L", "x.T");
        user.folder().write("a.npy", npy_of(counting_floats({5, 4}).view()));
        user.press("F5 Ctrl+End");
        QCOMPARE(user.tabs().size(), 1);
        QCOMPARE(user.fact("In view"), "[3, 4]");
    }

    void remembers_recent_files_settings_and_the_layout() {
        WindowDriver user;
        const auto model = write_model(user.folder());
        user.drop_values(counting_floats({2}).view());
        user.drop({model});
        user.command("theme dark");
        user.command("format hex");
        const QPoint edge(user.find<ui::ContentsPanel>()->width(), 300);
        user.drag(user.window().centralWidget(), edge, edge - QPoint(60, 0));
        const int tree_px = user.tree().width();
        user.press("Ctrl+J Ctrl+Q");
        user.restart();
        QVERIFY(ui::theme().dark);
        QCOMPARE(user.settings().recent_files(),
                 QStringList({ui::path_text(model), ui::path_text(user.folder() / "a.npy")}));
        QCOMPARE(user.settings().get<ui::NumberFormat>(), ui::NumberFormat::Hex);
        user.drop({model});
        QCOMPARE(user.tree().width(), tree_px);
        QVERIFY(!user.find<ui::BottomPanel>()->isVisible());
        user.command("theme light");
        QVERIFY(!ui::theme().dark);
    }
};

QTEST_MAIN(OpeningTest)
#include "opening_test.moc"
