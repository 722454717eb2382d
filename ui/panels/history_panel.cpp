#include "ui/panels/history_panel.h"

#include <QAbstractListModel>
#include <QScopedValueRollback>

#include "core/document/computed_document.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

/// A line for each position near the present one: a list lays out all its lines at every change.
class HistoryPanel::Steps : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void show(const std::shared_ptr<Document>& document) {
        constexpr std::int64_t reach = 1000;
        beginResetModel();
        document_ = document;
        positions_ = document ? document->positions() : HistoryPositions{.size = -1};
        first_ = std::max<std::int64_t>(positions_.present / reach - 1, 0) * reach;
        count_ = static_cast<int>(std::min(positions_.size + 1 - first_, 3 * reach));
        endResetModel();
    }

    const HistoryPositions& positions() const { return positions_; }
    std::int64_t position_at(const QModelIndex& line) const { return first_ + line.row(); }
    QModelIndex present_line() const { return index(static_cast<int>(positions_.present - first_)); }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }

    QVariant data(const QModelIndex& line, int role) const override {
        const auto document = document_.lock();
        const std::int64_t position = position_at(line);
        if (role == Qt::ForegroundRole) return position > positions_.present ? theme().muted : theme().text;
        if (role != Qt::DisplayRole || !document) return {};
        if (is_computed(*document)) return "A comparison has no history. Edit in a tab of the file itself.";
        if (positions_.size == 0) return "No edits yet. Type over a cell, or press Ctrl+K for a statement.";
        if (position == 0) return positions_.saved == 0 ? "As saved" : "As opened";
        return QString("%1.  %2%3")
            .arg(QString::number(position), text_of(document->step_in_words(position - 1)).simplified(),
                 position == positions_.saved ? "  ·  saved" : "");
    }

private:
    std::weak_ptr<Document> document_;
    HistoryPositions positions_;
    std::int64_t first_ = 0;
    int count_ = 0;
};

HistoryPanel::HistoryPanel() : steps_(new Steps(this)) {
    set_look(list_, "steps");
    list_->setObjectName("history");
    list_->setAccessibleName("History");
    list_->setFont(interface_font(12));
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setModel(steps_);
    auto* buttons = make_layout<QVBoxLayout>(nullptr, {}, 4);
    for (const auto& [text, form] :
         {std::pair{"Copy as a command", Form::Command}, {"Copy as NumPy code", Form::NumPy}}) {
        QToolButton* button = copy_buttons_.emplace_back(make_button(text, "link"));
        button->setObjectName(text);
        button->setFont(interface_font(12));
        buttons->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, form = form] { emit copy_requested(form); });
    }
    buttons->addStretch();
    auto* layout = make_layout<QHBoxLayout>(this, {8, 4, 12, 6}, 12);
    layout->addWidget(list_, 1);
    layout->addLayout(buttons);
    connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& line) {
        if (is_following_ || !line.isValid()) return;
        // Going there resets the list, which must not happen while it handles the click.
        QMetaObject::invokeMethod(
            this, [this, position = steps_->position_at(line)] { emit position_chosen(position); },
            Qt::QueuedConnection);
    });
}

void HistoryPanel::show_history_of(const std::shared_ptr<Document>& document) {
    const QScopedValueRollback following(is_following_, true);
    steps_->show(document);
    list_->setCurrentIndex(steps_->present_line());
    for (QToolButton* button : copy_buttons_) button->setEnabled(steps_->positions().present > 0);
}

}  // namespace loupe::ui
