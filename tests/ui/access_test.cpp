#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollBar>
#include <QTest>

#include <set>

#include "tests/ui/window_driver.h"
#include "ui/common/segments.h"

using namespace loupe;
using namespace loupe::test;

namespace {

/// Returns the faults of a window or a dialog.
using Audit = std::function<QStringList(WindowDriver& user, QWidget& top)>;

QString name_for_reader(QWidget* widget) {
    return QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
}

QString described(QWidget* widget) {
    const auto* label = qobject_cast<QLabel*>(widget);
    return QString("%1 '%2' %3")
        .arg(widget->metaObject()->className(), label != nullptr ? label->text() : name_for_reader(widget),
             widget->objectName());
}

QWidgetList shown_in(QWidget& top) {
    QWidgetList widgets = top.findChildren<QWidget*>();
    widgets.removeIf([&top](const QWidget* widget) { return !widget->isVisible() || widget->window() != &top; });
    return widgets;
}

QWidgetList controls_in(QWidget& top) {
    QWidgetList controls = shown_in(top);
    controls.removeIf([](const QWidget* widget) {
        if (widget->inherits("QScrollBar") || widget->inherits("QHeaderView") || widget->focusProxy() != nullptr)
            return true;
        return (widget->focusPolicy() & Qt::TabFocus) == 0 && !widget->inherits("QAbstractButton") &&
               !widget->inherits("QAbstractSlider") && !widget->inherits("QAbstractItemView");
    });
    return controls;
}

/// Takes a window that fills a screen of 1280×720 through its pages, panels and dialogs.
QString faults_on_tour(const Audit& audit) {
    WindowDriver user;
    // The rest is the desktop's panel and the title bar.
    user.window().resize(1280, 650);
    QStringList faults;
    const auto check = [&](const QString& place) {
        user.pause();
        QWidget* dialog = QApplication::activeModalWidget();
        for (const QString& fault : audit(user, dialog != nullptr ? *dialog : user.window()))
            faults << place + ": " + fault;
        if (dialog != nullptr) dialog->close();
        user.settle();
    };
    const auto check_dialog = [&](const QString& command) {
        user.command(command);
        if (QApplication::activeModalWidget() == nullptr) faults << "no dialog for " + command;
        check(command);
    };
    for (const char* name : {"a", "b", "c", "d", "e", "f"})
        user.settings().add_recent_file("/data/" + QString(name).repeated(90) + "/model.safetensors");
    user.window().open({});
    check("welcome");
    user.click(user.find<QAbstractButton>("filters"));
    check("tiles");
    for (const char* name : {"julia", "signals", "ripples", "correlation"}) {
        user.open_tensor(name);
        check(name);
    }
    user.enter("Esc", "5");
    user.press("Ctrl+Shift+H");
    check("history");
    user.enter("Ctrl+F", "x > 0.5");
    check("find");
    user.press("Esc");
    for (const char* command : {"keys", "about", "rename", "attributes", "file new", "replace"}) check_dialog(command);
    user.press("Ctrl+I");
    check("overview");
    user.drop({user.folder().write("deep.npy", npy_of(counting_floats({2, 3, 2, 3, 2, 5, 6}).view()))});
    check("seven axes");
    user.drop({user.folder().write("bytes", std::string(4096, '\1'))});
    check("error");
    user.take_offer("Open as raw bytes…");
    check("raw");
    faults.removeDuplicates();
    for (const QString& fault : faults) qWarning().noquote() << fault;
    return faults.value(0);
}

QString spoken(WindowDriver& user) {
    const auto text = [] {
        return QAccessible::queryAccessibleInterface(QApplication::focusWidget())
            ->focusChild()
            ->text(QAccessible::Name);
    };
    // Nothing is read for a screen reader until one has asked.
    text();
    user.settle();
    return text();
}

}  // namespace

class AccessTest : public QObject {
    Q_OBJECT

private slots:
    void every_control_has_a_name() {
        const auto audit = [](WindowDriver&, QWidget& top) {
            QStringList faults;
            for (QWidget* control : controls_in(top)) {
                if (!name_for_reader(control).contains(QRegularExpression("[A-Za-z]{2}"))) faults << described(control);
            }
            return faults;
        };
        QCOMPARE(faults_on_tour(audit), "");
    }

    void tab_reaches_every_control() {
        const auto audit = [](WindowDriver&, QWidget& top) {
            top.activateWindow();
            QCoreApplication::processEvents();
            const QPointer<QWidget> first = top.focusWidget();
            std::set<const QWidget*> reached;
            for (qsizetype step = controls_in(top).size() + 1; step > 0; --step) {
                QTest::keyClick(top.windowHandle(), Qt::Key_Tab);
                reached.insert(top.focusWidget());
                // Arrows go on from there.
                if (qobject_cast<ui::Segments*>(top.focusWidget()->parent()) != nullptr)
                    reached.insert(top.focusWidget()->parentWidget());
            }
            if (first) first->setFocus();
            QStringList faults;
            for (QWidget* control : controls_in(top)) {
                // Tabs have keys of their own.
                if (control->isEnabled() && !reached.contains(control) && !control->parent()->inherits("QTabBar") &&
                    !(qobject_cast<ui::Segments*>(control->parent()) && reached.contains(control->parentWidget())))
                    faults << described(control);
            }
            return faults;
        };
        QCOMPARE(faults_on_tour(audit), "");
    }

    void nothing_is_clipped_on_a_small_screen() {
        const auto audit = [](WindowDriver&, QWidget& top) {
            QStringList faults;
            if (top.width() > 1280 || top.height() > 650) faults << "the window has grown";
            for (QWidget* widget : shown_in(top)) {
                const QWidget* parent = widget->parentWidget();
                const auto* label = qobject_cast<QLabel*>(widget);
                if (label != nullptr ? label->text().isEmpty() : widget->size().isEmpty()) continue;
                QRect room = parent->rect();
                if (parent->objectName() == "qt_scrollarea_viewport")
                    room |= QRect(0, widget->y(), 1, widget->height());
                QSize needed;
                if (label != nullptr && label->wordWrap()) {
                    needed = {0, label->heightForWidth(label->width())};
                } else if (label != nullptr || widget->inherits("QToolButton") || widget->inherits("QPushButton")) {
                    needed = widget->sizeHint();
                }
                if (!room.contains(widget->geometry()) || widget->size().expandedTo(needed) != widget->size())
                    faults << described(widget);
            }
            return faults;
        };
        QCOMPARE(faults_on_tour(audit), "");
    }

    void each_picture_reports_its_cell() {
        WindowDriver user;
        user.drop_values(counting_floats({2, 3, 4}).view());
        user.enter("Ctrl+L", "x[1]");
        user.press("Down Right Right");
        QCOMPARE(spoken(user), "18.0, row 1, column 2, in x[1]");
        QAccessibleInterface* cell = QAccessible::queryAccessibleInterface(&user.canvas())->focusChild();
        QCOMPARE(cell->role(), QAccessible::Cell);
        QVERIFY(cell->rect().contains(user.canvas().mapToGlobal(user.center_of({1, 2}))));
        user.enter("", "0.1");
        user.press("Up Shift+Right");
        QCOMPARE(spoken(user), "0.1, edited, row 1, column 2, in x[1], 1 by 2 selected");
        user.press("Ctrl+4 End");
        QVERIFY2(spoken(user).startsWith("19.0, "), qPrintable(spoken(user)));
        user.press("Ctrl+5 Left");
        QVERIFY2(spoken(user).startsWith("7.0, "), qPrintable(spoken(user)));
        user.enter("Ctrl+L", "x[0, :0]");
        QCOMPARE(spoken(user), "No values");
    }

    void keys_alone_lead_from_the_welcome_page_to_a_copied_fact() {
        WindowDriver user;
        user.press("Tab Return");
        QCOMPARE(user.tabs(), QStringList("correlation"));
        QVERIFY(user.canvas().hasFocus());
        user.press("Shift+F6");
        QVERIFY(user.tree().hasFocus());
        user.press("F6");
        QVERIFY(user.canvas().hasFocus());
        user.press("F6 F6");
        QCOMPARE(name_for_reader(QApplication::focusWidget()), "Statistics");
        for (int step = 0; step < 12 && name_for_reader(QApplication::focusWidget()) != "Cell"; ++step)
            user.press("Tab");
        QCOMPARE(name_for_reader(QApplication::focusWidget()), "Cell");
        QVERIFY(QApplication::focusWidget()->findChild<QWidget*>("focus_ring") != nullptr);
        user.press("Down Down");
        QCOMPARE(spoken(user), "Value: 1.0");
        user.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "1.0");
        user.press("Esc");
        QVERIFY(user.canvas().hasFocus());

        user.find<QAbstractButton>("Values")->setFocus();
        user.press("Right Return");
        QCOMPARE(user.page().mode(), ui::Mode::HeatMap);
    }
};

QTEST_MAIN(AccessTest)
#include "access_test.moc"
