#include "ui/canvas/canvas.h"

#include <algorithm>
#include <cmath>

#include "ui/canvas/cell_speaker.h"
#include "ui/canvas/scroll_link.h"
#include "ui/common/text.h"

namespace loupe::ui {

Canvas::Canvas(Services& services, TabModel& model, Presentation& presentation, Coloring& coloring)
    : settings_(services.settings), model_(model), presentation_(presentation), coloring_(coloring), feed_(services) {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName("Values");
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    link_scroll_bar(verticalScrollBar(), camera_.rows, [this] { refresh(); });
    link_scroll_bar(horizontalScrollBar(), camera_.columns, [this] { refresh(); });

    zoom_.setDuration(140);
    zoom_.setEasingCurve(QEasingCurve::OutQuad);
    zoom_.setStartValue(0.0);
    connect(&zoom_, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
        if (zoom_.state() != QAbstractAnimation::Running) return;
        camera_.zoom_by(std::exp(value.toDouble() - std::exchange(zoom_done_, value.toDouble())), zoom_anchor_);
        refresh();
    });

    connect(&feed_, &TileFeed::refining_cancelled, this, [this] {
        Coloring::Choices choices = coloring_.choices();
        choices.pooling = Pooling::Sample;
        coloring_.choose(choices);
    });
    connect(&feed_, &TileFeed::changed, this, &Canvas::follow_tiles);
    connect(&model_, &TabModel::sheet_changed, this, &Canvas::take_sheet);
    connect(&model_, &TabModel::plane_changed, this, &Canvas::take_sheet);
    connect(&model_, &TabModel::selection_changed, viewport(), qOverload<>(&QWidget::update));
    connect(&presentation_, &Presentation::changed, this, &Canvas::take_sheet);
    connect(&settings_, &Settings::changed, this, &Canvas::take_sheet);
    connect(&model_.labels(), &AxisLabels::changed, this, &Canvas::take_sheet);
    connect(&coloring_, &Coloring::chosen, this, &Canvas::refresh);
    connect(&coloring_, &Coloring::scale_changed, viewport(), qOverload<>(&QWidget::update));
    connect(&model_, &TabModel::rebound, this, [this] { reported_error_.clear(); });
    connect(&model_, &TabModel::jumped, this, &Canvas::center_on_cursor);
    take_sheet();
    new CellSpeaker(this, services.background, model_, [this] { return rect_of(model_.selection().cursor).toRect(); });
}

void Canvas::look_through(const Camera& camera) {
    camera_ = camera;
    refresh();
}

void Canvas::show_numbers() {
    zoom_.stop();
    camera_.show_numbers();
    presentation_.set_mode(Mode::Values);
    camera_.set_extent(cell_area().size());
    center_on_cursor();
}

void Canvas::show_whole() {
    zoom_.stop();
    camera_.fit();
    refresh();
}

void Canvas::forget_ranges() {
    colored_by_.reset();
    number_range_.reset();
}

void Canvas::zoom_by(double factor, std::optional<QPointF> anchor) {
    const Cell cursor = model_.selection().cursor;
    zoom_anchor_ = anchor.value_or(camera_.shows_whole(cursor) ? rect_of(cursor).center() : cell_area().center()) -
                   cell_area().topLeft();
    const double left_over =
        zoom_.state() == QAbstractAnimation::Running ? zoom_.endValue().toDouble() - zoom_done_ : 0;
    zoom_.stop();
    zoom_done_ = 0;
    zoom_.setEndValue(left_over + std::log(factor));
    zoom_.start();
}

void Canvas::scroll_by(QPointF pixels) {
    camera_.rows.scroll_by(pixels.y());
    camera_.columns.scroll_by(pixels.x());
    refresh();
}

void Canvas::reveal(const Cell& cell) {
    camera_.rows.reveal(cell.row);
    camera_.columns.reveal(cell.column);
    refresh();
}

void Canvas::center_on(const Cell& cell) {
    camera_.rows.center_on(cell.row);
    camera_.columns.center_on(cell.column);
    refresh();
}

Shrinking Canvas::shrinking() const {
    return {camera_.rows.sample_step(), camera_.columns.sample_step(), coloring_.choices().pooling,
            feed_.exact_fraction()};
}

void Canvas::center_on_cursor() {
    const Cell cursor = model_.selection().cursor;
    if (!camera_.rows.shows_whole(cursor.row)) camera_.rows.center_on(cursor.row);
    if (!camera_.columns.shows_whole(cursor.column)) camera_.columns.center_on(cursor.column);
    refresh();
}

QRectF Canvas::cell_area() const {
    const QSize headers = header_size(row_header_, column_header_);
    return QRectF(viewport()->rect())
        .adjusted(headers.width(), headers.height(), 0, camera_.shows_numbers() ? 0 : -legend_height_px);
}

QRectF Canvas::rect_of(const Cell& cell) const {
    return camera_.rect_of(Region::element({cell.row, cell.column})).translated(cell_area().topLeft());
}

void Canvas::take_sheet() {
    row_header_ = Header::of_rows(model_, settings_.shows("coordinates"));
    column_header_ = Header::of_columns(model_, settings_.shows("coordinates"));
    const bool is_image = presentation_.mode() == Mode::Image;
    const std::pair origin(model_.sheet()->id(), is_image ? presentation_.channel_axis() : std::nullopt);
    if (channels_origin_.second != origin.second) colored_by_.reset();
    if (std::exchange(channels_origin_, origin) != origin || channels_.empty())
        channels_ =
            origin.second ? channels_of(*model_.sheet(), model_.plane(), origin.second) : Channels{model_.sheet()};
    camera_.set_is_image(is_image && model_.is_drawable());
    camera_.set_is_table(!model_.is_drawable());
    camera_.set_sheet_size(model_.sheet()->rows(), model_.sheet()->columns());
    is_painted_ = false;
    follow_tiles();
}

void Canvas::refresh() {
    follow_tiles();
    viewport()->update();
}

void Canvas::follow_tiles() {
    if (!isVisible()) return;
    camera_.set_extent(cell_area().size());
    for (ScrollAxis* axis : {&camera_.rows, &camera_.columns}) axis->set_pixel_ratio(devicePixelRatio());
    const auto load = [this] { feed_.show(channels_, camera_, coloring_.choices().pooling); };
    load();
    if (adopt_format()) load();
    adopt_colors();
    if (!feed_.is_complete()) is_painted_ = false;
    update_scroll_bar(verticalScrollBar(), camera_.rows);
    update_scroll_bar(horizontalScrollBar(), camera_.columns);
    // Painting the old slice again, or half of each, would only hold up the new one.
    if (!feed_.is_replacing()) viewport()->update();
    emit moved();
    if (const std::string error = feed_.error(); !error.empty() && reported_error_.empty())
        emit read_failed(text_of(reported_error_ = error));
}

void Canvas::adopt_colors() {
    const bool is_image = presentation_.mode() == Mode::Image;
    coloring_.set_use(is_image ? ColorUse::Light : camera_.shows_numbers() ? ColorUse::Tint : ColorUse::Map);
    const auto seen = feed_.range();
    Shrinking now = shrinking();
    if (now.exact_fraction == 0 || (now.row_step == 1 && now.column_step == 1)) now = {};
    const bool is_uniform = feed_.is_complete() && now.exact_fraction == 1;
    if (!seen || (!is_uniform && coloring_.has_seen())) return;
    coloring_.see(*seen, std::exchange(colored_by_, now) != now);
}

/// Returns whether the cells changed their width.
bool Canvas::adopt_format() {
    if (const auto seen = feed_.range(); seen && camera_.shows_numbers() && (feed_.is_complete() || !number_range_))
        number_range_ = number_range_ ? steady_range(*number_range_, seen->with_spread()) : seen->with_spread();
    NumberFormat style = settings_.get<NumberFormat>();
    if (!row_header_.label && style == NumberFormat::Automatic) style = NumberFormat::Exact;
    format_ = CellFormat(model_.sheet()->dtype(), number_range_.value_or(ValueRange()), style);

    const Cell cursor = model_.selection().cursor;
    const bool cursor_was_shown = camera_.columns.shows_whole(cursor.column);
    const double old_width_px = camera_.columns.cell_px();
    characters_ = cell_characters();
    camera_.set_number_width(cell_width_px(std::max(characters_, twin_ ? twin_->characters_ : 0)));
    if (cursor_was_shown) camera_.columns.reveal(cursor.column);
    return camera_.columns.cell_px() != old_width_px;
}

int Canvas::cell_characters() {
    constexpr int longest_header = 18;
    const Sheet& sheet = *model_.sheet();
    const int header = std::min(column_header_.characters, longest_header);
    if (sheet.dtype().is_numeric()) return std::max(format_.characters(), header);
    if (longest_text_.first != sheet.dtype()) longest_text_ = {sheet.dtype(), 6};
    for (const auto& [key, shown] : feed_.visible()) {
        if (shown.tile) longest_text_.second = std::max(longest_text_.second, shown.tile->longest_text);
    }
    // Long texts take what room a few columns leave them.
    constexpr int always_shown = 24;
    const double room_px = cell_area().width() / static_cast<double>(std::max<std::int64_t>(sheet.columns(), 1));
    const auto fitting = static_cast<int>((room_px - cell_width_px(1)) / (cell_width_px(100) - cell_width_px(0)) * 100);
    return std::max(std::min(longest_text_.second, std::max(fitting, always_shown)), header);
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().well);
    if (model_.has_cells()) {
        const Scene scene{camera_, coloring_.scale(), format_, model_.selection(), devicePixelRatio()};
        // The picture must start on a whole pixel of the screen, or it would be resampled.
        painter.translate(QPointF((cell_area().topLeft() * scene.pixel_ratio).toPoint()) / scene.pixel_ratio);
        paint_headers(painter, scene, row_header_, column_header_, *model_.sheet());
        paint_cells(painter, scene);
    } else {
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         "No values: this view has the shape " + text_of(model_.plane().map().shape().to_string()) +
                             ".\nCtrl+L changes the view; x is the whole tensor.");
    }
    if (is_complete() && !std::exchange(is_painted_, true))
        QMetaObject::invokeMethod(this, &Canvas::painted, Qt::QueuedConnection);
}

void Canvas::paint_cells(QPainter& painter, const Scene& scene) {
    const QSizeF extent = cell_area().size();
    if (extent.isEmpty()) return;
    if (const QSize size = (extent * scene.pixel_ratio).toSize(); picture_.size() != size)
        picture_ = QImage(size, QImage::Format_RGB32);
    picture_.setDevicePixelRatio(scene.pixel_ratio);
    paint_colors(picture_, scene, feed_);
    painter.drawImage(QPointF(), picture_);

    painter.setClipRect(QRectF({}, extent));
    if (camera_.shows_numbers()) {
        for (const auto& [key, shown] : feed_.visible()) {
            const auto stand_in = feed_.stand_ins().find(key);
            const ShownTile& best = shown.tile || stand_in == feed_.stand_ins().end() ? shown : stand_in->second;
            if (best.tile) paint_numbers(painter, scene, best);
        }
    }
    painter.setClipRect(QRectF({}, extent).adjusted(-1, -1, 0, 0));
    paint_selection(painter, scene, hasFocus());
    if (camera_.shows_numbers()) return;
    painter.setClipping(false);
    if (presentation_.mode() != Mode::Image) paint_oddities(painter, scene, feed_);
    paint_legend(painter, {0, extent.height() + 4, extent.width(), legend_height_px - 4.0}, scene.scale, shrinking());
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    take_sheet();
}

void Canvas::showEvent(QShowEvent* /*event*/) {
    take_sheet();
}

void Canvas::hideEvent(QHideEvent* /*event*/) {
    feed_.clear();
    picture_ = {};
    colored_by_.reset();
}

}  // namespace loupe::ui
