#include "ui/window/help_dialogs.h"

#include <QApplication>
#include <QHeaderView>
#include <QTreeWidget>

#include "ui/common/icons.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

/// What is done, and with which keys.
using KeyLines = std::vector<std::pair<QString, QString>>;

/// As this system writes them.
QString native_keys(const QString& keys) {
    return QKeySequence(keys).toString(QKeySequence::NativeText);
}

KeyLines picture_keys() {
    return {{"Move the cursor", "Arrows, Page Up, Page Down"},
            {"To the first or last column", "Home, End"},
            {"To the first or last cell", native_keys("Ctrl+Home, Ctrl+End")},
            {"Select", "Shift and any of those"},
            {"Edit the cell", "Just type"},
            {"Commit, or cancel", "Enter or Tab, Esc"},
            {"Fill the selection with what is typed", native_keys("Ctrl+Enter")},
            {"Open a tile or a line", "Enter"}};
}

KeyLines control_keys() {
    return {{"Next or previous control", native_keys("Tab, Shift+Tab")},
            {"Within a list or a row of buttons", "Arrows"},
            {"Press a button, or follow a link", "Enter, Space"},
            {"Dismiss a message, or go back to the picture", "Esc"},
            {"Rename or delete, in the tree", native_keys("F2, Del")}};
}

void add_menu_keys(const QMenu& menu, KeyLines& lines) {
    for (const QAction* action : menu.actions()) {
        if (action->menu() != nullptr) add_menu_keys(*action->menu(), lines);
        if (!action->shortcut().isEmpty())
            lines.emplace_back(action->iconText().remove(u'…'), action->shortcut().toString(QKeySequence::NativeText));
    }
}

void add_key_section(QTreeWidget* list, const QString& title, const KeyLines& lines) {
    if (lines.empty()) return;
    auto* heading = new QTreeWidgetItem(list, {title});
    heading->setFont(0, interface_font(13, QFont::DemiBold));
    for (const auto& [what, keys] : lines) {
        auto* line = new QTreeWidgetItem(heading, {what, keys});
        line->setForeground(1, theme().muted);
        line->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    }
    heading->setExpanded(true);
}

/// It deletes itself on closing.
QDialog* dialog_with_close(QWidget& window, const QString& title, QLayout* content) {
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* close = new QPushButton("Close");
    close->setDefault(true);
    auto* layout = make_layout<QVBoxLayout>(dialog, {20, 18, 20, 16}, 14);
    layout->addLayout(content, 1);
    layout->addWidget(close, 0, Qt::AlignRight);
    QObject::connect(close, &QPushButton::clicked, dialog, &QDialog::accept);
    return dialog;
}

}  // namespace

void show_keys(QWidget& window, const QMenuBar& menus) {
    auto* columns = make_layout<QHBoxLayout>(nullptr, {}, 20);
    const auto add_list = [columns](const QString& name, int stretch) {
        auto* list = new QTreeWidget;
        set_look(list, "choices");
        list->setAccessibleName(name);
        list->setColumnCount(2);
        list->setHeaderHidden(true);
        list->setRootIsDecorated(false);
        list->setItemsExpandable(false);
        list->setIndentation(0);
        list->header()->setStretchLastSection(false);
        list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
        columns->addWidget(list, stretch);
        return list;
    };
    QTreeWidget* moves = add_list("Keys for moving and editing", 3);
    add_key_section(moves, "In the picture", picture_keys());
    add_key_section(moves, "Elsewhere", control_keys());
    QTreeWidget* commands = add_list("Keys of the menus", 2);
    for (const QAction* title : menus.actions()) {
        KeyLines lines;
        add_menu_keys(*title->menu(), lines);
        add_key_section(commands, title->iconText(), lines);
    }
    QDialog* dialog = dialog_with_close(window, "Keys", columns);
    dialog->resize(QSize(920, 540).boundedTo(window.size()));
    dialog->open();
}

void show_about(QWidget& window) {
    auto* logo = make_label();
    logo->setPixmap(logo_picture(88, window.devicePixelRatio()));
    QLabel* name = make_label("Tensorloupe " + QCoreApplication::applicationVersion());
    name->setFont(interface_font(20, QFont::DemiBold));
    QLabel* licences = make_label(
        QString(
            "Its source is under the MIT licence. This window includes Qt Charts, so its program as a whole is under "
            "the GNU GPL, version 3: you may pass it on under those terms, and it comes with no warranty. The "
            "command line and the library include no Qt.\n\nIt runs on Qt %1. THIRD_PARTY_NOTICES.md, which comes "
            "with it, lists every library and its licence, and what holds for builds with the CUDA runtime.")
            .arg(qVersion()),
        "muted");
    licences->setWordWrap(true);
    licences->setFixedWidth(420);
    auto* texts = make_layout<QVBoxLayout>(nullptr, {}, 8);
    for (QLabel* label : {name, make_label("A viewer and editor for tensors of any size."), licences})
        texts->addWidget(label);
    auto* halves = make_layout<QHBoxLayout>(nullptr, {}, 18);
    halves->addWidget(logo, 0, Qt::AlignTop);
    halves->addLayout(texts);
    QDialog* dialog = dialog_with_close(window, "About Tensorloupe", halves);
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    dialog->open();
}

}  // namespace loupe::ui
