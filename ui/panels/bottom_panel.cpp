#include "ui/panels/bottom_panel.h"

#include "ui/charts/lines_view.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

BottomPanel::BottomPanel(Services& services)
    : services_(services),
      parts_(new Segments({{"Row", "The cursor's row"},
                           {"Column", "The cursor's column"},
                           {"Find", "Ctrl+F"},
                           {"History", "Ctrl+Shift+H"}},
                          false)) {
    for (const Part one : {Row, Column, Find, History}) parts_->button(one)->setFont(interface_font(12));
    stack_->addWidget(new QWidget);
    auto* layout = make_layout<QVBoxLayout>(this, {0, 6, 0, 0}, 2);
    auto* header = make_layout<QHBoxLayout>(nullptr, {8, 0, 8, 0}, 0);
    header->addWidget(parts_);
    header->addStretch();
    layout->addLayout(header);
    layout->addWidget(stack_, 1);
    setMinimumHeight(130);
    after_picture_.setSingleShot(true);
    after_picture_.setInterval(25);
    connect(&after_picture_, &QTimer::timeout, this, [this] { show_profile(); });
    connect(parts_, &Segments::chosen, this, [this](int index) {
        if (index == Find) return show_find().focus();
        if (index == History) return show_history();
        chosen_ = static_cast<Part>(index);
        if (model_ && model_->is_far()) shown_ = {};
        show_profile(true);
    });
}

void BottomPanel::set_model(TabModel* model) {
    if (model_) model_->disconnect(this);
    if (profile_ != nullptr && (model == nullptr || model_ != model)) profile_->set_lines(nullptr, {});
    model_ = model;
    if (find_ != nullptr) find_->set_model(model);
    shown_ = {};
    if (model == nullptr) return;
    connect(model, &TabModel::sheet_changed, this, &BottomPanel::follow);
    connect(model, &TabModel::plane_changed, this, &BottomPanel::follow);
    connect(model, &TabModel::selection_changed, this, &BottomPanel::follow);
    follow();
}

FindPanel& BottomPanel::show_find() {
    if (find_ == nullptr) {
        stack_->addWidget(find_ = new FindPanel(services_));
        find_->set_model(model_);
        connect(find_, &FindPanel::went_to_cell, this, &BottomPanel::went_to_cell);
        connect(find_, &FindPanel::finished, this, &BottomPanel::finished);
    }
    parts_->set_current(chosen_ = Find);
    stack_->setCurrentWidget(find_);
    return *find_;
}

void BottomPanel::show_history() {
    if (history_ == nullptr) {
        stack_->addWidget(history_ = new HistoryPanel);
        emit history_added(history_);
    }
    parts_->set_current(chosen_ = History);
    stack_->setCurrentWidget(history_);
    refresh_history();
}

void BottomPanel::refresh_history() {
    if (chosen_ == History) history_->show_history_of(model_ ? model_->document() : nullptr);
}

BottomPanel::Part BottomPanel::part() const {
    return chosen_ == Row && (model_->plane().map().shape().ndim() < 2 || !model_->is_drawable()) ? Column : chosen_;
}

void BottomPanel::follow() {
    if (!model_) return;
    const bool is_matrix = model_->plane().map().shape().ndim() >= 2;
    const Cell cursor = model_->selection().cursor;
    const FieldColumn* field = model_->sheet()->field_at(cursor.column);
    parts_->button(Row)->setVisible(is_matrix && model_->is_drawable());
    parts_->button(Row)->setText(QString("Row %1").arg(cursor.row));
    parts_->button(Column)->setText(field != nullptr ? without_mnemonics(text_of(field->label).left(40))
                                    : is_matrix      ? QString("Column %1").arg(cursor.column)
                                                     : "Profile");
    parts_->set_current(part());
    if (part() >= Find || !isVisible() || height() == 0) return;
    // The first profile waits for the picture; after that it keeps up with the cursor.
    if (std::get<0>(shown_) == 0) return lull_.start();
    if (std::get<0>(shown_) == model_->sheet()->id()) return show_profile();
    // A chart takes longer to draw than a slice does, so it lets the slice go first, and skips some of a quick run.
    if (!after_picture_.isActive()) after_picture_.start();
}

void BottomPanel::show_profile(bool was_asked_for) {
    if (!model_ || part() >= Find) return;
    if (profile_ == nullptr) {
        stack_->addWidget(profile_ = new LineChart(services_, LineChart::Role::Profile));
        connect(profile_, &LineChart::picked, this, [this](std::int64_t index) {
            Cell cell = model_->selection().cursor;
            (part() == Row ? cell.column : cell.row) = index;
            model_->select({cell, cell});
            emit model_->jumped();
        });
        emit chart_added(profile_);
    }
    stack_->setCurrentWidget(profile_);
    const bool is_row = part() == Row;
    const std::int64_t line = is_row ? model_->selection().cursor.row : model_->selection().cursor.column;
    profile_->set_marked(model_->selection().region()[is_row ? 1 : 0]);
    const std::tuple wanted(model_->sheet()->id(), part(), line);
    if (std::exchange(shown_, wanted) == wanted) return;
    if (!model_->has_cells()) return profile_->set_lines(nullptr, {}, "This view has no values");
    if (model_->is_far() && !was_asked_for)
        return profile_->set_lines(nullptr, {},
                                   "Click " + parts_->button(part())->text() + " above to fetch all of it");
    if (const auto field = model_->cursor_field();
        field && field->shape().ndim() == 2 && is_drawable(*field->dtype())) {
        const Region column{{0, field->shape()[0], 1}, {line / model_->sheet()->columns_per_element(), 1, 1}};
        return profile_->set_lines(model_->numbers_of(field->slice(column)), {});
    }
    if (!model_->is_drawable()) return profile_->set_lines(nullptr, {}, "These values are not numbers");
    profile_->set_lines(lines_of(*model_, is_row, {line, 1, 1}), {});
}

}  // namespace loupe::ui
