#include "ui/panels/property_list.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QScrollArea>

#include "ui/common/spoken.h"
#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

constexpr int margin_px = 14;
constexpr int title_px = 35;
constexpr int row_px = 22;
constexpr int line_px = 17;
constexpr int most_lines = 8;

/// The font is monospaced, so cutting by count fits the width.
QStringList wrapped(const QString& value, int width) {
    const int per_line = std::max(static_cast<int>(width / QFontMetricsF(number_font()).horizontalAdvance('0')), 1);
    QStringList lines;
    for (QString rest = value; !rest.isEmpty();) {
        if (lines.size() == most_lines) {
            lines.back() = lines.back().left(per_line - 1) + "…";
            break;
        }
        const qsizetype space = rest.left(per_line + 1).lastIndexOf(' ');
        const qsizetype line_end = rest.left(per_line + 1).indexOf('\n');
        const qsizetype length = line_end >= 0                                    ? line_end
                                 : rest.size() > per_line && space > per_line / 2 ? space
                                                                                  : per_line;
        lines << rest.left(length);
        rest = rest.mid(length).trimmed();
    }
    return lines;
}

bool fits_one_line(const PropertyList::Row& row, int width) {
    return row.value.size() < 200 && !row.value.contains('\n') &&
           QFontMetrics(interface_font(12)).horizontalAdvance(row.name) +
                   QFontMetrics(number_font()).horizontalAdvance(row.value) + 12 <=
               width;
}

}  // namespace

PropertyList::PropertyList(const QString& title, QWidget* controls)
    : controls_(controls), spoken_(new Spoken(this, Spoken::Item::Row)) {
    if (controls != nullptr) controls->setParent(this);
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
    setObjectName(title);
    setAccessibleName(title);
    hide();
}

void PropertyList::set_rows(std::vector<Row> rows) {
    if (rows == rows_) return;
    const int old_height = heightForWidth(width());
    rows_ = std::move(rows);
    setHidden(rows_.empty());
    if (heightForWidth(width()) != old_height) updateGeometry();
    set_current(current_);
}

void PropertyList::set_current(int row) {
    current_ = std::max(std::min(row, static_cast<int>(rows_.size()) - 1), 0);
    if (hasFocus() && !rows_.empty())
        spoken_->say(rows_[current_].name + ": " + rows_[current_].value, places(width())[current_]);
    update();
}

bool PropertyList::event(QEvent* event) {
    if (event->type() == QEvent::FocusIn) set_current(current_);
    if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy) &&
        hasFocus()) {
        event->accept();
        return true;
    }
    return QWidget::event(event);
}

void PropertyList::keyPressEvent(QKeyEvent* event) {
    if (!hasFocus() || rows_.empty()) return event->ignore();
    if (event->matches(QKeySequence::Copy)) return QGuiApplication::clipboard()->setText(rows_[current_].value);
    switch (event->key()) {
        case Qt::Key_Up: set_current(current_ - 1); break;
        case Qt::Key_Down: set_current(current_ + 1); break;
        case Qt::Key_Home: set_current(0); break;
        case Qt::Key_End: set_current(static_cast<int>(rows_.size())); break;
        case Qt::Key_Space:
        case Qt::Key_Return:
        case Qt::Key_Enter: return follow_link(&rows_[current_]);
        default: return event->ignore();
    }
    for (QWidget* above = parentWidget(); above != nullptr; above = above->parentWidget()) {
        auto* area = qobject_cast<QScrollArea*>(above);
        if (area != nullptr) area->ensureVisible(0, mapTo(area->widget(), places(width())[current_].center()).y());
    }
}

void PropertyList::follow_link(const Row* row) {
    if (row != nullptr && row->look != Row::Look::Plain && !is_dimmed_) emit clicked(QString(row->name));
}

void PropertyList::set_dimmed(bool dimmed) {
    if (std::exchange(is_dimmed_, dimmed) != dimmed) update();
}

QRect PropertyList::place_of(const QString& name) const {
    const auto row = std::ranges::find(rows_, name, &Row::name);
    return row == rows_.end() ? QRect() : places(width())[row - rows_.begin()];
}

const PropertyList::Row* PropertyList::row_at(QPoint point) const {
    const std::vector<QRect> rects = places(width());
    const auto place = std::ranges::find_if(rects, [&](const QRect& rect) { return rect.contains(point); });
    return place == rects.end() ? nullptr : &rows_[place - rects.begin()];
}

void PropertyList::resizeEvent(QResizeEvent* /*event*/) {
    if (controls_ != nullptr)
        controls_->setGeometry(margin_px, title_px + 1, width() - 2 * margin_px, controls_->sizeHint().height());
}

void PropertyList::mouseMoveEvent(QMouseEvent* event) {
    const Row* row = row_at(event->pos());
    setCursor(row != nullptr && row->look != Row::Look::Plain ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void PropertyList::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) follow_link(row_at(event->pos()));
}

QString PropertyList::value_of(const QString& name) const {
    const auto row = std::ranges::find(rows_, name, &Row::name);
    return row == rows_.end() ? QString() : row->value;
}

int PropertyList::heightForWidth(int width) const {
    return rows_.empty() ? 0 : places(width).back().bottom() + 10;
}

std::vector<QRect> PropertyList::places(int width) const {
    const int inner = width - 2 * margin_px;
    std::vector<QRect> rects;
    int top = title_px + (controls_ != nullptr ? controls_->sizeHint().height() + 8 : 0);
    for (const Row& row : rows_) {
        const int height =
            row_px + (fits_one_line(row, inner) ? 0 : line_px * static_cast<int>(wrapped(row.value, inner).size()) + 2);
        rects.emplace_back(margin_px, top, inner, height);
        top += height;
    }
    return rects;
}

void PropertyList::paintEvent(QPaintEvent* event) {
    constexpr int centered = Qt::AlignVCenter | Qt::TextSingleLine;
    QPainter painter(this);
    painter.fillRect(0, height() - 1, width(), 1, theme().line);
    painter.setFont(interface_font(12, QFont::DemiBold));
    painter.setPen(theme().text);
    painter.drawText(QRect(margin_px, 10, width(), row_px), centered, accessibleName());

    const std::vector<QRect> rects = places(width());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (!rects[i].intersects(event->rect())) continue;
        if (hasFocus() && i == static_cast<std::size_t>(current_))
            painter.fillRect(rects[i].adjusted(-6, 0, 6, 0), theme().selected);
        QRect line(rects[i].topLeft(), QSize(rects[i].width(), row_px));
        painter.setFont(interface_font(12));
        painter.setPen(theme().muted);
        painter.drawText(line, centered,
                         painter.fontMetrics().elidedText(rows_[i].name, Qt::ElideMiddle, line.width()));
        painter.setFont(number_font());
        const Row::Look look = rows_[i].look;
        painter.setPen(is_dimmed_                 ? mixed(theme().panel, theme().muted, 0.7)
                       : look == Row::Look::Plain ? theme().text
                       : look == Row::Look::Link  ? theme().accent
                                                  : theme().alarm);
        if (rects[i].height() == row_px) {
            painter.drawText(line, centered | Qt::AlignRight, rows_[i].value);
            continue;
        }
        line = QRect(line.bottomLeft(), QSize(line.width(), line_px));
        const QStringList lines = wrapped(rows_[i].value, line.width());
        for (const QString& text : lines) {
            painter.drawText(line, centered | (lines.size() == 1 ? Qt::AlignRight : Qt::AlignLeft), text);
            line.translate(0, line_px);
        }
    }
}

void PropertyList::contextMenuEvent(QContextMenuEvent* event) {
    const Row* row =
        event->reason() == QContextMenuEvent::Keyboard && !rows_.empty() ? &rows_[current_] : row_at(event->pos());
    if (row == nullptr) return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Copy", this, [value = row->value] { QGuiApplication::clipboard()->setText(value); });
    menu->popup(event->globalPos());
}

}  // namespace loupe::ui
