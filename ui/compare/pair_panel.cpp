#include "ui/compare/pair_panel.h"

#include "ui/charts/histogram_chart.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

using PairRows = std::vector<PropertyList::Row>;
using RowLook = PropertyList::Row::Look;

PairRows values_at(const OpenPair& pair, const Dims& index, const std::stop_token& stop) {
    PairRows rows{{"Index", index_text(index)}};
    for (const auto& [name, source] : {std::pair{"A", pair.a}, {"B", pair.b}, {"A − B", pair.difference}}) {
        if (!source) continue;
        try {
            const Tensor element = source->read(Region::element(index), stop);
            const Scalar value = element.view().at(Dims(index.size()));
            const bool is_rough = source == pair.difference && value.dtype().kind() == DType::Kind::Float;
            rows.push_back(
                {name, is_rough ? number_text(value.to<double>(), 7) : text_of(value.to_string()).left(400)});
        } catch (const Error&) {
            throw_if_stopped(stop);
            rows.push_back({name, "unreadable"});
        }
    }
    return rows;
}

PairRows figure_rows(const compare::Figures* figures) {
    PairRows rows;
    if (figures != nullptr && figures->unreadable > 0)
        rows.push_back({"Incomplete", count_text(figures->unreadable) + " unreadable", RowLook::Alarm});
    for (int i = 0; i < figure_count; ++i) {
        const auto figure = static_cast<Figure>(i);
        PropertyList::Row row{figure_title(figure), figures != nullptr ? figure_text(figure, *figures) : "…"};
        if (const auto place = figures != nullptr ? figure_place(figure, *figures) : std::nullopt) {
            const bool is_count = figure == Figure::Mismatches || figure == Figure::Nans;
            row.value += is_count ? "  worst ›" : " " + index_text(*place).remove(' ');
            row.look = figure == Figure::Nans ? RowLook::Alarm : RowLook::Link;
        }
        if (row.value.isEmpty()) continue;
        if (figures != nullptr && figure == Figure::Ulps) row.value += " of " + dtype_text(figures->ulp_dtype);
        rows.push_back(row);
    }
    return rows;
}

}  // namespace

PairPanel::PairPanel(Services& services)
    : background_(services.background),
      chart_(new HistogramChart),
      subject_(make_label({}, "subject")),
      feed_(services) {
    QLabel* title = make_label("Histogram of A − B");
    title->setFont(interface_font(12, QFont::DemiBold));
    QLabel* scale = make_label("log counts", "muted");
    for (QLabel* label : {scale, subject_}) label->setFont(interface_font(12));
    subject_->setObjectName("subject");
    chart_->setObjectName("error_histogram");
    chart_->setAccessibleName("Histogram of A − B");
    chart_->setToolTip({});
    chart_->unsetCursor();
    auto* header = make_layout<QHBoxLayout>(nullptr, {14, 0, 14, 0}, 0);
    header->addWidget(title, 1);
    header->addWidget(scale);
    auto* column = make_layout<QVBoxLayout>(errors_, {0, 12, 0, 4}, 0);
    column->addLayout(header);
    column->addWidget(chart_, 1);
    errors_->setFixedHeight(150);
    auto* layout = make_layout<QVBoxLayout>(this, {}, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{values_, figures_, errors_, subject_}) layout->addWidget(part);
    connect(&feed_, &StatisticsFeed::changed, this, &PairPanel::show_histogram);
    connect(figures_, &PropertyList::clicked, this, &PairPanel::act_on);
}

QWidget* PairPanel::chart() const {
    return chart_;
}

void PairPanel::set_page(PairPage* page) {
    setVisible(page != nullptr);
    if (page != nullptr) subject_->setText("Below: " + page->name_in_use());
    if (page != nullptr && page == page_) return;
    if (page_) page_->disconnect(this);
    if (page_) page_->model().disconnect(this);
    if (comparison_) comparison_->disconnect(this);
    page_ = page;
    comparison_ = page != nullptr ? page->comparison().get() : nullptr;
    if (page != nullptr) {
        connect(page, &PairPage::reopened, this, &PairPanel::follow_pair);
        connect(&page->model(), &TabModel::selection_changed, this, &PairPanel::show_values);
        connect(&page->model(), &TabModel::plane_changed, this, &PairPanel::show_values);
        connect(comparison_, &Comparison::changed, this, &PairPanel::show_figures);
    }
    feed_.follow(nullptr, {});
    follow_pair();
}

void PairPanel::follow_pair() {
    if (page_) feed_.follow(page_->pair()->difference, "A − B");
    show_values();
    show_histogram();
}

void PairPanel::show_values() {
    reading_ = {};
    const std::optional<Dims> index = page_ ? page_->model().cursor_in_tensor() : std::nullopt;
    if (!index) return values_->set_rows({});
    reading_ = background_.run(
        Priority::Request,
        [pair = page_->pair(), place = *index](Progress& progress) { return values_at(*pair, place, progress.stop()); },
        [this](PairRows rows) { values_->set_rows(std::move(rows)); }, [this](const Error&) { values_->set_rows({}); });
}

void PairPanel::show_figures() {
    if (!page_) return figures_->set_rows({});
    PairRows rows = figure_rows(page_->figures());
    if (page_->figures() == nullptr && comparison_->state() == Comparison::State::Stopped)
        rows = {{"Not compared", "go on ›", RowLook::Link}};
    if (feed_.state() == StatisticsFeed::State::Waiting)
        rows.push_back({"Histogram", "scan " + size_text(feed_.size_bytes()) + " ›", RowLook::Link});
    figures_->set_rows(std::move(rows));
}

void PairPanel::show_histogram() {
    constexpr int bins = 51;
    const auto& statistics = feed_.statistics();
    errors_->setVisible(statistics ? !statistics->distribution.empty()
                                   : feed_.state() == StatisticsFeed::State::Scanning);
    chart_->set_histogram(statistics ? Histogram::of(statistics->distribution, bins, true) : Histogram(), true);
    if (feed_.state() == StatisticsFeed::State::Scanning) chart_->dim();
    show_figures();
}

void PairPanel::act_on(const QString& name) {
    if (name == "Histogram") return feed_.scan();
    const compare::Figures* figures = page_->figures();
    if (figures == nullptr) return comparison_->resume();
    if (name == "Incomplete") return emit page_->failed(text_of(figures->error));
    for (int i = 0; i < figure_count; ++i) {
        const auto place = figure_place(static_cast<Figure>(i), *figures);
        if (place && name == figure_title(static_cast<Figure>(i))) page_->go_to(*place);
    }
    page_->setFocus();
}

}  // namespace loupe::ui
