#include "ui/panels/status_bar.h"

#include "ui/common/spoken.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

StatusBar::StatusBar(Services& services, Tasks& tasks)
    : tasks_(tasks),
      scans_(services.scans),
      selection_(make_label({}, "muted")),
      unsaved_(make_label({}, "muted")),
      news_(make_label()),
      task_(make_label({}, "muted")),
      cancel_(make_button("Cancel", "link")),
      device_(new DeviceButton(services)) {
    setSizeGripEnabled(false);
    setFixedHeight(28);
    news_->setObjectName("news");
    cancel_->setObjectName("cancel");
    news_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    task_->setMaximumWidth(400);
    progress_->setFixedSize(140, 4);
    progress_->setTextVisible(false);
    progress_->setAccessibleName("Progress");
    auto* content = new QWidget;
    auto* layout = make_layout<QHBoxLayout>(content, {10, 0, 10, 0}, 16);
    for (QWidget* part :
         std::initializer_list<QWidget*>{selection_, unsaved_, news_, task_, progress_, cancel_, device_}) {
        part->setFont(interface_font(12));
        layout->addWidget(part, part == news_ ? 1 : 0);
    }
    addPermanentWidget(content, 1);

    news_timer_.setSingleShot(true);
    news_timer_.setInterval(8000);
    progress_timer_.setInterval(50);
    connect(&news_timer_, &QTimer::timeout, this, [this] {
        news_->clear();
        speak_alert(news_, {});
    });
    connect(&progress_timer_, &QTimer::timeout, this, &StatusBar::show_task);
    connect(&tasks, &Tasks::changed, this, &StatusBar::show_task);
    connect(cancel_, &QToolButton::clicked, this, [this] {
        if (!tasks_.running().empty()) return tasks_.running().front().progress->cancel();
        if (const auto scan = scans_.oldest()) scan->progress.cancel();
    });
    connect(&scans_, &Scans::started, this, [this] {
        if (!progress_timer_.isActive()) progress_timer_.start();
    });
    connect(device_, &DeviceButton::news, this, &StatusBar::announce);
    show_task();
}

void StatusBar::show_state(const TabModel* model) {
    const bool has_cells = model != nullptr && model->has_cells();
    const std::int64_t edits = model != nullptr ? model->document()->unsaved_edit_count() : 0;
    if (has_cells) selection_->setText(shape_text(model->selection().region().shape()) + " selected");
    selection_->setVisible(has_cells);
    unsaved_->setText(counted(edits, "unsaved edit"));
    unsaved_->setVisible(edits > 0);
}

void StatusBar::announce(const QString& news) {
    news_->setText(news);
    speak_alert(news_, news);
    news_timer_.start();
}

void StatusBar::show_task() {
    constexpr int steps = 1000;
    // A scan that ends at once would only flicker here.
    constexpr int shortest_shown_scan_ms = 250;
    const bool has_task = !tasks_.running().empty();
    const std::shared_ptr<Scans::Entry> scan = scans_.oldest();
    const bool is_shown = has_task || (scan && scan->age.hasExpired(shortest_shown_scan_ms));
    for (QWidget* part : std::initializer_list<QWidget*>{task_, progress_, cancel_}) part->setVisible(is_shown);
    if (!has_task && !scan) return progress_timer_.stop();
    const Progress& progress = has_task ? *tasks_.running().front().progress : scan->progress;
    const auto fraction = progress.fraction();
    task_->setText(progress.is_cancelled() ? "Cancelling" : has_task ? tasks_.running().front().title : scan->title);
    progress_->setRange(0, fraction ? steps : 0);
    progress_->setValue(static_cast<int>(fraction.value_or(0) * steps));
    progress_timer_.start();
}

}  // namespace loupe::ui
