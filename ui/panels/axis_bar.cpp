#include "ui/panels/axis_bar.h"

#include "ui/common/flow_layout.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

AxisBar::AxisBar(TabModel& model, Presentation& presentation, std::function<bool()> is_shown)
    : model_(model),
      is_shown_(std::move(is_shown)),
      reshape_(make_button("Reshape", "plain", "Split or merge axes (Ctrl+R)")),
      options_(new ModeOptions(model, presentation)) {
    reshape_->setFont(interface_font(12));
    reshape_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    make_layout<FlowLayout>(this, {}, 8)->addWidget(reshape_);
    layout()->addWidget(options_);
    options_->refresh();
    connect(reshape_, &QToolButton::clicked, this, &AxisBar::reshape_requested);
    connect(&model, &TabModel::plane_changed, this, &AxisBar::show_plane);
    connect(&model.labels(), &AxisLabels::changed, this, &AxisBar::show_plane);
    show_plane();
}

void AxisBar::show_plane() {
    const std::size_t rank = model_.plane().axes().size();
    for (; controls_.size() > rank; controls_.pop_back()) delete controls_.back();
    while (controls_.size() < rank) {
        auto* control = controls_.emplace_back(new AxisControl(model_, static_cast<int>(controls_.size()), is_shown_));
        connect(control, &AxisControl::finished, this, &AxisBar::finished);
        connect(control, &AxisControl::failed, this, &AxisBar::failed);
        layout()->addWidget(control);
        for (QWidget* last : std::initializer_list<QWidget*>{reshape_, options_}) {
            layout()->removeWidget(last);
            layout()->addWidget(last);
        }
    }
    for (AxisControl* control : controls_) control->show_axis();
}

}  // namespace loupe::ui
