#include <QTest>

#include "tests/support/containers.h"
#include "tests/ui/window_driver.h"

using namespace loupe;
using namespace loupe::test;

namespace {

namespace fs = std::filesystem;
using Values = std::vector<int>;

Values values_on_disk(const fs::path& path) {
    return stored_source(*open_container(path), "")->read_all().view().to_vector<int>();
}

void replace_from_outside(const WindowDriver& user, const Shape& shape) {
    fs::rename(user.folder().write("new", npy_of(counting_floats(shape).view())), user.folder() / "a.npy");
}

}  // namespace

class SafetyWindowTest : public QObject {
    Q_OBJECT

private slots:
    void reloads_a_changed_file_and_keeps_the_view() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({2, 2, 3}).view());
        user.enter("Ctrl+L", "x[1].T");
        user.press("Ctrl+End");
        replace_from_outside(user, {4, 2, 3});
        QTRY_COMPARE_WITH_TIMEOUT(user.fact("Value"), "11.0", 20'000);
        QCOMPARE(user.expression(), "x[1].T");
        QCOMPARE(user.tabs().size(), 1);
        user.enter("", "-1");
        user.press("Ctrl+S");
        QCOMPARE(values_on_disk(user.folder() / "a.npy")[11], -1);
    }

    void does_not_reload_under_a_value_that_is_being_typed() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({2}).view());
        user.type("7");
        replace_from_outside(user, {3});
        // Time for the two looks that would start a reload.
        QTest::qWait(1500);
        user.press("Return");
        QTRY_VERIFY_WITH_TIMEOUT(user.banner("disk").contains("unsaved edits"), 20'000);
        user.press("F5 Ctrl+S");
        QCOMPARE(values_on_disk(user.folder() / "a.npy"), Values({7, 1, 2}));
    }

    void does_not_reload_over_an_undone_save() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({2}).view());
        user.enter("", "7");
        user.press("Ctrl+S Ctrl+Z F5");
        QVERIFY(user.notice().contains("undone"));
        QCOMPARE(user.fact("Value"), "0.0");
    }

    void asks_at_the_end_about_edits_made_during_its_last_save() {
        WindowDriver user;
        user.drop({user.folder().write("b.npy", npy_of(counting_floats({2}).view()))});
        ui::TabModel& other = user.model();
        user.drop_values(counting_floats({2}).view());
        user.enter("", "5");
        const auto save_and_edit = [&](QWidget* dialog) {
            pick_button(QMessageBox::Save)(dialog);
            other.apply("x[1] = 8");
        };
        QVERIFY(user.in_dialogs([&] { user.press("Ctrl+Q"); }, {save_and_edit, pick_button(QMessageBox::Save)}));
        QCOMPARE(values_on_disk(user.folder() / "b.npy"), Values({0, 8}));
    }

    void tells_of_a_truncated_file_and_takes_it_up_when_it_is_whole() {
        WindowDriver user;
        user.drop_values(Tensor::zeros({600, 600}).view());
        fs::resize_file(user.folder() / "a.npy", 1000);
        user.press("Ctrl+1 Ctrl+End");
        QTRY_VERIFY_WITH_TIMEOUT(user.banner("disk").contains("cut short"), 20'000);
        user.folder().write("a.npy", npy_of(counting_floats({600, 600}).view()));
        QTRY_COMPARE_WITH_TIMEOUT(user.fact("Value"), "359999.0", 20'000);
        QCOMPARE(user.banner("disk"), "");
    }

    void writes_a_deleted_file_again() {
        WindowDriver user;
        user.drop_values(counting_floats({2}).view());
        fs::remove(user.folder() / "a.npy");
        QTRY_VERIFY_WITH_TIMEOUT(user.banner("disk").contains("deleted"), 20'000);
        user.press("Ctrl+S");
        QCOMPARE(values_on_disk(user.folder() / "a.npy"), Values({0, 1}));
    }

    void asks_before_saving_over_the_work_of_another_program() {
        WindowDriver user;
        const fs::path path = user.folder() / "a.npy";
        user.drop_values(counting_floats({2}).view());
        user.enter("", "5");
        replace_from_outside(user, {3});
        QVERIFY(user.answer("Ctrl+S", QMessageBox::Cancel));
        QCOMPARE(values_on_disk(path), Values({0, 1, 2}));
        QTRY_VERIFY_WITH_TIMEOUT(user.banner("disk").contains("unsaved edits"), 20'000);
        user.take_offer("Reload and keep my edits");
        user.press("Ctrl+S");
        QCOMPARE(values_on_disk(path), Values({5, 1, 2}));

        user.enter("Ctrl+End", "6");
        replace_from_outside(user, {4});
        QVERIFY(user.answer("Ctrl+S", QMessageBox::Yes));
        QCOMPARE(values_on_disk(path), Values({5, 1, 6}));
    }

    void warns_before_changing_a_hugging_face_cache() {
        WindowDriver user;
        fs::create_directories(user.folder() / "models--a--b/snapshots/1");
        const fs::path path =
            user.folder().write("models--a--b/snapshots/1/a.npy", npy_of(counting_floats({2}).view()));
        user.drop({path});
        user.enter("", "5");
        QVERIFY(user.in_dialogs([&] { user.press("Ctrl+S"); },
                                {pick_button(QMessageBox::Save), pick_file(user.folder() / "mine.npy")}));
        QCOMPARE(values_on_disk(path), Values({0, 1}));
        QCOMPARE(values_on_disk(user.folder() / "mine.npy"), Values({5, 1}));
    }

    void offers_to_patch_a_large_file() {
        constexpr std::int64_t length = std::int64_t{1} << 31;
        WindowDriver user;
        const fs::path path = user.folder().write(
            "a.npy", npy_bytes("{'descr': '|u1', 'fortran_order': False, 'shape': (1048576, 2049)}", ""));
        fs::resize_file(path, fs::file_size(path) + length + (1 << 20));
        const auto file_number = platform::status_of(path)->number;
        user.window().open({{.path = path, .mode = ui::Mode::Values}});
        user.settle();
        user.enter("Ctrl+End", "5");
        QVERIFY(user.answer("Ctrl+S", QMessageBox::Apply));
        QCOMPARE(platform::status_of(path)->number, file_number);
        QCOMPARE(
            stored_source(*open_container(path), "")->read(Region::element({1048575, 2048})).view().to_vector<int>(),
            Values{5});
        QCOMPARE(user.window().windowTitle(), "a.npy — Tensorloupe");
        QCOMPARE(user.folder().listing(), "a.npy");
    }

    void offers_the_edits_back_after_a_sudden_end() {
        WindowDriver user;
        user.drop_values(counting_floats({3}).view());
        user.enter("", "5");
        user.enter("Ctrl+L", "x[1:] *= 3");
        for (int ends = 0; ends < 2; ++ends) {
            QTRY_VERIFY_WITH_TIMEOUT(user.window().has_kept_all_edits(), 60'000);
            user.settle();
            user.restart();
            QTRY_VERIFY_WITH_TIMEOUT(user.banner("recovery").contains("2 unsaved edits"), 60'000);
            user.take_offer("Restore");
            QCOMPARE(user.model().document()->unsaved_edit_count(), 2);
        }
        user.press("Ctrl+S");
        QCOMPARE(values_on_disk(user.folder() / "a.npy"), Values({5, 3, 6}));
        QTRY_VERIFY_WITH_TIMEOUT(user.window().has_kept_all_edits(), 60'000);
        user.settle();
        QVERIFY(list_recoverable(ui::RecoveryKeeper::folder()).empty());
    }

    void keeps_no_edits_that_the_user_gave_up() {
        WindowDriver user;
        user.drop_values(counting_floats({3}).view());
        user.enter("", "5");
        QTRY_VERIFY_WITH_TIMEOUT(user.window().has_kept_all_edits(), 60'000);
        QVERIFY(!fs::is_empty(ui::RecoveryKeeper::folder()));
        QVERIFY(user.answer("Ctrl+Q", QMessageBox::Discard));
        QVERIFY(fs::is_empty(ui::RecoveryKeeper::folder()));
    }
};

QTEST_MAIN(SafetyWindowTest)
#include "safety_window_test.moc"
