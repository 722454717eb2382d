#include "ui/charts/line_chart.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

/// Each run is a series of its own, and Qt Charts slows down with their number. Further gaps are only marked.
constexpr std::size_t most_runs = 48;
constexpr std::int64_t fewest_shown = 4;

/// The unbroken runs of one line, in the unit square.
std::vector<QList<QPointF>> runs_of(const Envelope& envelope, const LineFrame& frame, std::int64_t line) {
    const Pooled& figures = envelope.figures;
    std::vector<QList<QPointF>> runs(1);
    for (std::int64_t block = 0; block < figures.rows; ++block) {
        const std::size_t place = block * figures.columns + line;
        const double x = frame.x_of(envelope.blocks.at(block), envelope.middle());
        if (x < -1 || x > 2) continue;
        if (std::isnan(figures.minimum[place])) {
            if (!runs.back().isEmpty() && runs.size() * figures.columns < most_runs) runs.emplace_back();
            continue;
        }
        const auto y_of = [&frame](double value) { return std::clamp(frame.y_of(value), -50.0, 50.0); };
        double near = y_of(figures.minimum[place]);
        double far = y_of(figures.maximum[place]);
        QList<QPointF>& run = runs.back();
        if (!run.isEmpty() && run.back().y() > (near + far) / 2) std::swap(near, far);
        run.emplace_back(x, near);
        if (far != near) run.emplace_back(x, far);
    }
    return runs;
}

}  // namespace

LineChart::LineChart(Services& services, Role role)
    : ChartView({}, role == Role::Picture), role_(role), feed_(services) {
    setAccessibleName(role == Role::Picture ? "Lines" : "Profile");
    setFocusPolicy(role == Role::Picture ? Qt::StrongFocus : Qt::NoFocus);
    viewport()->setMouseTracking(true);
    connect(&feed_, &EnvelopeFeed::changed, this, &LineChart::redraw);
    connect(&theme_notifier(), &ThemeNotifier::changed, this, &LineChart::redraw);
    redraw();
}

void LineChart::set_lines(SourcePtr matrix, QStringList names, QString note) {
    const std::int64_t length = matrix ? matrix->shape()[0] : 0;
    if (matrix) digits_ = matrix->dtype().component().item_bytes() > 4 ? 15 : matrix->dtype().is_integer() ? 10 : 7;
    feed_.set_lines(std::move(matrix));
    const bool has_same_names = names == names_;
    names_ = std::move(names);
    note_ = std::move(note);
    // The old lines stay as they are drawn until the new ones come.
    if (feed_.envelope() && has_same_names) return load_window(frame_.window.start, 0, frame_.window.count);
    if (std::exchange(length_, length) != length) frame_.window = {0, std::max<std::int64_t>(length, 1), 1};
    move_window(frame_.window.start, 0, frame_.window.count);
}

void LineChart::set_marked(const Range& indices) {
    const bool has_moved = std::exchange(marked_, indices) != indices;
    // So the keys pan a chart that is zoomed in.
    if (has_moved && indices.count == 1 && indices.start < length_ &&
        (indices.start < frame_.window.start || indices.start > frame_.window.last()))
        move_window(indices.start, -static_cast<double>(frame_.window.count) / 2, frame_.window.count);
    if (has_moved) viewport()->update();
}

void LineChart::zoom_by(double factor, double anchor_fraction) {
    const auto shown = static_cast<double>(frame_.window.count);
    const double wanted = factor > 1 ? std::floor(shown / factor) : std::ceil(shown / factor);
    const std::int64_t count = wanted >= static_cast<double>(length_)
                                   ? length_
                                   : std::min(std::max(static_cast<std::int64_t>(wanted), fewest_shown), length_);
    move_window(frame_.window.start, (shown - static_cast<double>(count)) * anchor_fraction, count);
}

void LineChart::set_twin(LineChart* twin) {
    twin_ = twin;
    lead_twin();
    redraw();
}

void LineChart::lead_twin() {
    if (twin_ && length_ > 0 && twin_->length_ == length_ && twin_->frame_.window != frame_.window)
        twin_->move_window(frame_.window.start, 0, frame_.window.count);
}

void LineChart::move_window(std::int64_t start, double shift, std::int64_t count) {
    load_window(start, shift, count);
    redraw();
    lead_twin();
}

void LineChart::load_window(std::int64_t start, double shift, std::int64_t count) {
    if (length_ > 0) {
        const std::int64_t last_start = length_ - count;
        start = shift >= static_cast<double>(last_start - start) ? last_start
                : shift <= -static_cast<double>(start)           ? 0
                                                                 : start + std::llround(shift);
        frame_.window = {std::clamp<std::int64_t>(start, 0, last_start), count, 1};
        feed_.show(frame_.window, width(), role_ == Role::Picture ? Priority::Visible : Priority::Nearby);
    }
    is_painted_ = false;
}

void LineChart::redraw() {
    const std::optional<Envelope>& envelope = feed_.envelope();
    has_finite_ = envelope && frame_.fit(*envelope);
    const std::pair scale(frame_.low, frame_.high);
    if (has_finite_ && std::exchange(own_scale_, scale) != scale && twin_) twin_->redraw();
    if (twin_ && twin_->has_finite_) {
        frame_.low = std::min(scale.first, twin_->own_scale_.first);
        frame_.high = std::max(scale.second, twin_->own_scale_.second);
    }
    frame_.plot = plot();
    int label_px = 36;
    for (const auto& [value, text] : frame_.value_ticks())
        label_px = std::max(label_px, QFontMetrics(number_font(11)).horizontalAdvance(text));
    set_margins({label_px + 20, role_ == Role::Picture ? 32 : 10, 16, 26});
    frame_.plot = plot();

    std::size_t used = 0;
    for (int line = 0; has_finite_ && line < envelope->figures.columns; ++line) {
        for (const QList<QPointF>& run : runs_of(*envelope, frame_, line)) draw_run(run, line, used++);
    }
    for (; used < series_.size(); ++used) {
        if (series_[used]->count() > 0) series_[used]->replace(QList<QPointF>());
    }
    // Smoothing thousands of tall strokes would take tens of milliseconds, and blur them.
    setRenderHint(QPainter::Antialiasing, static_cast<double>(frame_.window.count) < frame_.plot.width() / 2);
    viewport()->update();
}

void LineChart::draw_run(const QList<QPointF>& points, int line, std::size_t place) {
    if (place == series_.size()) add_series(series_.emplace_back(new QLineSeries));
    QLineSeries* series = series_[place];
    const double spacing_px = frame_.plot.width() / static_cast<double>(frame_.window.count);
    QColor color = line_color(line);
    if (names_.size() > 1 && spacing_px < 2) color.setAlpha(170);
    series->setPen(QPen(color, spacing_px > 5 ? 1.5 : 1));
    series->setMarkerSize(points.size() == 1 ? 3 : 2.5);
    series->setPointsVisible(spacing_px > 12 || points.size() == 1);
    series->replace(points);
}

void LineChart::drawBackground(QPainter* painter, const QRectF& rect) {
    ChartView::drawBackground(painter, rect);
    if (!feed_.envelope()) return;
    const double left = frame_.x_px(marked_.start, -0.5);
    const QRectF band(left - 1, frame_.plot.top(), frame_.x_px(marked_.last(), 0.5) - left + 2, frame_.plot.height());
    if (marked_.count < length_)
        painter->fillRect(band & frame_.plot, mixed(ground(), theme().accent, band.width() > 12 ? 0.12 : 0.3));
    if (has_finite_) paint_axes(*painter, frame_);
}

void LineChart::drawForeground(QPainter* painter, const QRectF& /*rect*/) {
    if (const std::optional<Envelope>& envelope = feed_.envelope()) {
        paint_gap_marks(*painter, frame_, *envelope);
        if (role_ == Role::Picture) paint_line_names(*painter, frame_, names_);
        if (!has_finite_) paint_note(*painter, "No value here is finite. Ctrl+1 shows them.");
        if (!envelope->is_exact) {
            painter->setFont(number_font(11));
            painter->setPen(theme().unsaved);
            painter->drawText(frame_.plot, Qt::AlignTop | Qt::AlignRight, "≈ approximate");
        }
        if (pointer_px_) paint_read_out(*painter, frame_, *envelope, *pointer_px_, digits_);
    } else {
        paint_note(*painter, note_ + feed_.error());
    }
    if (feed_.is_current() && !std::exchange(is_painted_, true))
        QMetaObject::invokeMethod(this, &LineChart::painted, Qt::QueuedConnection);
}

void LineChart::resizeEvent(QResizeEvent* event) {
    ChartView::resizeEvent(event);
    move_window(frame_.window.start, 0, frame_.window.count);
}

void LineChart::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (std::abs(notches.x()) > std::abs(notches.y()))
        return move_window(frame_.window.start, -notches.x() * static_cast<double>(frame_.window.count) / 8,
                           frame_.window.count);
    zoom_by(std::pow(1.4, notches.y()), std::clamp(fraction_at(event->position().x()), 0.0, 1.0));
}

void LineChart::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) drag_ = {event->position().x(), frame_.window.start, false};
}

void LineChart::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    pointer_px_ = frame_.plot.contains(event->position()) && !drag_ ? std::optional(x) : std::nullopt;
    viewport()->update();
    if (!drag_ || (!drag_->has_moved && std::abs(x - drag_->from_px) < 4)) return;
    drag_->has_moved = true;
    move_window(drag_->window_start,
                (drag_->from_px - x) / frame_.plot.width() * static_cast<double>(frame_.window.count),
                frame_.window.count);
}

void LineChart::mouseReleaseEvent(QMouseEvent* event) {
    const bool is_click = drag_ && !drag_->has_moved;
    drag_.reset();
    if (is_click && length_ > 0) emit picked(frame_.index_at(event->position().x()));
}

void LineChart::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    move_window(0, 0, length_);
}

void LineChart::leaveEvent(QEvent* /*event*/) {
    pointer_px_.reset();
    viewport()->update();
}

}  // namespace loupe::ui
