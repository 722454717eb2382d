#pragma once

#include <QTableView>

#include "ui/compare/pair_table.h"

namespace loupe::ui {

/// Paints a PairTable. A click on a result, a note or a figure that has a place follows it, as Enter and a double
/// click follow the row.
class PairTableView : public QTableView {
    Q_OBJECT

public:
    explicit PairTableView(PairTable& table);

    std::optional<int> current_pair() const { return table_.pair_at(currentIndex().row()); }
    /// Sizes the columns to a sample of the rows. The names get what is left.
    void fit_columns();

signals:
    void followed(int pair, loupe::ui::Figure figure);
    /// Of the current pair.
    void views_requested();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    bool is_link(const QModelIndex& index) const;
    void follow(const QModelIndex& index);

    PairTable& table_;
};

}  // namespace loupe::ui
