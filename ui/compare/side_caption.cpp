#include "ui/compare/side_caption.h"

#include <QPainter>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/panels/badge.h"

namespace loupe::ui {

constexpr int caption_gap_px = 8;

SideCaption::SideCaption() {
    setFont(interface_font(12));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void SideCaption::set(const QString& letter, const QString& name, const QString& remark, bool is_in_use) {
    letter_ = letter;
    name_ = name.left(400);
    remark_ = remark.left(400);
    is_in_use_ = is_in_use;
    setAccessibleName(letter_ + ": " + name_ + (remark_.isEmpty() ? "" : ", " + remark_));
    setToolTip(plain_tooltip(accessibleName()));
    updateGeometry();
    update();
}

QSize SideCaption::sizeHint() const {
    const int text_px = fontMetrics().horizontalAdvance(name_) + fontMetrics().horizontalAdvance(remark_);
    return {contentsMargins().left() + badge_width(letter_) + text_px + 2 * caption_gap_px + 2, 24};
}

void SideCaption::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QRect room = contentsRect();
    paint_badge(painter, room, letter_, is_in_use_ ? theme().accent : theme().muted);
    room.setLeft(room.left() + badge_width(letter_) + caption_gap_px);
    for (const auto& [text, color] : {std::pair{name_, theme().text}, {remark_, theme().muted}}) {
        const QString shown = fontMetrics().elidedText(text, Qt::ElideMiddle, room.width());
        painter.setPen(color);
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, shown);
        room.setLeft(room.left() + fontMetrics().horizontalAdvance(shown) + caption_gap_px);
    }
}

}  // namespace loupe::ui
