#include "ui/compare/comparison_page.h"

#include <QPointer>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/places.h"

namespace loupe::ui {

ComparisonPage::ComparisonPage(std::shared_ptr<Comparison> comparison)
    : comparison_(std::move(comparison)),
      table_(new PairTable(*comparison_, this)),
      view_(new PairTableView(*table_)),
      tolerance_(new ToleranceBar(*comparison_)),
      summary_(make_label({}, "muted")),
      stop_(make_button({}, "link")) {
    lay_out();
    connect(comparison_.get(), &Comparison::changed, this, &ComparisonPage::show_state);
    connect(comparison_.get(), &Comparison::listed, this, [this] { has_chosen_row_ = false; });
    connect(comparison_.get(), &Comparison::outdated, this, [this] {
        if (isVisible()) comparison_->catch_up();
    });
    connect(stop_, &QToolButton::clicked, this, [this] {
        comparison_->state() == Comparison::State::Stopped ? comparison_->resume() : comparison_->stop();
    });
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& words) {
        table_->set_filter(words);
        has_chosen_row_ = false;
        show_state();
    });
    connect(filter_, &QLineEdit::returnPressed, view_, qOverload<>(&QWidget::setFocus));
    connect(tolerance_, &ToleranceBar::finished, view_, qOverload<>(&QWidget::setFocus));
    connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this] { has_chosen_row_ = true; });
    connect(table_, &PairTable::rowsInserted, view_, &PairTableView::fit_columns, Qt::QueuedConnection);
    show_state();
}

ComparisonPage::~ComparisonPage() {
    // These use the comparison, which as a member would go first.
    comparison_->disconnect(this);
    delete tolerance_;
    delete view_;
    delete table_;
}

void ComparisonPage::lay_out() {
    set_look(this, "well");
    set_look(filter_, "compact");
    summary_->setObjectName("comparison_summary");
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    summary_->setMinimumHeight(26);
    stop_->setObjectName("stop");
    filter_->setObjectName("pair_filter");
    filter_->setAccessibleName("Filter the pairs");
    filter_->setPlaceholderText("Filter by name");
    filter_->setFont(interface_font(12));
    filter_->setTextMargins(4, 0, 4, 0);
    filter_->setFixedWidth(150);
    filter_->setAcceptDrops(false);
    setFocusProxy(view_);

    auto* sides = make_layout<QHBoxLayout>(nullptr, {}, 12);
    for (SideCaption* caption : captions_) sides->addWidget(caption);
    sides->addStretch(1);
    sides->addWidget(tolerance_);
    sides->addWidget(filter_);
    auto* state = make_layout<QHBoxLayout>(nullptr, {}, 10);
    state->addWidget(summary_, 1);
    state->addWidget(stop_);
    auto* header = make_layout<QVBoxLayout>(nullptr, {14, 12, 10, 4}, 6);
    header->addLayout(sides);
    header->addLayout(state);
    header->addWidget(prefix_);
    header->addWidget(transposition_);
    auto* layout = make_layout<QVBoxLayout>(this, {}, 0);
    layout->addLayout(header);
    layout->addWidget(view_, 1);
}

QString ComparisonPage::title() const {
    if (comparison_->plan().kind == ComparisonPlan::Kind::Edits)
        return "Edits to " + path_text(document()->path().filename());
    return comparison_->side_name(false) + " vs " + comparison_->side_name(true);
}

QString ComparisonPage::address() const {
    return "A: " + place_text(*comparison_->plan().a) + "\nB: " + place_text(*comparison_->plan().b);
}

void ComparisonPage::show_state() {
    const Comparison::State state = comparison_->state();
    const auto& [prefix_a, prefix_b] = comparison_->plan().prefixes;
    const auto remark_on = [](const std::string& prefix) { return prefix.empty() ? "" : "under " + text_of(prefix); };
    captions_[0]->set("A", comparison_->side_name(false), remark_on(prefix_a));
    captions_[1]->set("B", comparison_->side_name(true), remark_on(prefix_b));
    summary_->setText(summary_of(*comparison_));
    summary_->setToolTip(summary_->text());
    stop_->setText(state == Comparison::State::Stopped ? "Compare the rest" : "Stop");
    stop_->setVisible(state != Comparison::State::Done);
    view_->setAccessibleDescription(summary_->text());
    view_->fit_columns();
    if (!has_chosen_row_ && view_->currentIndex().row() != 0 && table_->rowCount() > 0) {
        // Selecting must not scroll back to the top while the user looks further down.
        view_->setAutoScroll(false);
        view_->setCurrentIndex(table_->index(0, 0));
        view_->setAutoScroll(true);
        has_chosen_row_ = false;
    }
    show_offers();
}

void ComparisonPage::show_offers() {
    if (comparison_->state() == Comparison::State::Listing) return;
    const QPointer<Comparison> open = comparison_.get();
    if (const auto& hint = comparison_->list()->hint) {
        prefix_->tell(offer_text(*hint), {{"Pair them", [open, prefixes = hint->prefixes] {
                                               if (open) open->set_prefixes(prefixes);
                                           }}});
    } else {
        prefix_->tell({});
    }
    const std::int64_t count = comparison_->results().transposed_count();
    if (count == 0 || comparison_->state() == Comparison::State::Comparing) return transposition_->tell({});
    transposition_->tell("In " + counted(count, "pair") + ", B has the axes of A in another order.",
                         {{"Transpose B", [open] {
                               if (open) open->line_up(open->results().ranked());
                           }}});
}

}  // namespace loupe::ui
