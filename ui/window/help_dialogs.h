#pragma once

#include <QMenuBar>

namespace loupe::ui {

/// The keys of the menus, and those that no menu shows.
void show_keys(QWidget& window, const QMenuBar& menus);
/// The version and the licences.
void show_about(QWidget& window);

}  // namespace loupe::ui
