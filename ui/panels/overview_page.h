#pragma once

#include <QLabel>
#include <QPushButton>
#include <QTableView>

#include "ui/models/overview_table.h"
#include "ui/models/workspace.h"

namespace loupe::ui {

/// The Overview tab of a file. A click on a flag or an extreme goes to that cell; Enter or a double click opens the
/// tensor. The context menu does those, and sorts, for the keyboard.
class OverviewPage : public QWidget {
    Q_OBJECT

public:
    explicit OverviewPage(Overview& overview);

    const std::shared_ptr<Document>& document() const { return overview_.document(); }

signals:
    void picked(const loupe::ui::Pick& pick);

private:
    void show_state();
    void fit_columns();
    void pick(const QModelIndex& index, std::optional<Dims> cell);
    void show_menu(QPoint point);
    void go_to_cell_of(const QModelIndex& index);

    Overview& overview_;
    OverviewTable* table_;
    QLabel* summary_;
    QPushButton* scan_ = new QPushButton;
    QTableView* view_ = new QTableView;
};

}  // namespace loupe::ui
