#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QTest>

#include "tests/support/containers.h"
#include "tests/ui/window_driver.h"

using namespace loupe;
using namespace loupe::test;

class FormatsWindowTest : public QObject {
    Q_OBJECT

private slots:
    void shows_the_fields_of_records_as_columns_and_edits_them() {
        WindowDriver user;
        const auto path = user.drop_fixture("npy/records.npy");
        QCOMPARE(user.column_labels(), QStringList({"id", "größe[0]", "größe[1]", "points", "label", "when", "z"}));
        QVERIFY(!user.find<QAbstractButton>("Heat map")->isEnabled());
        user.press("Ctrl+2 Down");
        QCOMPARE(user.page().mode(), ui::Mode::Values);
        QCOMPARE(user.fact("Value"), "258");
        user.pause();
        QCOMPARE(user.fact("Mean", "Statistics"), "129.5");

        user.enter("Right Right", "7.25");
        user.enter("Up Right Right", "long");
        QVERIFY(user.notice().contains("4 characters"));
        user.enter("Esc", "ok");
        user.enter("Right", "2026-01-02T03:04:05");
        user.press("Ctrl+S");
        const Tensor saved = stored_source(*open_container(path), "")->read_all();
        QCOMPARE(saved.view().at({0}).field("label").text(), "ok");
        QCOMPARE(saved.view().at({1}).field("größe").to_string(), "[-1.0, 7.25]");
        QVERIFY(saved.view().at({1}).field("when").to_string().find("2026-01-02T03:04:05") != std::string::npos);
        QCOMPARE(saved.view().at({1}).field("id").to<int>(), 258);
    }

    void calculates_on_the_numbers_among_the_fields() {
        WindowDriver user;
        user.drop_fixture("npy/records.npy");
        user.enter("Ctrl+A Ctrl+D", "*= 2");
        const Scalar record = user.model().tensor_source()->read_all().view().at({1});
        QCOMPARE(record.field("id").to<int>(), 516);
        QCOMPARE(record.field("label").text(), "b");
        user.press("Ctrl+Z");
        QVERIFY(!user.model().document()->is_modified());
    }

    void sums_up_a_field_that_is_an_array_or_has_no_records() {
        const auto header = [](const std::string& count) {
            return "{'descr': [('v', '<f4', (20,))], 'fortran_order': False, 'shape': (" + count + ",)}";
        };
        WindowDriver user;
        user.drop({user.folder().write("a.npy", npy_bytes(header("3"), bytes_of(counting_floats({60}).view())))});
        user.pause();
        user.click_fact("Maximum", "Statistics");
        QCOMPARE(user.fact("In file"), "[2]");
        user.settings().set(ui::Scope::Selection);
        user.drop({user.folder().write("b.npy", npy_bytes(header("0"), ""))});
        user.pause();
        QCOMPARE(user.fact("Count", "Statistics"), "0");
    }

    void labels_the_columns_of_a_table_through_any_view() {
        WindowDriver user;
        user.drop({user.folder().write("a.csv", "height;width;depth\n1,5;2;3\n4;5;6\n")});
        QCOMPARE(user.column_labels(), QStringList({"height", "width", "depth"}));
        user.enter("Ctrl+L", "x[:, ::-2].astype('float32')");
        QCOMPARE(user.column_labels(), QStringList({"depth", "height"}));
        user.enter("Ctrl+L", "x.T");
        QCOMPARE(user.column_labels(), QStringList({"0", "1"}));
        user.enter("Ctrl+L", "x.reshape(3, 2)");
        QCOMPARE(user.column_labels(), QStringList({"0", "1"}));
    }

    void says_why_a_tensor_is_read_only_and_offers_an_export() {
        WindowDriver user;
        user.drop({user.folder().write("a.csv", "1,2\n3,4\n")});
        user.type("5");
        QVERIFY(user.notice().contains("cannot be edited"));
        QVERIFY(user.choose_file([&] { user.take_offer("Export a copy…"); }, user.folder() / "b.safetensors"));
        const auto saved = open_container(user.folder() / "b.safetensors");
        QCOMPARE(stored_source(*saved, "data")->read_all().view().to_vector<int>(), std::vector({1, 2, 3, 4}));
    }

    void names_the_axes_of_a_netcdf_variable() {
        WindowDriver user;
        user.drop_fixture("conventions/weather.nc");
        user.click_line("heat");
        QCOMPARE(user.find<QWidget>("axis_0")->findChild<QLabel*>()->text(), "time");
        QVERIFY(!user.fact("level").isEmpty());
        QCOMPARE(user.column_labels().front(), user.fact("level").section(' ', 0, 0));
    }

    void opens_at_the_default_plot() {
        WindowDriver user;
        const auto path = user.drop_fixture("conventions/scan.nxs");
        QCOMPARE(user.model().tensor().name, open_container(path)->default_tensor().value());
    }

    void shows_how_a_quantised_cell_is_encoded() {
        WindowDriver user;
        const auto path = user.drop_fixture("gguf/quantised.gguf");
        user.click_line("Q8_0");
        const std::vector<Attribute> facts = open_container(path)->open("Q8_0").cell_facts(0);
        QVERIFY(facts.size() >= 2);
        for (const Attribute& fact : facts) QCOMPARE(user.fact(fact.name.c_str()).toStdString(), fact.value);
    }

    void offers_the_dtype_that_an_npy_file_lost() {
        WindowDriver user;
        user.drop_fixture("npy/bfloat16.npy");
        user.take_offer("bfloat16");
        QCOMPARE(user.fact("Value"), "1.5");
        QCOMPARE(user.banner("caveat"), "");
    }

    void tensors_of_one_storage_show_each_others_edits() {
        WindowDriver user;
        user.drop_fixture("torch/checkpoint.pt");
        user.open_tensor("model/w");
        user.enter("Right", "-9");
        user.open_tensor("model/turned");
        user.press("Ctrl+Home Down");
        QCOMPARE(user.fact("Value"), "-9.0");
    }

    void previews_and_opens_raw_bytes() {
        WindowDriver user;
        user.drop(
            {user.folder().write("frame_4x6.dat", "\xfe\x01\x02\x03" + bytes_of(counting_floats({4, 6}).view()))});
        user.take_offer("Open as raw bytes…");
        QWidget* dialog = QApplication::activeModalWidget();
        QVERIFY(dialog != nullptr);
        dialog->findChild<QLineEdit*>("offset")->setText("4");
        dialog->findChild<QLineEdit*>("shape")->setText("5, 6");
        user.settle();
        QVERIFY(dialog->findChild<QLabel*>("values")->text().isEmpty());
        auto* suggestions = dialog->findChild<QListWidget*>();
        suggestions->setCurrentItem(suggestions->findItems("4, 6", Qt::MatchStartsWith).value(0));
        user.settle();
        QVERIFY(dialog->findChild<QLabel*>("values")->text().startsWith("0.0  1.0  2.0"));
        user.fill_form({});
        user.press("Ctrl+End");
        QCOMPARE(user.fact("In file"), "[3, 5]");
        QCOMPARE(user.fact("Value"), "23.0");
    }

    void converts_a_file_and_asks_about_what_the_target_cannot_hold() {
        WindowDriver user;
        user.drop_fixture("npy/several.npy");
        const auto target = user.folder() / "b.safetensors";
        QVERIFY(
            user.in_dialogs([&] { user.command("export whole"); }, {pick_file(target), pick_button(QMessageBox::Yes)}));
        QCOMPARE(entries_by_name(*open_container(target)).size(), 2);
        QVERIFY(user.notice().contains("arr_2"));
    }

    void reads_outside_the_folder_only_when_allowed() {
        WindowDriver user;
        user.folder().write("w.safetensors", checkpoint_of({{"w", {3}}}));
        std::filesystem::create_directory(user.folder() / "inner");
        user.drop({user.folder().write("inner/model.safetensors.index.json",
                                       R"({"weight_map": {"w": "../w.safetensors"}})")});
        QVERIFY(user.window().current_page() == nullptr);
        user.take_offer("Read files outside its folder");
        user.click_line("w");
        QCOMPARE(user.fact("Shape", "Tensor"), "3");
    }

    void copies_text_so_that_it_stays_text_and_pastes_back() {
        WindowDriver user;
        const std::vector<std::string> texts{"plain", "=1+1", "-a ", " a\tb", "", "'q'"};
        const Tensor values = Tensor::from_data_and_shape(texts, {6}, DType::text(6));
        const auto path = user.folder().write(
            "a.npy", npy_bytes("{'descr': '<U6', 'fortran_order': False, 'shape': (6,)}", bytes_of(values.view())));
        user.drop({path});
        user.press("Ctrl+A Ctrl+C Del");
        const QString copied = QGuiApplication::clipboard()->text();
        QVERIFY(copied.startsWith("plain\n'=1+1\n"));
        QCOMPARE(user.fact("Value"), "''");
        QGuiApplication::clipboard()->setText(copied);
        user.press("Ctrl+V Ctrl+S");
        QCOMPARE(user.notice(), "");
        const Tensor saved = stored_source(*open_container(path), "")->read_all();
        for (std::int64_t i = 0; i < std::ssize(texts); ++i) QCOMPARE(saved.view().at({i}).text(), texts[i]);
    }
};

QTEST_MAIN(FormatsWindowTest)
#include "formats_window_test.moc"
