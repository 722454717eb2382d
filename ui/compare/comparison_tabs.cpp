#include "ui/compare/comparison_tabs.h"

#include <QCoreApplication>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/compare/pair_forms.h"

namespace loupe::ui {

template <class Page>
Page* ComparisonTabs::page_of(const Comparison& comparison) const {
    const auto pages = tabs_.findChildren<Page*>();
    const auto found = std::ranges::find(pages, &comparison, [](const Page* page) { return page->comparison().get(); });
    return found != pages.end() ? *found : nullptr;
}

std::vector<std::shared_ptr<Comparison>> ComparisonTabs::all() const {
    std::vector<std::shared_ptr<Comparison>> found;
    for (const auto* page : tabs_.findChildren<ComparisonPage*>()) found.push_back(page->comparison());
    for (const auto* page : tabs_.findChildren<PairPage*>()) {
        if (std::ranges::count(found, page->comparison()) == 0) found.push_back(page->comparison());
    }
    return found;
}

std::shared_ptr<Comparison> ComparisonTabs::current() const {
    if (const ComparisonPage* page = current_table()) return page->comparison();
    return current_pair() != nullptr ? current_pair()->comparison() : nullptr;
}

void ComparisonTabs::start(const ComparisonPlan& plan) {
    for (const auto& open : all()) {
        const ComparisonPlan& other = open->plan();
        if (plan.kind == ComparisonPlan::Kind::Tensors || other.kind != plan.kind) continue;
        if (other.a == plan.a && other.b == plan.b) return static_cast<void>(show_table(open));
    }
    const auto comparison = std::make_shared<Comparison>(services_, plan);
    connect(comparison.get(), &Comparison::failed, this, &ComparisonTabs::failed);
    connect(comparison.get(), &Comparison::listed, &tabs_, &TabArea::refresh);
    show_table(comparison);
    open_soon(comparison, std::nullopt);
}

ComparisonPage& ComparisonTabs::show_table(const std::shared_ptr<Comparison>& comparison) {
    auto* page = page_of<ComparisonPage>(*comparison);
    if (page == nullptr) {
        page = new ComparisonPage(comparison);
        connect(&page->tolerance(), &ToleranceBar::failed, this, &ComparisonTabs::failed);
        connect(&page->view(), &PairTableView::followed, this,
                [this, page](int position, Figure figure) { follow(page->comparison(), position, figure); });
        connect(&page->view(), &PairTableView::views_requested, this, &ComparisonTabs::ask_pair);
        tabs_.add_guest(page, nullptr);
    }
    tabs_.activate(page);
    page->setFocus();
    return *page;
}

void ComparisonTabs::follow(const std::shared_ptr<Comparison>& comparison, int position, Figure figure) {
    if (comparison->state() == Comparison::State::Listing) return;
    const compare::Pair& pair = comparison->list()->pairs[position];
    const auto outcome = comparison->results().of(position);
    if (outcome && !outcome->figures && !outcome->reason.empty()) return emit failed(text_of(outcome->reason));
    if (outcome && pair.a && !outcome->suggested_view_b.empty()) {
        open_soon(comparison, pair.a->name);
        return comparison->line_up({position});
    }
    if (!pair.a || !pair.b || (outcome && !outcome->figures)) return ask_pair_at(comparison, position);
    opening_ = services_.background.run(
        Priority::Request,
        [plan = comparison->plan(), list = comparison->list(), position](Progress&) {
            return OpenPair::of(plan, *list, position);
        },
        [this, open = std::weak_ptr(comparison), list = std::weak_ptr(comparison->list()),
         place = outcome ? figure_place(figure, outcome->figures.value())
                         : std::nullopt](const std::shared_ptr<const OpenPair>& opened) {
            if (const auto own = open.lock(); own && own->list() == list.lock()) show_pair(own, opened, place);
        },
        [this](const Error& error) { emit failed(error.what()); });
}

void ComparisonTabs::open_soon(const std::shared_ptr<Comparison>& comparison,
                               const std::optional<std::string>& name_a) {
    disconnect(waiting_);
    if (name_a) comparison->set_watched(*name_a);
    waiting_ = connect(comparison.get(), &Comparison::changed, this, [this, own = comparison.get(), name_a] {
        if (own->state() == Comparison::State::Listing) return;
        const PairList& list = *own->list();
        const auto position = name_a ? list.find(*name_a) : list.pairs.size() == 1 ? std::optional(0) : std::nullopt;
        const auto outcome = position ? own->results().of(*position) : nullptr;
        if (position && !outcome && own->state() == Comparison::State::Comparing) return;
        if (outcome && outcome->figures && current_table() != nullptr && current().get() == own)
            follow(current(), *position);
        disconnect(waiting_);
    });
}

void ComparisonTabs::show_pair(const std::shared_ptr<Comparison>& comparison,
                               const std::shared_ptr<const OpenPair>& pair, const std::optional<Dims>& place) {
    auto* before = page_of<PairPage>(*comparison);
    const bool is_stepping = before != nullptr && before == current_pair();
    const Mode mode = is_stepping ? before->mode() : Mode::Values;
    auto* page = new PairPage(services_, editing_, comparison, pair);
    if (before != nullptr) page->show_lens(before->lens());
    connect(page, &PairPage::news, this, &ComparisonTabs::succeeded);
    connect(page, &PairPage::reopened, &tabs_, &TabArea::refresh);
    connect(
        page, &PairPage::lost, page,
        [this, page] {
            if (page == current_pair()) show_table(page->comparison());
            tabs_.close(page);
        },
        Qt::QueuedConnection);
    tabs_.add_guest(page, before);
    page->setFocus();
    // The panels that come with the page take their room first, so that the cell ends up in the middle.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    if (place) page->go_to(*place);
    if (!place || mode != Mode::Values) page->show_mode(is_stepping ? mode : page->presentation().suited_mode());
    auto* table = page_of<ComparisonPage>(*comparison);
    const auto position = page->position();
    if (const auto row = table != nullptr && position ? table->table().row_of(*position) : std::nullopt)
        table->view().setCurrentIndex(table->table().index(*row, 0));
}

void ComparisonTabs::step_to_pair(int step) {
    const auto comparison = current();
    const auto position = current_pair()->position();
    if (!position) return;
    // Without its tab, the table is in its first order.
    const auto* page = page_of<ComparisonPage>(*comparison);
    const auto spare = page == nullptr ? std::make_unique<PairTable>(*comparison, nullptr) : nullptr;
    const PairTable& table = page != nullptr ? page->table() : *spare;
    for (int row = table.row_of(*position).value_or(-1) + step; row >= 0 && row < table.rowCount(); row += step) {
        const compare::Outcome* outcome = table.outcome_at(row);
        if (outcome != nullptr && outcome->figures) return follow(comparison, table.pair_at(row).value());
    }
    emit succeeded(step > 0 ? "This is the table's last pair" : "This is the table's first pair");
}

void ComparisonTabs::ask_pair() {
    ask_pair_at(current(),
                current_pair() != nullptr ? current_pair()->position() : current_table()->view().current_pair());
}

void ComparisonTabs::ask_pair_at(const std::shared_ptr<Comparison>& comparison, std::optional<int> position) {
    ui::ask_pair(*tabs_.window(), services_.background, *comparison, position,
                 [this, open = std::weak_ptr(comparison)](const std::string& name_a) {
                     const auto own = open.lock();
                     if (!own) return;
                     // The tab of that pair follows by itself.
                     if (current_pair() != nullptr && current_pair()->pair()->pair.name() == name_a) return;
                     show_table(own);
                     open_soon(own, name_a);
                 });
}

void ComparisonTabs::follow_document(const Document& document, const std::shared_ptr<Document>& successor) {
    opening_ = {};
    for (const auto& comparison : all()) comparison->follow(document, successor);
}

void ComparisonTabs::close_all_of(const Document& document) {
    for (const auto& comparison : all()) {
        if (comparison->plan().a.get() != &document && comparison->plan().b.get() != &document) continue;
        if (auto* page = page_of<PairPage>(*comparison)) tabs_.close(page);
        if (auto* page = page_of<ComparisonPage>(*comparison)) tabs_.close(page);
    }
}

}  // namespace loupe::ui
