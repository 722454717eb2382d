#include "ui/panels/overview_page.h"

#include <QHeaderView>
#include <QMenu>
#include <QStyledItemDelegate>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/panels/badge.h"

namespace loupe::ui {
namespace {

constexpr int padding_px = 8;

void paint_bars(QPainter& painter, const QRect& room, const std::vector<std::uint8_t>& bars) {
    const QColor color = mixed(theme().well, theme().accent, 0.8);
    const auto count = static_cast<int>(bars.size());
    const int pitch = std::clamp(room.width() / std::max(count, 1), 1, 12);
    for (int bin = 0; bin < count; ++bin) {
        const auto height = static_cast<int>(divide_up(bars[bin] * room.height(), 255));
        painter.fillRect(room.left() + bin * pitch, room.bottom() + 1 - height, pitch > 2 ? pitch - 1 : pitch, height,
                         color);
    }
}

class OverviewDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Overview::Item& item = static_cast<const OverviewTable*>(index.model())->item_at(index);
        const int column = index.column();
        const QRect room = option.rect.adjusted(column == OverviewTable::Name ? 14 : padding_px, 0, -padding_px, 0);
        const QString text = index.data().toString().left(1000);
        painter->fillRect(option.rect, option.state.testFlag(QStyle::State_Selected) ? theme().selected
                                       : index.row() % 2 == 1 ? mixed(theme().well, theme().panel, 0.7)
                                                              : theme().well);
        if (column == OverviewTable::Flags) return paint_badge(*painter, room, text, item.flag());
        if (column == OverviewTable::Spread && item.summary)
            return paint_bars(*painter, room.adjusted(0, 4, 0, -4), item.summary->bars);
        const bool is_name = column == OverviewTable::Name;
        painter->save();
        painter->setFont(is_name ? interface_font() : number_font());
        painter->setPen(is_name || column > OverviewTable::Size ? theme().text : theme().muted);
        painter->drawText(room, Qt::AlignVCenter | Qt::TextSingleLine | (is_name ? Qt::AlignLeft : Qt::AlignRight),
                          painter->fontMetrics().elidedText(text, Qt::ElideMiddle, room.width()));
        painter->restore();
    }
};

QString findings_of(const Overview& overview) {
    using Flag = Overview::Flag;
    const auto count_of = [&](Flag flag) { return std::ranges::count(overview.items(), flag, &Overview::Item::flag); };
    const auto unread = std::ranges::count_if(overview.items(), [](const Overview::Item& item) {
        return !item.note.empty() || (item.summary && item.summary->statistics.unreadable > 0);
    });
    QStringList parts;
    if (const auto count = count_of(Flag::Nan); count > 0) parts << count_text(count) + " with NaN";
    if (const auto count = count_of(Flag::Inf); count > 0) parts << count_text(count) + " with Inf";
    if (parts.isEmpty() && overview.state() == Overview::State::Done) parts << "no NaN or Inf";
    if (const auto count = count_of(Flag::AllZero); count > 0) parts << count_text(count) + " all zero";
    if (unread > 0) parts << count_text(unread) + " not fully readable";
    if (overview.state() == Overview::State::Scanning) parts << "scanning…";
    return parts.join("  ·  ");
}

}  // namespace

OverviewPage::OverviewPage(Overview& overview)
    : overview_(overview), table_(new OverviewTable(overview, this)), summary_(make_label({}, "muted")) {
    set_look(this, "well");
    set_look(view_, "overview");
    summary_->setObjectName("overview_summary");
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    summary_->setMinimumHeight(34);
    scan_->setObjectName("scan");
    view_->setAccessibleName("Overview");
    view_->setModel(table_);
    view_->setItemDelegate(new OverviewDelegate(view_));
    view_->setShowGrid(false);
    view_->setTabKeyNavigation(false);
    view_->setSelectionBehavior(QAbstractItemView::SelectRows);
    view_->setSelectionMode(QAbstractItemView::SingleSelection);
    view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view_->verticalHeader()->hide();
    view_->verticalHeader()->setDefaultSectionSize(26);
    view_->horizontalHeader()->setFont(interface_font(12));
    view_->horizontalHeader()->setHighlightSections(false);
    view_->horizontalHeader()->setStretchLastSection(true);
    view_->horizontalHeader()->setSortIndicator(OverviewTable::Name, Qt::AscendingOrder);
    view_->setSortingEnabled(true);
    view_->setContextMenuPolicy(Qt::CustomContextMenu);
    setFocusProxy(view_);

    auto* header = make_layout<QHBoxLayout>(nullptr, {14, 8, 10, 4}, 10);
    header->addWidget(summary_, 1);
    header->addWidget(scan_);
    auto* layout = make_layout<QVBoxLayout>(this, {}, 0);
    layout->addLayout(header);
    layout->addWidget(view_, 1);

    connect(&overview, &Overview::changed, this, &OverviewPage::show_state);
    connect(&overview, &Overview::listed, this, &OverviewPage::fit_columns);
    connect(scan_, &QPushButton::clicked, &overview, &Overview::scan);
    connect(view_, &QTableView::clicked, this, &OverviewPage::go_to_cell_of);
    connect(view_, &QTableView::activated, this, [this](const QModelIndex& index) { pick(index, std::nullopt); });
    connect(view_, &QTableView::customContextMenuRequested, this, &OverviewPage::show_menu);
    overview.list();
    show_state();
    fit_columns();
}

void OverviewPage::show_state() {
    using State = Overview::State;
    const State state = overview_.state();
    double elements = 0;
    for (const Overview::Item& item : overview_.items())
        elements += item.entry.shape ? static_cast<double>(item.entry.shape->num_elements()) : 0;
    QStringList parts{counted(std::ssize(overview_.items()), "tensor"), short_count_text(elements) + " values",
                      findings_of(overview_)};
    parts.removeAll(QString());
    summary_->setText(state == State::Listing ? "Listing…" : state == State::Unlisted ? "" : parts.join("  ·  "));
    scan_->setText(state == State::Waiting ? "Scan " + size_text(overview_.pending_bytes()) : "List the tensors");
    scan_->setVisible(state == State::Waiting || state == State::Unlisted);
}

void OverviewPage::fit_columns() {
    constexpr int most_measured = 300;
    const QFontMetrics names(interface_font());
    const QFontMetrics numbers(number_font());
    const auto widest = [this](int column, const QFontMetrics& metrics, int least_px) {
        for (int row = 0; row < table_->rowCount(); row += table_->rowCount() / most_measured + 1)
            least_px =
                std::max(least_px, metrics.horizontalAdvance(table_->index(row, column).data().toString().left(200)));
        return least_px + 2 * padding_px + 2;
    };
    view_->setColumnWidth(OverviewTable::Name, std::min(widest(OverviewTable::Name, names, 90) + 8, 380));
    view_->setColumnWidth(OverviewTable::Flags, badge_width("unreadable") + 2 * padding_px);
    for (const int column : {OverviewTable::Dimensions, OverviewTable::Type, OverviewTable::Size})
        view_->setColumnWidth(column, widest(column, numbers, 44));
    for (int column = OverviewTable::Minimum; column < OverviewTable::Spread; ++column)
        view_->setColumnWidth(column, numbers.horizontalAdvance("-1.234e-05") + 2 * padding_px + 2);
    view_->setColumnWidth(OverviewTable::Spread, 2 * Summary::most_bins + 2 * padding_px + 12);
}

void OverviewPage::pick(const QModelIndex& index, std::optional<Dims> cell) {
    emit picked({document(), table_->item_at(index).entry.name, true, std::move(cell)});
}

void OverviewPage::show_menu(QPoint point) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const QModelIndex index = view_->currentIndex(); index.isValid()) {
        const Overview::Item& item = table_->item_at(index);
        const auto add = [&](const QString& text, const std::optional<Dims>& cell) {
            menu->addAction(text, this, [this, name = item.entry.name, cell] {
                emit picked({document(), name, true, cell});
            });
        };
        add("&Open", std::nullopt);
        if (item.summary) {
            const Statistics& all = item.summary->statistics;
            if (const auto cell = item.summary->first_non_finite()) add("Go to the &First NaN or Inf", cell);
            if (all.minimum) add("Go to the Mi&nimum", all.minimum->index);
            if (all.maximum) add("Go to the Ma&ximum", all.maximum->index);
        }
    }
    QMenu* sorting = menu->addMenu("&Sort By");
    const QHeaderView* header = view_->horizontalHeader();
    for (int column = 0; column < OverviewTable::Spread; ++column) {
        const bool is_sorted = column == header->sortIndicatorSection();
        const auto order =
            is_sorted && header->sortIndicatorOrder() == Qt::AscendingOrder ? Qt::DescendingOrder : Qt::AscendingOrder;
        add_choice(sorting, table_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString(), is_sorted,
                   [this, column, order] { view_->sortByColumn(column, order); });
    }
    menu->popup(view_->viewport()->mapToGlobal(point));
}

void OverviewPage::go_to_cell_of(const QModelIndex& index) {
    const auto& summary = table_->item_at(index).summary;
    if (!summary) return;
    const Statistics& all = summary->statistics;
    if (index.column() == OverviewTable::Flags && summary->first_non_finite()) pick(index, summary->first_non_finite());
    if (index.column() == OverviewTable::Minimum && all.minimum) pick(index, all.minimum->index);
    if (index.column() == OverviewTable::Maximum && all.maximum) pick(index, all.maximum->index);
}

}  // namespace loupe::ui
