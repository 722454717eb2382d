#pragma once

#include <QIcon>
#include <QPainter>

namespace loupe::ui {

enum class Symbol { Play, Pause, Close, Dot, Collapsed, Expanded };

/// Drawn as lines, so it is sharp at any scale.
void paint_symbol(QPainter& painter, Symbol symbol, QPointF center, const QColor& color);

QPixmap logo_picture(int side_px, double pixel_ratio);
QIcon logo_icon();

}  // namespace loupe::ui
