#include "ui/panels/statistics_panel.h"

#include <cmath>

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/models/slice_places.h"

namespace loupe::ui {
namespace {

using Rows = std::vector<PropertyList::Row>;
using Look = PropertyList::Row::Look;
using State = StatisticsFeed::State;

PropertyList::Row non_finite_row(const QString& name, std::int64_t count) {
    return count > 0 ? PropertyList::Row{name, count_text(count) + "  go to ›", Look::Alarm}
                     : PropertyList::Row{name, "0"};
}

/// With its error, unless that is too small to show.
QString quantile_text(const Distribution& distribution, double fraction, int digits) {
    const double value = distribution.quantile(fraction);
    const double error = distribution.quantile_error(fraction);
    if (error <= std::abs(value) * std::pow(10, -digits - 1)) return number_text(value, digits);
    return number_text(value, std::max(digits - 1, 3)) + " ±" + number_text(error * 1.05, 2);
}

Rows rows_of(const Statistics& all, const std::function<Dims(Dims)>& shown_index) {
    Rows rows{{"Count", count_text(all.count)}};
    if (all.unreadable > 0) rows.push_back({"Incomplete", count_text(all.unreadable) + " unreadable", Look::Alarm});
    if (all.minimum && all.maximum) {
        const int digits = digits_for(all.mean, all.deviation / 100);
        for (const auto& [name, extreme] : {std::pair{"Minimum", *all.minimum}, {"Maximum", *all.maximum}}) {
            const QString value = extreme.value.dtype().kind() == DType::Kind::Float
                                      ? number_text(extreme.value.to<double>(), digits + 1)
                                      : text_of(extreme.value.to_string());
            rows.push_back({name, value + " " + index_text(shown_index(extreme.index)).remove(' '), Look::Link});
        }
        rows.insert(rows.end(), {{"Mean", number_text(all.mean, digits + 1)},
                                 {"Deviation", number_text(all.deviation, 5)},
                                 {"Norm", number_text(all.norm, 5)},
                                 {"1%", quantile_text(all.distribution, 0.01, digits)},
                                 {"Median", quantile_text(all.distribution, 0.5, digits)},
                                 {"99%", quantile_text(all.distribution, 0.99, digits)}});
    }
    rows.insert(rows.end(),
                {{"Zeros", count_text(all.zeros)}, non_finite_row("NaN", all.nan), non_finite_row("Inf", all.inf)});
    return rows;
}

/// Keeps the panels below in place while the figures come.
Rows blank_rows() {
    Rows rows;
    for (const char* name :
         {"Count", "Minimum", "Maximum", "Mean", "Deviation", "Norm", "1%", "Median", "99%", "Zeros", "NaN", "Inf"})
        rows.push_back({name, "…"});
    return rows;
}

}  // namespace

StatisticsPanel::StatisticsPanel(Services& services)
    : StatisticsPanel(services, new Segments({{"Tensor", "All of it, as the file has it, with your edits"},
                                              {"View", "What the picture shows"},
                                              {"Selection", "The selected cells"}},
                                             true)) {}

StatisticsPanel::StatisticsPanel(Services& services, Segments* scopes)
    : PropertyList("Statistics", scopes), settings_(services.settings), feed_(services) {
    for (int i = 0; i < 3; ++i) scopes->button(i)->setFont(interface_font(12));
    scopes->set_current(static_cast<int>(scope()));
    connect(scopes, &Segments::chosen, this, [this](int index) { settings_.set(static_cast<Scope>(index)); });
    connect(&settings_, &Settings::changed, this, [this, scopes] {
        scopes->set_current(static_cast<int>(scope()));
        follow();
        show_statistics();
    });
    connect(&feed_, &StatisticsFeed::changed, this, &StatisticsPanel::show_statistics);
    connect(this, &PropertyList::clicked, this, &StatisticsPanel::act_on);
}

void StatisticsPanel::set_tab(TabModel* model, Presentation* presentation) {
    if (model_) model_->disconnect(this);
    if (presentation_) presentation_->disconnect(this);
    presentation_ = presentation;
    // A tab that has new values keeps its old figures, dimmed, until the new ones are there.
    if (model == nullptr || model_ != model) feed_.follow(nullptr, {});
    model_ = model;
    scanned_snapshot_.reset();
    if (model == nullptr) return;
    for (const auto signal : {&TabModel::sheet_changed, &TabModel::plane_changed, &TabModel::selection_changed})
        connect(model, signal, this, &StatisticsPanel::follow);
    connect(presentation, &Presentation::changed, this, &StatisticsPanel::follow);
    follow();
}

std::optional<Region> StatisticsPanel::covered_slices() const {
    return scope() == Scope::View ? presentation_->covered_slices() : std::nullopt;
}

ViewMap StatisticsPanel::map_in_scope() const {
    if (model_->cursor_field()) {
        // Records are summed up a field at a time.
        const ViewMap records = scope() == Scope::Selection && model_->has_cells()
                                    ? model_->sheet()->map().slice(model_->selected_elements())
                                    : model_->plane().map();
        return ViewExpression::parse(model_->sheet()->field_at(model_->selection().cursor.column)->steps)
            .apply(records);
    }
    if (scope() == Scope::Tensor) return model_->tensor().map;
    if (const auto slices = covered_slices()) return model_->plane().all_slices().slice(*slices);
    if (scope() == Scope::View || !model_->has_cells()) return model_->plane().map();
    return model_->sheet()->map().slice(model_->selection().region());
}

void StatisticsPanel::follow() {
    if (!model_) return;
    const Sheet& sheet = *model_->sheet();
    const ViewMap map = map_in_scope();
    if (scanned_snapshot_.lock() == sheet.snapshot() && scanned_map_ == map) return;
    scanned_snapshot_ = sheet.snapshot();
    scanned_map_ = map;
    feed_.follow(is_drawable(*map.dtype()) ? model_->numbers_of(map) : nullptr, model_->title(),
                 unasked_scan_bytes(*model_->document()->input()));
}

void StatisticsPanel::show_statistics() {
    set_dimmed(feed_.state() == State::Scanning);
    switch (feed_.state()) {
        case State::Nothing: return set_rows({});
        case State::Failed: return set_rows({{"None", feed_.error()}});
        case State::Waiting:
            return set_rows({{"Count", count_text(scanned_map_.shape().num_elements())},
                             {"Not read yet", "scan " + size_text(feed_.size_bytes()) + " ›", Look::Link}});
        case State::Scanning:
            if (!feed_.statistics()) set_rows(blank_rows());
            return;
        case State::Done: break;
    }
    Rows rows = rows_of(*feed_.statistics(), [this](Dims index) { return shown_index(std::move(index)); });
    if (scanned_map_.dtype().value_or(DType()).kind() == DType::Kind::Complex)
        rows.insert(rows.begin(), {"Of", "the magnitudes"});
    if (const FieldColumn* field = model_->sheet()->field_at(model_->selection().cursor.column))
        rows.insert(rows.begin(), {"Field", text_of(field->label)});
    set_rows(std::move(rows));
}

Dims StatisticsPanel::shown_index(Dims index) const {
    const auto slices = covered_slices();
    // A field that is an array has axes of its own.
    if (model_->cursor_field()) index.resize(static_cast<std::size_t>(model_->plane().map().shape().ndim()));
    if (!slices && scope() != Scope::Selection) return index;
    const Region region = slices.value_or(model_->selected_elements());
    if (!slices) index.resize(static_cast<std::size_t>(model_->plane().map().shape().ndim()));
    for (int axis = 0; axis < std::ssize(index); ++axis) index[axis] += region[axis].start;
    return index;
}

void StatisticsPanel::act_on(const QString& name) {
    if (feed_.state() == State::Waiting) return feed_.scan();
    const Statistics& all = *feed_.statistics();
    if (name == "Incomplete") return emit failed(text_of(all.error));
    const Dims index = shown_index(name == "NaN"       ? *all.first_nan
                                   : name == "Inf"     ? *all.first_inf
                                   : name == "Minimum" ? all.minimum->index
                                                       : all.maximum->index);
    if (scope() == Scope::Tensor && !model_->cursor_field()) {
        model_->go_to_tensor_index(index);
    } else {
        covered_slices() ? go_to_in_slices(*model_, index) : model_->go_to(index);
    }
    emit went_to_cell();
}

}  // namespace loupe::ui
