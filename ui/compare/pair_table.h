#pragma once

#include <QAbstractTableModel>

#include "ui/compare/pair_text.h"

namespace loupe::ui {

/// A Comparison as a table: the pairs that are not equal, those to come, a row that folds the equal ones, and those.
class PairTable : public QAbstractTableModel {
    Q_OBJECT

public:
    /// A column for each Figure follows.
    enum Column { Name, Result, Dimensions, Type, FirstFigure };
    static constexpr int column_count = FirstFigure + figure_count;

    PairTable(const Comparison& comparison, QObject* parent);

    /// The position of the row's pair; nothing for the fold.
    std::optional<int> pair_at(int row) const;
    std::optional<int> row_of(int pair) const;
    /// Null for the fold, and while it is to come.
    const compare::Outcome* outcome_at(int row) const;
    /// The other name and the views, where they do not go without saying.
    QString remark_at(int row) const;

    bool shows_equal() const { return shows_equal_; }
    void set_shows_equal(bool shows);
    /// Keeps the pairs whose names have all these words.
    void set_filter(const QString& words);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : column_count; }
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// Descending is worst first, and for names from A to Z.
    void sort(int column, Qt::SortOrder order) override;

private:
    void take_list();
    void apply_filter();
    std::vector<int> sorted_pairs() const;
    std::vector<int> wanted_rows();
    void arrange();
    QString text(int row, int column) const;
    QString tooltip(int row) const;

    const Comparison& comparison_;
    /// The position of each row's pair.
    std::vector<int> rows_;
    QStringList words_;
    std::vector<bool> is_filtered_out_;
    std::int64_t equal_count_ = 0;
    std::int64_t retyped_count_ = 0;
    /// How many outcomes the rows were arranged for.
    std::size_t arranged_count_ = 0;
    bool shows_equal_ = false;
    int sort_column_ = Result;
    Qt::SortOrder sort_order_ = Qt::DescendingOrder;
};

}  // namespace loupe::ui
