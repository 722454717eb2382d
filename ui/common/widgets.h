#pragma once

#include <QBoxLayout>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

#include <functional>

#include "core/tensor/error.h"

namespace loupe::ui {

// A `look` names a rule in the style sheet.

/// It never reads its text as markup.
QLabel* make_label(const QString& text = {}, const char* look = "");
/// It leaves the focus where it is when clicked.
QToolButton* make_button(const QString& text, const char* look, const QString& tooltip = {});
QWidget* make_panel(const char* look);

/// Cancel and the default button, on the right.
QLayout* make_dialog_buttons(QDialog* dialog, QPushButton* accept);

/// Shows a menu under `button`, which `fill` makes anew at each click.
void attach_menu(QToolButton* button, std::function<void(QMenu*)> fill);
/// An item that has a tick while it is the one chosen.
QAction* add_choice(QMenu* menu, const QString& text, bool is_chosen, const std::function<void()>& choose);

template <class Box>
Box* make_layout(QWidget* parent, const QMargins& margins, int spacing) {
    auto* layout = new Box(parent);
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    return layout;
}

void set_look(QWidget* widget, const char* look);
/// Gives the widget the style sheet's mark of a mistake, or takes it away.
void set_invalid(QWidget* widget, bool invalid);
/// Marks the box, and selects the part of its text that the error points at.
void point_at_mistake(QLineEdit* box, const Error& error);

}  // namespace loupe::ui
