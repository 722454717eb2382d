#include "ui/charts/histogram_chart.h"

#include <QLineSeries>

#include <algorithm>
#include <cmath>

#include "ui/common/text.h"

namespace loupe::ui {

HistogramChart::HistogramChart() : ChartView({14, 12, 14, 34}, false) {
    setAccessibleName("Histogram");
    setFocusPolicy(Qt::NoFocus);
    setCursor(Qt::SizeHorCursor);
    setToolTip("Drag a handle to set the colour range. A double click goes back to percentiles.");
    bars_->setUpperSeries(new QLineSeries(bars_));
    add_series(bars_);
    connect(&theme_notifier(), &ThemeNotifier::changed, this, &HistogramChart::redraw);
}

void HistogramChart::set_histogram(Histogram histogram, bool log_counts) {
    histogram_ = std::move(histogram);
    log_counts_ = log_counts;
    redraw();
}

void HistogramChart::dim() {
    bars_->setBrush(theme().line);
}

void HistogramChart::set_coloring(Coloring* coloring) {
    if (coloring_) coloring_->disconnect(viewport());
    coloring_ = coloring;
    if (coloring != nullptr) connect(coloring, &Coloring::scale_changed, viewport(), qOverload<>(&QWidget::update));
    viewport()->update();
}

void HistogramChart::redraw() {
    const std::vector<double>& counts = histogram_.counts;
    const auto scaled = [this](double count) { return log_counts_ ? std::log1p(count) : count; };
    const double tallest = counts.empty() ? 1 : scaled(std::ranges::max(counts));
    const QRectF area = plot();
    const auto edge = [&](std::size_t bin, double gap_px) {
        return (std::round(area.width() * static_cast<double>(bin) / static_cast<double>(counts.size())) - gap_px) /
               area.width();
    };
    QList<QPointF> outline;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        // A bin with anything in it stays visible.
        const double height = counts[bin] >= 0.5 ? std::max(scaled(counts[bin]) / tallest, 1.2 / area.height()) : 0;
        const double left = edge(bin, 0);
        const double right = edge(bin + 1, 1);
        outline << QPointF(left, 0) << QPointF(left, height) << QPointF(right, height) << QPointF(right, 0);
    }
    bars_->setPen(Qt::NoPen);
    bars_->setBrush(mixed(theme().panel, theme().muted, theme().dark ? 0.72 : 0.6));
    bars_->upperSeries()->replace(outline);
    viewport()->update();
}

double HistogramChart::value_at(double x_px) const {
    return std::lerp(histogram_.low, histogram_.high, std::clamp(fraction_at(x_px), 0.0, 1.0));
}

double HistogramChart::handle_px(bool high) const {
    const double value = high ? coloring_->scale().high() : coloring_->scale().low();
    const double fraction = (value / 2 - histogram_.low / 2) / (histogram_.high / 2 - histogram_.low / 2);
    return std::round(pixel_of(std::clamp(fraction, 0.0, 1.0), 0).x());
}

void HistogramChart::drawForeground(QPainter* painter, const QRectF& /*rect*/) {
    if (histogram_.counts.empty()) return;
    const QRectF area = plot();
    for (int x = qRound(area.left()); x < area.right() && coloring_ && coloring_->has_seen(); ++x)
        painter->fillRect(QRectF(x, area.bottom() + 5, 1, 9), coloring_->scale().color_of(value_at(x + 0.5)));
    paint_handles(*painter);
}

void HistogramChart::paint_handles(QPainter& painter) const {
    const QRectF area = plot();
    // A mode without colours has no range to show, so the labels give the histogram's own.
    const bool has_range = coloring_ && coloring_->has_seen();
    const double low = has_range ? coloring_->scale().low() : histogram_.low;
    const double high = has_range ? coloring_->scale().high() : histogram_.high;
    painter.setFont(number_font(11));
    painter.setRenderHint(QPainter::Antialiasing);
    for (const bool is_high : {false, true}) {
        const double x = has_range ? handle_px(is_high) : is_high ? area.right() : area.left();
        if (has_range) {
            painter.fillRect(QRectF(x, area.top(), 1, area.height() + 14), theme().text);
            painter.setPen(Qt::NoPen);
            painter.setBrush(theme().text);
            painter.drawRoundedRect(QRectF(x - 3.5, area.top() - 10, 8, 12), 2, 2);
        }
        // Each label keeps to its half, so that the two never meet.
        const QString text = number_text(is_high ? high : low, digits_for(high, (high - low) / 10));
        const double wide = painter.fontMetrics().horizontalAdvance(text);
        const double from = is_high ? area.center().x() + 4 : area.left() - 6;
        const double left = std::max(std::min(x - wide / 2, from + area.width() / 2 + 2 - wide), from);
        painter.setPen(theme().muted);
        painter.drawText(QRectF(left, area.bottom() + 17, wide + 2, 16), Qt::AlignVCenter, text);
    }
}

void HistogramChart::resizeEvent(QResizeEvent* event) {
    ChartView::resizeEvent(event);
    redraw();
}

void HistogramChart::mousePressEvent(QMouseEvent* event) {
    if (histogram_.counts.empty() || !coloring_ || !coloring_->has_seen() || event->button() != Qt::LeftButton) return;
    dragged_is_high_ = event->position().x() > (handle_px(false) + handle_px(true)) / 2;
}

void HistogramChart::mouseMoveEvent(QMouseEvent* event) {
    if (!dragged_is_high_ || !coloring_) return;
    const double value = value_at(event->position().x());
    const double low = *dragged_is_high_ ? coloring_->scale().low() : value;
    const double high = *dragged_is_high_ ? value : coloring_->scale().high();
    if (low < high && std::isfinite(high - low)) coloring_->set_range(low, high);
}

void HistogramChart::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    if (coloring_) coloring_->set_rule(RangeRule::Percentile);
}

}  // namespace loupe::ui
