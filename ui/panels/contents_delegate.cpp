#include "ui/panels/contents_delegate.h"

#include "ui/common/icons.h"
#include "ui/common/theme.h"
#include "ui/models/contents_model.h"
#include "ui/panels/badge.h"

namespace loupe::ui {
namespace {

QFont name_font(const ContentsNode& node) {
    QFont font = interface_font(13, node.kind == ContentsNode::Kind::File ? QFont::DemiBold : QFont::Normal);
    font.setItalic(node.entry.is_interpretation);
    return font;
}

Overview::Flag flag_at(const QModelIndex& index) {
    const Overview::Item* item = static_cast<const ContentsModel*>(index.model())->flagged_at(index);
    return item != nullptr ? item->flag() : Overview::Flag::None;
}

}  // namespace

ContentsDelegate::Parts ContentsDelegate::parts_of(const QModelIndex& index, const QRect& rect, bool is_open) {
    constexpr int indent_px = 12;
    const ContentsNode& node = ContentsModel::node_at(index);
    Parts parts{rect.adjusted(24, 0, -12, 0)};
    for (const ContentsNode* above = node.parent; above != nullptr && parts.line.width() > 140; above = above->parent)
        parts.line.adjust(indent_px, 0, 0, 0);

    // An open folder leaves its flag to the lines below it; a file, whose lines may be far below, keeps it.
    const bool shows_flag = !is_open || node.kind == ContentsNode::Kind::File;
    const int badge_px = shows_flag ? badge_width(flag_text(flag_at(index))) : 0;
    const int dot_px = index.data(ContentsModel::UnsavedRole).toBool() ? 16 : 0;
    const int room = parts.line.width() - dot_px - (badge_px > 0 ? badge_px + 6 : 0) - 8;

    // The name has the first claim on the width, up to three fifths of it.
    const QFontMetrics names(name_font(node));
    const QFontMetrics details(number_font(11));
    const QString name = index.data().toString().left(1000);
    const int claimed = std::min(names.horizontalAdvance(name) + 2, room * (badge_px > 0 ? 4 : 3) / 5);
    parts.detail = index.data(ContentsModel::DetailRole).toString();
    if (badge_px > 0 && details.horizontalAdvance(parts.detail) > room - claimed) parts.detail.clear();
    parts.detail = details.elidedText(parts.detail, Qt::ElideMiddle, room - claimed);
    parts.name = names.elidedText(name, Qt::ElideMiddle, room - details.horizontalAdvance(parts.detail));
    parts.name_end_px = parts.line.left() + names.horizontalAdvance(parts.name);
    parts.badge = QRect(parts.name_end_px + dot_px + 6, rect.top(), badge_px, rect.height());
    return parts;
}

void ContentsDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    constexpr int centered = Qt::AlignVCenter | Qt::TextSingleLine;
    const ContentsNode& node = ContentsModel::node_at(index);
    const Theme& colors = theme();
    painter->save();
    painter->fillRect(option.rect, colors.panel);
    if (option.state.testAnyFlags(QStyle::State_Selected | QStyle::State_MouseOver)) {
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(option.state.testFlag(QStyle::State_Selected) ? colors.selected : colors.hover);
        painter->drawRoundedRect(option.rect.adjusted(6, 1, -5, -1), 5, 5);
    }

    const bool is_open = option.state.testFlag(QStyle::State_Open);
    const Parts parts = parts_of(index, option.rect, is_open);
    const double middle = QRectF(parts.line).center().y();
    if (option.state.testFlag(QStyle::State_Children))
        paint_symbol(*painter, is_open ? Symbol::Expanded : Symbol::Collapsed, {parts.line.left() - 8.0, middle},
                     colors.muted);
    const bool unreadable = !node.entry.error.empty();
    painter->setFont(number_font(11));
    painter->setPen(unreadable ? colors.error : colors.muted);
    painter->drawText(parts.line, centered | Qt::AlignRight, parts.detail);
    painter->setFont(name_font(node));
    painter->setPen(unreadable ? colors.muted : colors.text);
    painter->drawText(parts.line, centered, parts.name);
    if (index.data(ContentsModel::UnsavedRole).toBool())
        paint_symbol(*painter, Symbol::Dot, {parts.name_end_px + 10.0, middle}, colors.unsaved);
    if (!parts.badge.isEmpty()) paint_badge(*painter, parts.badge, flag_text(flag_at(index)), flag_at(index));
    painter->restore();
}

}  // namespace loupe::ui
