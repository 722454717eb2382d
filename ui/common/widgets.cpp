#include "ui/common/widgets.h"

#include <QStyle>

namespace loupe::ui {

QLabel* make_label(const QString& text, const char* look) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    set_look(label, look);
    return label;
}

QToolButton* make_button(const QString& text, const char* look, const QString& tooltip) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(tooltip);
    button->setFocusPolicy(Qt::TabFocus);
    set_look(button, look);
    return button;
}

QWidget* make_panel(const char* look) {
    auto* panel = new QWidget;
    set_look(panel, look);
    return panel;
}

QLayout* make_dialog_buttons(QDialog* dialog, QPushButton* accept) {
    auto* cancel = new QPushButton("Cancel");
    QObject::connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    cancel->setAutoDefault(false);
    accept->setDefault(true);
    auto* buttons = make_layout<QHBoxLayout>(nullptr, {}, 10);
    buttons->addStretch();
    buttons->addWidget(cancel);
    buttons->addWidget(accept);
    return buttons;
}

void attach_menu(QToolButton* button, std::function<void(QMenu*)> fill) {
    QObject::connect(button, &QToolButton::clicked, button, [button, fill = std::move(fill)] {
        auto* menu = new QMenu(button);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fill(menu);
        menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
    });
}

QAction* add_choice(QMenu* menu, const QString& text, bool is_chosen, const std::function<void()>& choose) {
    QAction* action = menu->addAction(text, menu, choose);
    action->setCheckable(true);
    action->setChecked(is_chosen);
    return action;
}

void set_look(QWidget* widget, const char* look) {
    widget->setProperty("look", look);
    widget->setAttribute(Qt::WA_StyledBackground);
}

void set_invalid(QWidget* widget, bool invalid) {
    if (widget->property("invalid").toBool() == invalid) return;
    widget->setProperty("invalid", invalid);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

void point_at_mistake(QLineEdit* box, const Error& error) {
    set_invalid(box, true);
    const auto span = error.span();
    if (!span) return box->selectAll();
    const QByteArray utf8 = box->text().toUtf8();
    const auto position = [&](std::size_t offset) {
        return static_cast<int>(QString::fromUtf8(utf8.left(static_cast<qsizetype>(offset))).size());
    };
    box->setSelection(position(span->offset), position(span->offset + span->length) - position(span->offset));
}

}  // namespace loupe::ui
