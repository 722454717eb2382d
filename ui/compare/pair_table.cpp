#include "ui/compare/pair_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "ui/common/text.h"
#include "ui/models/contents_node.h"

namespace loupe::ui {
namespace {

constexpr int fold_row = -1;

/// Larger is worse, and what has no figure comes last.
double sort_key_of(const compare::Outcome& outcome, int column) {
    constexpr double none = -std::numeric_limits<double>::infinity();
    const auto& seen = outcome.a ? outcome.a : outcome.b;
    if (column == PairTable::Dimensions) return seen ? static_cast<double>(seen->shape.num_elements()) : none;
    if (column == PairTable::Type) return outcome.a && outcome.b && outcome.a->dtype != outcome.b->dtype ? 1 : 0;
    if (!outcome.figures) return none;
    const auto figure = static_cast<Figure>(column - PairTable::FirstFigure);
    const double value = figure_value(figure, *outcome.figures);
    return std::isnan(value) ? none : figure == Figure::Cosine ? -value : value;
}

QString types_text(const compare::Pair& pair, const compare::Outcome* outcome) {
    QStringList names;
    if (outcome != nullptr && outcome->a && outcome->b && !(pair.view_a.empty() && pair.view_b.empty())) {
        names << text_of(outcome->a->dtype.short_name()) << text_of(outcome->b->dtype.short_name());
    } else {
        if (pair.a) names << text_of(short_dtype_name(*pair.a));
        if (pair.b) names << text_of(short_dtype_name(*pair.b));
    }
    names.removeDuplicates();
    return names.join(" ≠ ");
}

}  // namespace

PairTable::PairTable(const Comparison& comparison, QObject* parent)
    : QAbstractTableModel(parent), comparison_(comparison) {
    connect(&comparison, &Comparison::listed, this, &PairTable::take_list);
    connect(&comparison, &Comparison::changed, this, [this] {
        if (comparison_.results().ranked().size() != arranged_count_) arrange();
    });
    take_list();
}

std::optional<int> PairTable::pair_at(int row) const {
    return row >= 0 && row < std::ssize(rows_) && rows_[row] != fold_row ? std::optional(rows_[row]) : std::nullopt;
}

std::optional<int> PairTable::row_of(int pair) const {
    const auto found = std::ranges::find(rows_, pair);
    return found != rows_.end() ? std::optional(static_cast<int>(found - rows_.begin())) : std::nullopt;
}

const compare::Outcome* PairTable::outcome_at(int row) const {
    const auto pair = pair_at(row);
    return pair ? comparison_.results().of(*pair).get() : nullptr;
}

QString PairTable::remark_at(int row) const {
    const auto position = pair_at(row);
    if (!position) return {};
    const compare::Pair& pair = comparison_.list()->pairs[*position];
    if (!pair.a || !pair.b) return {};
    const auto& [prefix_a, prefix_b] = comparison_.plan().prefixes;
    const std::string& name = pair.name();
    const bool is_implied = pair.b->name == name || pair.b->name.empty() ||
                            (name.starts_with(prefix_a) && pair.b->name == prefix_b + name.substr(prefix_a.size()));
    QStringList parts;
    if (!is_implied) parts << "with " + text_of(pair.b->name);
    if (!pair.view_a.empty()) parts << "A: " + text_of(pair.view_a);
    if (!pair.view_b.empty()) parts << "B: " + text_of(pair.view_b);
    return parts.join(", ");
}

void PairTable::set_shows_equal(bool shows) {
    shows_equal_ = shows;
    arrange();
}

void PairTable::set_filter(const QString& words) {
    words_ = words.split(' ', Qt::SkipEmptyParts);
    apply_filter();
    arrange();
}

void PairTable::take_list() {
    beginResetModel();
    apply_filter();
    rows_ = wanted_rows();
    endResetModel();
}

void PairTable::apply_filter() {
    const std::vector<compare::Pair>& pairs = comparison_.list()->pairs;
    is_filtered_out_.assign(pairs.size(), false);
    for (std::size_t i = 0; i < pairs.size() && !words_.isEmpty(); ++i) {
        const QString name = text_of(pairs[i].name());
        is_filtered_out_[i] =
            !std::ranges::all_of(words_, [&](const QString& word) { return name.contains(word, Qt::CaseInsensitive); });
    }
}

std::vector<int> PairTable::sorted_pairs() const {
    const PairResults& results = comparison_.results();
    std::vector<int> pairs = results.ranked();
    if (sort_column_ == Name) std::ranges::sort(pairs);
    if (sort_column_ > Result) {
        std::vector<double> keys(comparison_.list()->pairs.size());
        for (const int pair : pairs) keys[pair] = sort_key_of(*results.of(pair), sort_column_);
        std::ranges::stable_sort(pairs, std::greater(), [&keys](int pair) { return keys[pair]; });
    }
    if (sort_order_ == Qt::AscendingOrder) std::ranges::reverse(pairs);
    return pairs;
}

std::vector<int> PairTable::wanted_rows() {
    const PairResults& results = comparison_.results();
    std::vector<int> rows;
    std::vector<int> equal;
    retyped_count_ = 0;
    for (const int pair : sorted_pairs()) {
        if (is_filtered_out_[pair]) continue;
        (results.of(pair)->is_equal() ? equal : rows).push_back(pair);
        retyped_count_ += results.of(pair)->verdict == compare::Verdict::DTypesDiffer ? 1 : 0;
    }
    for (int pair = 0; pair < std::ssize(is_filtered_out_); ++pair) {
        if (!is_filtered_out_[pair] && !results.of(pair)) rows.push_back(pair);
    }
    if (!equal.empty()) rows.push_back(fold_row);
    if (shows_equal_) rows.insert(rows.end(), equal.begin(), equal.end());
    equal_count_ = std::ssize(equal);
    arranged_count_ = results.ranked().size();
    return rows;
}

/// Rows come and go only at the end, and then move, so that a view keeps its place and its current pair.
void PairTable::arrange() {
    std::vector<int> rows = wanted_rows();
    const int old_count = rowCount();
    const auto count = static_cast<int>(rows.size());
    if (count > old_count) {
        beginInsertRows({}, old_count, count - 1);
        rows_.resize(rows.size(), fold_row);
        endInsertRows();
    }
    rows.resize(rows_.size(), fold_row);
    emit layoutAboutToBeChanged();
    rows_.swap(rows);
    std::map<int, int> moves;
    for (const QModelIndex& kept : persistentIndexList()) {
        if (!moves.contains(kept.row())) moves[kept.row()] = row_of(rows[kept.row()]).value_or(count);
        const int row = moves[kept.row()];
        changePersistentIndex(kept, row < count ? index(row, kept.column()) : QModelIndex());
    }
    emit layoutChanged();
    if (count < old_count) {
        beginRemoveRows({}, count, old_count - 1);
        rows_.resize(static_cast<std::size_t>(count));
        endRemoveRows();
    }
}

int PairTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QString PairTable::text(int row, int column) const {
    const auto position = pair_at(row);
    if (!position) {
        if (column != Name) return {};
        const bool is_exact = comparison_.plan().tolerance == compare::Tolerance();
        return (is_exact ? counted(equal_count_, "equal pair")
                         : counted(equal_count_, "pair") + " within the tolerance") +
               (retyped_count_ > 0 ? ", " + count_text(retyped_count_) + " with other dtypes" : "");
    }
    const compare::Pair& pair = comparison_.list()->pairs[*position];
    const compare::Outcome* outcome = outcome_at(row);
    if (column == Name) return comparison_.name_of(pair);
    if (column == Type) return types_text(pair, outcome);
    if (column == Dimensions) {
        const auto& shape = (pair.a ? pair.a : pair.b)->shape;
        return outcome != nullptr && outcome->a ? shape_text(outcome->a->shape) : shape ? shape_text(*shape) : "";
    }
    if (outcome == nullptr) return column == Result ? "…" : "";
    if (column == Result) return text_of(outcome->word());
    if (outcome->figures) return figure_text(static_cast<Figure>(column - FirstFigure), *outcome->figures);
    return column == FirstFigure ? note_of(*outcome) : QString();
}

QString PairTable::tooltip(int row) const {
    QStringList lines{text(row, Name), remark_at(row)};
    if (const compare::Outcome* outcome = outcome_at(row)) {
        lines << text_of(outcome->reason);
        if (const auto& figures = outcome->figures; figures && figures->worst_mismatch) {
            lines << QString("%1 of %2 differ; the worst is at %3")
                         .arg(count_text(figures->mismatches), count_text(figures->count),
                              index_text(*figures->worst_mismatch));
            if (figures->is_only_rounding)
                lines << "Rounding to " + dtype_text(figures->ulp_dtype) + " explains them all";
        }
    }
    lines.removeAll(QString());
    return plain_tooltip(lines.join('\n'));
}

QVariant PairTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (role == Qt::DisplayRole) return text(index.row(), index.column());
    return role == Qt::ToolTipRole ? tooltip(index.row()) : QVariant();
}

QVariant PairTable::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array titles{"Name", "Result", "Shape", "Type"};
    if (orientation != Qt::Horizontal || section < 0 || section >= column_count) return {};
    const auto figure = static_cast<Figure>(std::max(section - FirstFigure, 0));
    if (role == Qt::DisplayRole)
        return section < FirstFigure ? QString(titles.at(static_cast<std::size_t>(section))) : figure_title(figure);
    if (role == Qt::InitialSortOrderRole) return static_cast<int>(Qt::DescendingOrder);
    if (role == Qt::ToolTipRole && section >= FirstFigure) return figure_meaning(figure);
    if (role != Qt::TextAlignmentRole) return {};
    return static_cast<int>(Qt::AlignVCenter | (section > Result ? Qt::AlignRight : Qt::AlignLeft));
}

void PairTable::sort(int column, Qt::SortOrder order) {
    sort_column_ = column;
    sort_order_ = order;
    arrange();
}

}  // namespace loupe::ui
