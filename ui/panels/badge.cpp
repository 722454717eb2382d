#include "ui/panels/badge.h"

#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

QFont badge_font() {
    return interface_font(10, QFont::DemiBold);
}

QColor color_of(Overview::Flag flag) {
    switch (flag) {
        case Overview::Flag::Nan: return theme().alarm;
        case Overview::Flag::Inf: return theme().unsaved;
        case Overview::Flag::AllZero: return theme().muted;
        default: return theme().error;
    }
}

}  // namespace

int badge_width(const QString& text) {
    return text.isEmpty() ? 0 : QFontMetrics(badge_font()).horizontalAdvance(text) + 12;
}

void paint_badge(QPainter& painter, const QRect& line, const QString& text, Overview::Flag flag) {
    paint_badge(painter, line, text, color_of(flag));
}

void paint_badge(QPainter& painter, const QRect& line, const QString& text, const QColor& color) {
    if (text.isEmpty()) return;
    const QRect pill(line.left(), line.center().y() - 7, badge_width(text), 16);
    QColor wash = color;
    wash.setAlpha(theme().dark ? 55 : 36);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(wash);
    painter.drawRoundedRect(pill, 8, 8);
    painter.setFont(badge_font());
    painter.setPen(color);
    painter.drawText(pill, Qt::AlignCenter, text);
    painter.restore();
}

}  // namespace loupe::ui
