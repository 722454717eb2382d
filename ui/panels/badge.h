#pragma once

#include <QPainter>

#include "ui/models/overview.h"

namespace loupe::ui {

int badge_width(const QString& text);
/// A pill, from the left of `line`. Text without a flag is shown as an error.
void paint_badge(QPainter& painter, const QRect& line, const QString& text, Overview::Flag flag);
void paint_badge(QPainter& painter, const QRect& line, const QString& text, const QColor& color);

}  // namespace loupe::ui
