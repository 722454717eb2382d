#include "ui/panels/command_palette.h"

#include <QHeaderView>
#include <QKeyEvent>

#include <algorithm>

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

CommandPalette::CommandPalette(QWidget* parent, const QMenuBar& menus) : QWidget(parent), menus_(menus) {
    set_look(this, "floating");
    setAttribute(Qt::WA_NoMousePropagation);
    box_->setObjectName("command");
    box_->setAccessibleName("Command");
    box_->setPlaceholderText("Type a command");
    box_->setAcceptDrops(false);
    box_->installEventFilter(this);
    set_look(list_, "choices");
    list_->setObjectName("commands");
    list_->setAccessibleName("Commands");
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->setColumnWidth(1, 130);
    auto* layout = make_layout<QVBoxLayout>(this, {10, 10, 10, 10}, 8);
    layout->addWidget(box_);
    layout->addWidget(list_);
    setFocusPolicy(Qt::ClickFocus);
    setFocusProxy(box_);
    hide();
    connect(box_, &QLineEdit::textEdited, this, &CommandPalette::narrow);
    connect(box_, &QLineEdit::returnPressed, this, [this] { run(list_->currentItem()); });
    connect(list_, &QTreeWidget::itemClicked, this, &CommandPalette::run);
}

void CommandPalette::open() {
    if (!isVisible()) focus_before_ = window()->focusWidget();
    commands_.clear();
    gather(menus_, {});
    box_->clear();
    show();
    narrow();
    raise();
    box_->setFocus();
}

void CommandPalette::gather(const QWidget& menu, const QString& path) {
    for (QAction* action : menu.actions()) {
        // The icon text is the plain one, without its "&" and its "...".
        const QString text = path + action->iconText();
        if (action->menu() != nullptr) {
            gather(*action->menu(), text + " › ");
        } else if (!action->isSeparator()) {
            commands_.push_back({text, action});
        }
    }
}

void CommandPalette::narrow() {
    constexpr int most_shown = 14;
    const QStringList words = box_->text().split(' ', Qt::SkipEmptyParts);
    list_->clear();
    for (int i = 0; i < std::ssize(commands_); ++i) {
        const auto& [path, action] = commands_[i];
        if (!action) continue;
        const QString key = action->shortcut().toString(QKeySequence::NativeText);
        const QString text = path + " " + key;
        if (!std::ranges::all_of(words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }))
            continue;
        auto* item = new QTreeWidgetItem(list_, {path + (action->isChecked() ? "  ✓" : ""), key});
        item->setData(0, Qt::UserRole, i);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        item->setForeground(1, theme().muted);
        item->setFont(1, interface_font(12));
        item->setDisabled(!action->isEnabled());
    }
    if (list_->topLevelItemCount() == 0)
        (new QTreeWidgetItem(list_, {"No command has those words. Try fewer."}))->setDisabled(true);
    step(1);
    const int lines = std::min(list_->topLevelItemCount(), most_shown);
    const QRect room = parentWidget()->rect();
    const int wide = std::min(560, room.width() - 32);
    const int high = box_->sizeHint().height() + 22 + lines * list_->sizeHintForRow(0) + 8;
    setGeometry((room.width() - wide) / 2, 70, wide, std::min(high, room.height() - 90));
}

void CommandPalette::step(int direction) {
    int row = list_->indexOfTopLevelItem(list_->currentItem()) + direction;
    while (list_->topLevelItem(row) != nullptr && list_->topLevelItem(row)->isDisabled()) row += direction;
    QTreeWidgetItem* item = list_->topLevelItem(row);
    if (item == nullptr) return;
    list_->setCurrentItem(item);
    // The focus stays in the box.
    box_->setAccessibleDescription(item->text(0));
}

void CommandPalette::run(const QTreeWidgetItem* item) {
    if (item == nullptr || item->isDisabled()) return;
    const QPointer<QAction> action = commands_[item->data(0, Qt::UserRole).toInt()].action;
    finish();
    if (action) action->trigger();
}

void CommandPalette::finish() {
    if (focus_before_) focus_before_->setFocus();
    hide();
}

bool CommandPalette::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut && static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason) hide();
    if (event->type() != QEvent::KeyPress) return false;
    switch (static_cast<QKeyEvent*>(event)->key()) {
        case Qt::Key_Escape: finish(); return true;
        case Qt::Key_Down: step(1); return true;
        case Qt::Key_Up: step(-1); return true;
        default: return false;
    }
}

}  // namespace loupe::ui
