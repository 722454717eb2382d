#include "ui/compare/pair_table_view.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>
#include <array>

#include "ui/common/icons.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/panels/badge.h"

namespace loupe::ui {
namespace {

constexpr int pair_padding_px = 6;
constexpr int pair_indent_px = 14;

Figure figure_in(int column) {
    return static_cast<Figure>(std::max(column - PairTable::FirstFigure, 0));
}

class PairDelegate : public QStyledItemDelegate {
public:
    PairDelegate(QTableView& view, const PairTable& table) : QStyledItemDelegate(&view), view_(view), table_(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        painter->save();
        painter->setClipRect(option.rect);
        painter->fillRect(option.rect, option.state.testFlag(QStyle::State_Selected) ? theme().selected
                                       : index.row() % 2 == 1 ? mixed(theme().well, theme().panel, 0.7)
                                                              : theme().well);
        const compare::Outcome* outcome = table_.outcome_at(index.row());
        if (!table_.pair_at(index.row())) {
            paint_fold(*painter, option.rect, index);
        } else if (index.column() == PairTable::Name) {
            paint_name(*painter, option.rect.adjusted(pair_indent_px, 0, -pair_padding_px, 0), index);
        } else if (index.column() >= PairTable::FirstFigure && outcome != nullptr && !outcome->figures) {
            paint_note(*painter, option.rect, index, *outcome);
        } else {
            paint_value(*painter, option.rect.adjusted(pair_padding_px, 0, -pair_padding_px, 0), index, outcome);
        }
        painter->restore();
    }

private:
    /// Returns the width that it took.
    static int write(QPainter& painter, const QRect& room, const QString& text, const QColor& color,
                     Qt::Alignment side = Qt::AlignLeft) {
        const QString shown = painter.fontMetrics().elidedText(text.left(1000), Qt::ElideMiddle, room.width());
        painter.setPen(color);
        painter.drawText(room, static_cast<int>(Qt::AlignVCenter | side) | Qt::TextSingleLine, shown);
        return painter.fontMetrics().horizontalAdvance(shown);
    }

    /// From that column to the last. Each cell paints its own part of such a text.
    QRect across(const QRect& cell, int column) const {
        constexpr int last = PairTable::column_count - 1;
        const int left = view_.columnViewportPosition(column);
        return {left, cell.top(), view_.columnViewportPosition(last) + view_.columnWidth(last) - left, cell.height()};
    }

    void paint_fold(QPainter& painter, const QRect& cell, const QModelIndex& index) const {
        const QRect room = across(cell, PairTable::Name).adjusted(pair_indent_px, 0, 0, 0);
        paint_symbol(painter, table_.shows_equal() ? Symbol::Expanded : Symbol::Collapsed,
                     QPointF(room.left() + 4, room.center().y() + 1), theme().muted);
        painter.setFont(interface_font());
        write(painter, room.adjusted(16, 0, 0, 0), index.siblingAtColumn(PairTable::Name).data().toString(),
              theme().muted);
    }

    void paint_name(QPainter& painter, const QRect& room, const QModelIndex& index) const {
        painter.setFont(interface_font());
        const int taken_px = write(painter, room, index.data().toString(), theme().text);
        painter.setFont(interface_font(12));
        write(painter, room.adjusted(taken_px + 8, 0, 0, 0), table_.remark_at(index.row()), theme().muted);
    }

    void paint_note(QPainter& painter, const QRect& cell, const QModelIndex& index,
                    const compare::Outcome& outcome) const {
        painter.setFont(interface_font(12));
        write(painter, across(cell, PairTable::FirstFigure).adjusted(16, 0, -pair_padding_px, 0),
              index.siblingAtColumn(PairTable::FirstFigure).data().toString(),
              outcome.reason.empty() ? theme().accent : theme().error);
    }

    static void paint_value(QPainter& painter, const QRect& room, const QModelIndex& index,
                            const compare::Outcome* outcome) {
        const int column = index.column();
        const QString text = index.data().toString();
        if (column == PairTable::Result)
            return paint_badge(painter, room, text, outcome != nullptr ? result_color(*outcome) : theme().muted);
        QColor color = column >= PairTable::FirstFigure && text != "0" ? theme().text : theme().muted;
        if (column >= PairTable::FirstFigure && outcome != nullptr && outcome->figures &&
            figure_place(figure_in(column), *outcome->figures))
            color = figure_in(column) == Figure::Nans ? theme().alarm : theme().accent;
        painter.setFont(number_font());
        write(painter, room, text, color, Qt::AlignRight);
    }

    const QTableView& view_;
    const PairTable& table_;
};

}  // namespace

PairTableView::PairTableView(PairTable& table) : table_(table) {
    set_look(this, "overview");
    setObjectName("pairs");
    setAccessibleName("Pairs");
    setModel(&table);
    setItemDelegate(new PairDelegate(*this, table));
    setShowGrid(false);
    setMouseTracking(true);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(26);
    horizontalHeader()->setFont(interface_font(12));
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->setSortIndicator(PairTable::Result, Qt::DescendingOrder);
    setSortingEnabled(true);

    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (is_link(index)) follow(index);
    });
    connect(this, &QTableView::activated, this,
            [this](const QModelIndex& index) { follow(index.siblingAtColumn(PairTable::Name)); });
}

void PairTableView::fit_columns() {
    constexpr int most_measured = 100;
    constexpr std::array<int, figure_count> characters{10, 8, 8, 8, 9, 7, 3};
    const QFontMetrics numbers(number_font());
    const QFontMetrics titles(interface_font(12));
    const int rows = table_.rowCount();
    int taken_px = 0;
    for (int column = PairTable::Result; column < PairTable::column_count; ++column) {
        const bool is_figure = column >= PairTable::FirstFigure;
        int wide = titles.horizontalAdvance(table_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) + 8;
        if (is_figure)
            wide = std::max(wide, numbers.horizontalAdvance(QString(characters[column - PairTable::FirstFigure], '0')));
        // The worst rows come first, so each of those is measured.
        for (int row = 0; row < rows; row += row < most_measured / 2 ? 1 : rows / most_measured + 1) {
            const compare::Outcome* outcome = table_.outcome_at(row);
            if (is_figure && (outcome == nullptr || !outcome->figures)) continue;
            const QString text = table_.index(row, column).data().toString().left(24);
            wide = std::max(wide, column == PairTable::Result ? badge_width(text) : numbers.horizontalAdvance(text));
        }
        if (column == PairTable::Result) wide = std::max(wide, badge_width("rounding") + 8);
        setColumnWidth(column, wide + 2 * pair_padding_px + 2);
        taken_px += columnWidth(column);
    }
    setColumnWidth(PairTable::Name, std::max(viewport()->width() - taken_px - 4, 170));
}

void PairTableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fit_columns();
}

void PairTableView::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    connect(&table_, &PairTable::modelReset, menu, &QMenu::close);
    const compare::Outcome* outcome = table_.outcome_at(currentIndex().row());
    for (const auto& [text, figure] : {std::pair{"Go to the &Worst Mismatch", Figure::Mismatches},
                                       {"Go to the Largest &Absolute Error", Figure::MaxAbs},
                                       {"Go to the Largest &Relative Error", Figure::MaxRel}}) {
        if (outcome == nullptr || !outcome->figures || !figure_place(figure, *outcome->figures)) continue;
        menu->addAction(text, this, [this, pair = current_pair().value(), own = figure] { emit followed(pair, own); });
    }
    menu->addAction("Pair and &Views…", this, &PairTableView::views_requested);
    QMenu* sorting = menu->addMenu("&Sort By");
    for (int column = 0; column < PairTable::column_count; ++column) {
        add_choice(sorting, table_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString(),
                   column == horizontalHeader()->sortIndicatorSection(),
                   [this, column] { sortByColumn(column, Qt::DescendingOrder); });
    }
    menu->popup(event->globalPos());
}

void PairTableView::mouseMoveEvent(QMouseEvent* event) {
    viewport()->setCursor(is_link(indexAt(event->position().toPoint())) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QTableView::mouseMoveEvent(event);
}

bool PairTableView::is_link(const QModelIndex& index) const {
    if (!index.isValid()) return false;
    if (!table_.pair_at(index.row()) || index.column() == PairTable::Result) return true;
    const compare::Outcome* outcome = table_.outcome_at(index.row());
    if (outcome == nullptr || index.column() < PairTable::FirstFigure) return false;
    return outcome->figures ? figure_place(figure_in(index.column()), *outcome->figures).has_value()
                            : outcome->reason.empty();
}

void PairTableView::follow(const QModelIndex& index) {
    const auto pair = table_.pair_at(index.row());
    pair ? emit followed(*pair, figure_in(index.column())) : table_.set_shows_equal(!table_.shows_equal());
}

}  // namespace loupe::ui
