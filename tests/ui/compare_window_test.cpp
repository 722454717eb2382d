#include <fmt/core.h>

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QTest>

#include <cmath>

#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/containers.h"
#include "tests/ui/window_driver.h"
#include "ui/compare/comparison_page.h"
#include "ui/compare/pair_page.h"

using namespace loupe;
using namespace loupe::test;
using ui::Figure;
using ui::Lens;
using ui::PairTable;

namespace {

struct Weight {
    Weight(std::string its_name, const Tensor& values)
        : name(std::move(its_name)),
          dtype(values.dtype() == DType::Float32 ? "F32" : "BF16"),
          shape(values.shape()),
          bytes(bytes_of(values.view())) {}

    std::string name;
    const char* dtype;
    Shape shape;
    std::string bytes;
};
using Weights = std::vector<Weight>;

struct Change {
    Dims leading;
    double value;
};

/// `counting_floats`, but for these elements.
Tensor counting_but(const Shape& shape, const std::vector<Change>& changes) {
    Tensor values = counting_floats(shape);
    for (const auto& [leading, value] : changes) {
        TensorView part = values.view();
        for (const std::int64_t index : leading) part = part.select(0, index);
        part.fill(static_cast<float>(value));
    }
    return values;
}

std::string weights_file(const Weights& weights) {
    std::string header;
    std::string data;
    for (const auto& [name, dtype, shape, bytes] : weights) {
        const std::size_t start = data.size();
        data += bytes;
        header += fmt::format("{}'{}':{{'dtype':'{}','shape':[{}],'data_offsets':[{},{}]}}", header.empty() ? "" : ",",
                              name, dtype, join(shape.dims()), start, data.size());
    }
    return safetensors_bytes("{" + header + "}", data);
}

Tensor copy_as(const ConstTensorView& values, DType dtype) {
    Tensor copy = Tensor::zeros(values.shape(), dtype);
    values.copy_to(copy.view());
    return copy;
}

class Comparer : public WindowDriver {
public:
    void compare(const Weights& a, const Weights& b) {
        drop({folder().write("a.safetensors", weights_file(a)), folder().write("b.safetensors", weights_file(b))});
        take_offer("Compare");
    }
    /// As the one pair of two files, which opens by itself.
    void compare_one(const Tensor& a, const Tensor& b) {
        drop({folder().write("a.npy", npy_of(a.view())), folder().write("b.npy", npy_of(b.view()))});
        take_offer("Compare");
    }

    ui::ComparisonPage& table() { return *window().findChild<ui::ComparisonPage*>(); }
    ui::PairPage& pair() { return *window().findChild<ui::PairPage*>(); }
    QString summary() { return find<QLabel>("comparison_summary")->text().simplified(); }
    QString news() { return find<QLabel>("news")->text(); }
    QString cell(int row, int column) { return table().table().index(row, column).data().toString(); }
    QString figure(int row, Figure which) { return cell(row, PairTable::FirstFigure + static_cast<int>(which)); }
    QStringList column(int column) {
        QStringList texts;
        for (int row = 0; row < table().table().rowCount(); ++row) texts << cell(row, column);
        return texts;
    }
    void click_cell(int row, int column) {
        click(table().view().viewport(), table().view().visualRect(table().table().index(row, column)).center());
    }
    /// The index, A, B and their difference.
    QString at_cursor() {
        QStringList values;
        for (const char* name : {"Index", "A", "B", "A − B"}) values << fact(name, "At the cursor");
        return values.join(' ');
    }
    void hold_space(bool is_down) {
        QTest::keyEvent(is_down ? QTest::Press : QTest::Release, window().windowHandle(), Qt::Key_Space);
        settle();
    }
    /// Whether B is what the screen shows at the left of the stage.
    bool shows_b_on_the_left() {
        const int top = pair().canvas().mapTo(&pair(), QPoint()).y();
        return pair().side_b().isAncestorOf(pair().childAt(100, top + 60));
    }
};

}  // namespace

class CompareWindowTest : public QObject {
    Q_OBJECT

private slots:
    void two_clicks_lead_from_two_dropped_files_to_the_one_changed_cell() {
        Comparer user;
        const Tensor planted = counting_but({300, 200}, {{{250, 150}, 49000}});
        user.compare(
            {{"a", counting_floats({900, 200})}, {"b", counting_floats({300, 200})}, {"c", counting_floats({8})}},
            {{"a", copy_as(counting_floats({900, 200}).view(), DType::BFloat16)},
             {"b", copy_as(planted.view(), DType::BFloat16)},
             {"c", copy_as(counting_floats({8}).view(), DType::BFloat16)}});
        QCOMPARE(user.banner("compare_offer"), "");
        QCOMPARE(user.summary(), "1 differs · 1 only by rounding · 1 equal");
        QCOMPARE(user.column(PairTable::Name), QStringList({"b", "a", "1 equal pair, 1 with other dtypes"}));
        QCOMPARE(user.cell(0, PairTable::Type), "f32 ≠ bf16");
        user.click_cell(0, PairTable::Result);
        QCOMPARE(user.at_cursor(), "[250, 150] 50150.0 48896.0 1254");
        for (ui::Canvas* canvas : {&user.pair().canvas(), &user.pair().side_b().canvas()})
            QVERIFY(canvas->isVisible() && canvas->camera().shows_numbers() &&
                    canvas->camera().shows_whole({250, 150}));
    }

    void the_table_puts_the_worst_first_and_folds_what_is_equal() {
        Comparer user;
        const Tensor plain = counting_floats({2, 3});
        user.compare(
            {{"far", plain}, {"left", plain}, {"nan", plain}, {"near", plain}, {"same", plain}, {"size", plain}},
            {{"far", counting_but({2, 3}, {{{1, 1}, 8}})},
             {"nan", counting_but({2, 3}, {{{0, 2}, NAN}})},
             {"near", counting_but({2, 3}, {{{0, 0}, 0.5}, {{0, 1}, 0.25}})},
             {"right", counting_floats({7})},
             {"same", plain},
             {"size", counting_floats({5})}});
        const QAbstractItemModelTester tester(&user.table().table());
        QCOMPARE(user.column(PairTable::Name).join(' '), "size nan far near left right 1 equal pair");
        QCOMPARE(user.column(PairTable::Result).join(','),
                 "shapes differ,differs,differs,differs,only in A,only in B,");
        QStringList far;
        for (int i = 0; i < ui::figure_count; ++i) far << user.figure(2, static_cast<Figure>(i));
        QCOMPARE(far.join(' '), "1 4 0.5 1.63 0.9433186 8.4e+06 0");
        QCOMPARE(user.figure(1, Figure::Nans), "1");
        user.click_cell(6, PairTable::Name);
        QCOMPARE(user.cell(7, PairTable::Name), "same");
        user.press("Return");
        QCOMPARE(user.table().table().rowCount(), 7);

        user.click_cell(2, PairTable::Name);
        user.table().view().sortByColumn(PairTable::FirstFigure, Qt::DescendingOrder);
        QCOMPARE(user.cell(0, PairTable::Name), "near");
        QCOMPARE(user.table().view().currentIndex().siblingAtColumn(0).data(), "far");
        user.click(user.find<QLineEdit>("pair_filter"));
        user.type("AR");
        QCOMPARE(user.column(PairTable::Name), QStringList({"near", "far"}));
        user.press("Return Return");
        QCOMPARE(user.at_cursor(), "[0, 1] 1.0 0.25 0.75");
        user.press("Alt+Down");
        QCOMPARE(user.at_cursor(), "[1, 1] 4.0 8.0 -4");
        QCOMPARE(user.tabs().filter("Δ"), QStringList("Δ far"));
    }

    void a_prefix_and_a_transposition_are_offered() {
        Comparer user;
        const Tensor plain = counting_floats({2, 3});
        user.compare({{"b", plain}, {"w", plain}},
                     {{"module.b", plain}, {"module.w", copy_as(plain.view().transposed({1, 0}), DType::Float32)}});
        QCOMPARE(user.summary(), "2 only in A · 2 only in B");
        QCOMPARE(user.banner("prefix"), "Leaving “module.” off the names in B makes 2 more pairs.");
        user.take_offer("Pair them");
        QCOMPARE(user.banner("prefix"), "");
        QCOMPARE(user.figure(0, Figure::Mismatches), "B is 3×2. Line it up as x.T ›");
        user.take_offer("Transpose B");
        QCOMPARE(user.summary(), "2 equal");
        user.command("swap a and b");
        QCOMPARE(user.summary(), "2 equal");
        QCOMPARE(user.tabs().back(), "b.safetensors vs a.safetensors");
    }

    void tensors_pair_by_hand_and_through_views() {
        Comparer user;
        user.compare({{"old", counting_floats({2, 3})}, {"w", counting_floats({1})}},
                     {{"new", counting_but({8}, {{{4}, 0}})}, {"w", counting_floats({1})}});
        user.press("Return");
        QCOMPARE(user.fill_form({{"Tensor in B", "nothing"}}), "B has no tensor 'nothing'");
        QCOMPARE(user.fill_form({{"Tensor in B", "new"}}), "A is 2×3 and B is 8; give them views of one shape");
        QVERIFY(user.fill_form({{"View of B", "x[:6"}}).startsWith("B: "));
        QCOMPARE(user.fill_form({{"View of A", "x.reshape(-1)"}, {"View of B", "x[:6]"}}), "");
        QCOMPARE(user.at_cursor(), "[4] 4.0 0.0 4");
        user.press("Ctrl+Shift+L");
        QCOMPARE(user.fill_form({{"View of B", "x[2:]"}}), "");
        QCOMPARE(user.at_cursor(), "[4] 4.0 6.0 -2");
        QCOMPARE(user.fact("Mismatches", "Pair"), "6  worst ›");
    }

    void two_marked_tensors_compare() {
        Comparer user;
        user.drop({user.folder().write("a.safetensors", weights_file({{"k", counting_floats({4})},
                                                                      {"q", counting_but({4}, {{{3}, 1}})},
                                                                      {"v", counting_floats({9})}}))});
        user.open_tensor("q");
        user.press("Ctrl+M");
        user.open_tensor("k");
        user.press("Ctrl+Shift+M");
        QCOMPARE(user.at_cursor(), "[3] 1.0 3.0 -2");
        user.press("Alt+0");
        QCOMPARE(user.summary(), "1 differs");
    }

    void the_sides_move_together_and_share_their_colours() {
        Comparer user;
        user.compare_one(counting_floats({3, 200, 100}), counting_but({3, 200, 100}, {{{1, 150}, -5e5F}}));
        ui::TensorPage& a = user.pair();
        ui::TensorPage& b = user.pair().side_b();
        const auto are_in_step = [&] {
            const ui::Camera& left = a.canvas().camera();
            const ui::Camera& right = b.canvas().camera();
            return a.mode() == b.mode() && a.model().plane().map() == b.model().plane().map() &&
                   a.model().selection() == b.model().selection() &&
                   left.rows.first_visible() == right.rows.first_visible() &&
                   left.columns.first_visible() == right.columns.first_visible() &&
                   a.coloring().scale().recipe() == b.coloring().scale().recipe();
        };
        QCOMPARE(user.expression(), "x[1]");
        QVERIFY(are_in_step());
        QVERIFY(a.coloring().scale().low() <= -5e5);
        user.click(b.canvas().viewport(), b.canvas().rect_of({150, 98}).center().toPoint());
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text().trimmed(), "-500000.0");
        user.turn_wheel(9);
        QVERIFY(are_in_step() && !a.canvas().camera().shows_whole({150, 98}));
        for (const char* keys :
             {"Ctrl+Home", "Alt+Right", "Ctrl+2", "Ctrl+T", "Ctrl+4", "Ctrl+5", "Ctrl+3", "Ctrl+1"}) {
            user.press(keys);
            user.pause();
            QVERIFY2(are_in_step(), keys);
        }
        user.enter("Ctrl+L", "x[1, 150]");
        QVERIFY(are_in_step() && b.model().sheet()->rows() == 100);
    }

    void holding_space_flips() {
        Comparer user;
        user.compare_one(counting_floats({2, 2}), counting_but({2, 2}, {{{1, 0}, 9}}));
        for (const char* lens : {"Alt+1", "Alt+2"}) {
            user.press(lens);
            QVERIFY(!user.shows_b_on_the_left());
            user.hold_space(true);
            QVERIFY(user.shows_b_on_the_left());
            QCOMPARE(user.fact("Value"), user.pair().lens() == Lens::Flip ? "9.0" : "2.0");
            user.hold_space(false);
            QVERIFY(!user.shows_b_on_the_left());
            QCOMPARE(user.fact("Value"), "2.0");
        }
    }

    void the_difference_has_modes_statistics_and_exports() {
        Comparer user;
        user.compare_one(counting_floats({2, 2, 2}), counting_but({2, 2, 2}, {{{0, 0, 1}, 1.5}, {{1, 1, 0}, 2}}));
        user.press("Alt+4");
        QCOMPARE(user.fact("Value"), "2.0");
        user.press("Alt+5");
        QCOMPARE(user.fact("Value"), "True");
        user.press("Alt+3");
        QCOMPARE(user.fact("Value"), "4.0");
        user.command("statistics of the tensor");
        for (const char* mode : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+1"}) user.press(mode);
        user.pause();
        QCOMPARE(user.fact("Minimum", "Statistics"), "-0.5 [0,0,1]");
        QVERIFY(user.find<QWidget>("error_histogram")->isVisible());
        QVERIFY(user.choose_file("Ctrl+Shift+E", user.folder() / "d.npy"));
        const Tensor exported = stored_source(*open_container(user.folder() / "d.npy"), "")->read_all();
        QCOMPARE(exported.view().to_vector<double>(), std::vector<double>({0, -0.5, 0, 0, 0, 0, 4, 0}));
        user.type("5");
        QVERIFY2(user.notice().contains("part of a comparison"), qPrintable(user.notice()));
    }

    void steps_follow_the_tolerance() {
        Comparer user;
        user.compare_one(counting_floats({2, 50, 50}),
                         counting_but({2, 50, 50}, {{{0, 0, 3}, 3.25}, {{0, 40, 0}, 0}, {{1, 0, 0}, 2501}}));
        const auto visit = [&user](const QString& keys) {
            QStringList places;
            for (const QString& key : keys.split(' ')) {
                user.press(key);
                places << user.fact("Index", "At the cursor").remove(' ');
            }
            return places.join(' ');
        };
        QCOMPARE(visit("F8 F8 Shift+F8 F7"), "[1,0,0] [0,0,3] [1,0,0] [0,40,0]");
        user.enter("Ctrl+Shift+T", "-1");
        QVERIFY(user.notice().startsWith("atol is a finite number"));
        user.enter("Ctrl+A", "0.5");
        QCOMPARE(user.fact("Mismatches", "Pair"), "2  worst ›");
        QCOMPARE(visit("F8 F8"), "[1,0,0] [0,40,0]");
        user.press("Alt+5");
        QCOMPARE(user.fact("Value"), "True");
        user.enter("Ctrl+Shift+T", "2000");
        QCOMPARE(user.fact("Value"), "False");
        user.press("F8");
        QCOMPARE(user.news(), "There is no mismatch");
        QCOMPARE(user.summary(), "1 within the tolerance");
    }

    void unsaved_edits_compare_with_the_file_until_they_are_saved() {
        Comparer user;
        user.drop({user.folder().write("a.safetensors", checkpoint_of({{"b", {3}}, {"w", {4, 4}}}))});
        user.enter("Down", "40");
        user.enter("", "9");
        user.press("Ctrl+Shift+R");
        QCOMPARE(user.at_cursor(), "[1, 0] 40.0 4.0 36");
        QCOMPARE(user.fact("Mismatches", "Pair"), "2  worst ›");
        user.press("Ctrl+Z");
        QCOMPARE(user.tabs().size(), 3);
        user.press("Ctrl+Shift+R");
        QCOMPARE(user.figure(0, Figure::Mismatches), "1");
        user.press("Return Ctrl+S");
        QCOMPARE(user.summary(), "No tensor has unsaved edits");
        QCOMPARE(user.tabs(), QStringList({"w", "Edits to a.safetensors"}));
    }

    void a_comparison_follows_a_reload_and_closes_with_either_file() {
        Comparer user;
        user.drop_values(counting_floats({4}).view());
        const auto other = user.folder().write("b.npy", npy_of(counting_floats({4}).view()));
        QVERIFY(user.choose_file("Ctrl+Shift+D", other));
        QCOMPARE(user.fact("Mismatches", "Pair"), "0");
        std::filesystem::rename(user.folder().write("c.npy", npy_of(counting_but({4}, {{{0}, 7}}).view())), other);
        QTRY_COMPARE_WITH_TIMEOUT(user.at_cursor(), "[0] 0.0 7.0 -7", 30'000);
        user.click_line("b.npy");
        user.press("Ctrl+Shift+W");
        QCOMPARE(user.tabs(), QStringList("a.npy"));
    }

    void what_cannot_be_read_or_compared_is_told_and_the_rest_goes_on() {
        const Tensor values = counting_floats({8, 8});
        const Sample damaged([&](hid_t file) {
            write_with_damaged_chunk(file, values.view());
            write_dataset(file, "fine", values.view());
            write_raw(file, "text", string_type(2), {2}, "abcd");
            write_raw(file, "words", string_type(2), {2}, "abcd");
        });
        const Sample whole([&](hid_t file) {
            for (const char* name : {"w", "fine"}) write_dataset(file, name, values.view());
            write_dataset(file, "text", counting_floats({2}).view());
            write_raw(file, "words", string_type(2), {2}, "abce");
        });
        Comparer user;
        user.drop({damaged.path(), whole.path()});
        user.take_offer("Compare");
        QCOMPARE(user.summary(), "1 unreadable · 1 incomparable · 1 differs · 1 equal");
        user.click_cell(1, PairTable::Result);
        QVERIFY(!user.figure(1, Figure::Mismatches).isEmpty());
        QVERIFY(user.notice().startsWith(user.figure(1, Figure::Mismatches)));
        user.click_cell(0, PairTable::Result);
        QCOMPARE(user.fact("Incomplete", "Pair"), "16 unreadable");
        user.press("Alt+3 Alt+Down");
        QCOMPARE(user.pair().lens(), Lens::SideBySide);
        QCOMPARE(user.fact("B", "At the cursor"), "b'ce'");
        QVERIFY(!user.find<QAbstractButton>("A − B")->isEnabled());
    }

    void a_stopped_comparison_goes_on_and_counts_nothing_as_equal_meanwhile() {
        constexpr int count = 3000;
        Weights a;
        for (int i = 0; i < count; ++i) a.emplace_back(fmt::format("t{}", i), counting_floats({2}));
        Weights b = a;
        b[1234] = {"t1234", counting_but({2}, {{{0}, 1}})};
        Comparer user;
        user.compare(a, b);
        ui::Comparison& comparison = *user.table().comparison();
        connect(&comparison, &ui::Comparison::changed, &comparison, [&comparison] {
            if (comparison.state() != ui::Comparison::State::Comparing) return;
            disconnect(&comparison, nullptr, &comparison, nullptr);
            comparison.stop();
        });
        user.enter("Ctrl+Shift+T", "0.5");
        QVERIFY2(user.summary().endsWith("not compared"), qPrintable(user.summary()));
        QVERIFY(user.column(PairTable::Result).contains("…"));
        user.click(user.find<QToolButton>("stop"));
        QCOMPARE(user.summary(), "1 differs · 2,999 within the tolerance");
        QCOMPARE(user.cell(0, PairTable::Name), "t1234");
    }

    void every_control_has_a_name_and_room_on_a_small_screen() {
        Comparer user;
        user.window().resize(1280, 650);
        user.compare(
            {{"encoder.layers.11.attention.weight", counting_floats({768, 2304})}, {"x", counting_floats({2})}},
            {{"encoder.layers.11.attention.weight", copy_as(counting_floats({768, 2304}).view(), DType::BFloat16)}});
        const auto faults_of = [&user](QWidget& page) {
            user.pause();
            QStringList faults;
            for (const QWidget* widget : page.findChildren<QWidget*>()) {
                if (!widget->isVisible()) continue;
                const auto* button = qobject_cast<const QAbstractButton*>(widget);
                const bool is_stop = (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
                if ((is_stop && widget->accessibleName().isEmpty() &&
                     (button == nullptr || button->text().isEmpty())) ||
                    (button != nullptr && widget->width() < widget->sizeHint().width()) ||
                    (!widget->size().isEmpty() && !widget->parentWidget()->rect().contains(widget->geometry())))
                    faults << widget->metaObject()->className() + (" " + widget->objectName());
            }
            return faults.join(", ");
        };
        QCOMPARE(faults_of(user.table()), "");
        const int last = PairTable::column_count - 1;
        const QTableView& view = user.table().view();
        QVERIFY(view.columnViewportPosition(last) + view.columnWidth(last) <= view.viewport()->width());
        user.press("Down Return");
        QCOMPARE(faults_of(user.pair()), "");
        QCOMPARE(user.window().size(), QSize(1280, 650));
    }
};

QTEST_MAIN(CompareWindowTest)
#include "compare_window_test.moc"
