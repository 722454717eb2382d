#include "ui/canvas/tile_grid.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

#include "ui/canvas/cell_speaker.h"
#include "ui/canvas/glyph_batch.h"
#include "ui/canvas/legend.h"
#include "ui/canvas/scroll_link.h"
#include "ui/canvas/thumbnail.h"

namespace loupe::ui {

TileGrid::TileGrid(Services& services, TabModel& model, Presentation& presentation, Coloring& coloring)
    : model_(model), presentation_(presentation), coloring_(coloring), feed_(services) {
    setFrameShape(QFrame::NoFrame);
    setAccessibleName("Tiles");
    new CellSpeaker(this, services.background, model);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    link_scroll_bar(verticalScrollBar(), grid_.rows, [this] { refresh(); });
    link_scroll_bar(horizontalScrollBar(), grid_.columns, [this] { refresh(); });
    connect(&feed_, &ThumbnailFeed::changed, this, &TileGrid::adopt_colors);
    connect(&feed_, &ThumbnailFeed::failed, this, &TileGrid::read_failed);
    connect(&model, &TabModel::sheet_changed, this, &TileGrid::refresh);
    connect(&model, &TabModel::plane_changed, this, &TileGrid::refresh);
    connect(&presentation, &Presentation::changed, this, [this] {
        colored_by_exact_.reset();
        refresh();
    });
    connect(&coloring, &Coloring::chosen, this, &TileGrid::refresh);
    connect(&coloring, &Coloring::scale_changed, viewport(), qOverload<>(&QWidget::update));
}

void TileGrid::zoom_by(double factor) {
    if (axes_.empty()) return;
    chosen_side_px_ = std::clamp(grid_.side_px() * factor, 20.0, 512.0);
    const double progress = grid_.rows.progress();
    refresh();
    grid_.rows.set_progress(progress);
    refresh();
}

void TileGrid::look_as(const TileGrid& other) {
    grid_ = other.grid_;
    chosen_side_px_ = other.chosen_side_px_;
    refresh();
}

void TileGrid::refresh() {
    if (!isVisible()) return;
    is_painted_ = false;
    viewport()->update();
    axes_ = model_.has_cells() ? presentation_.tile_axes() : std::vector<int>();
    if (axes_.empty()) return feed_.clear();

    const Sheet& sheet = *model_.sheet();
    Plane plane = model_.plane();
    Dims counts;
    for (const int axis : axes_) {
        counts.push_back(plane.axes()[axis].size);
        plane.set_index(axis, 0);
    }
    if (const auto channels = presentation_.channel_axis()) plane.set_index(*channels, 0);
    grid_.arrange(counts, {static_cast<double>(sheet.columns()), static_cast<double>(sheet.rows())},
                  viewport()->size() - QSize(0, legend_height_px), chosen_side_px_);
    region_ = thumbnail_region(sheet, grid_.picture_px() * devicePixelRatio());
    std::vector<Dims> wanted;
    for (const Cell& place : grid_.visible_places()) wanted.push_back(*grid_.indices_at(place));
    feed_.show({model_.sheet(), plane, axes_, presentation_.channel_axis(), region_, coloring_.choices().pooling},
               wanted);
    update_scroll_bar(verticalScrollBar(), grid_.rows);
    update_scroll_bar(horizontalScrollBar(), grid_.columns);
    adopt_colors();
    emit moved();
}

void TileGrid::adopt_colors() {
    coloring_.set_use(presentation_.channel_axis() ? ColorUse::Light : ColorUse::Map);
    const double exact = feed_.exact_fraction();
    const bool is_uniform = feed_.is_complete() && (exact == 0 || exact == 1);
    if (const auto seen = feed_.range(); seen && (is_uniform || !coloring_.has_seen()))
        coloring_.see(*seen, is_uniform && std::exchange(colored_by_exact_, exact == 1) != (exact == 1));
    viewport()->update();
}

Dims TileGrid::current_indices() const {
    Dims indices;
    for (const int axis : axes_) indices.push_back(model_.plane().axes()[axis].index);
    return indices;
}

Cell TileGrid::current_place() const {
    const Dims indices = current_indices();
    const std::int64_t per_line = grid_.columns.count();
    return grid_.has_headers() ? Cell{indices[0], indices[1]} : Cell{indices[0] / per_line, indices[0] % per_line};
}

void TileGrid::pick(const Cell& place) {
    const bool is_inside =
        place.row >= 0 && place.column >= 0 && place.row < grid_.rows.count() && place.column < grid_.columns.count();
    const auto indices = is_inside ? grid_.indices_at(place) : std::nullopt;
    if (!indices) return;
    Plane plane = model_.plane();
    for (std::size_t i = 0; i < axes_.size(); ++i) plane.set_index(axes_[i], (*indices)[i]);
    model_.set_plane(std::move(plane));
}

void TileGrid::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ControlModifier)) return zoom_by(std::pow(1.2, notches.y()));
    const QPointF pixels = (event->modifiers().testFlag(Qt::ShiftModifier) ? notches.transposed() : notches) * -72;
    grid_.rows.scroll_by(pixels.y());
    grid_.columns.scroll_by(pixels.x());
    refresh();
}

void TileGrid::mousePressEvent(QMouseEvent* event) {
    if (const auto place = axes_.empty() ? std::nullopt : grid_.place_at(event->position())) pick(*place);
}

void TileGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!axes_.empty() && grid_.place_at(event->position())) emit opened();
}

void TileGrid::keyPressEvent(QKeyEvent* event) {
    if (axes_.empty()) return event->ignore();
    Cell place = current_place();
    switch (event->key()) {
        case Qt::Key_Left: --place.column; break;
        case Qt::Key_Right: ++place.column; break;
        case Qt::Key_Up: --place.row; break;
        case Qt::Key_Down: ++place.row; break;
        case Qt::Key_Return:
        case Qt::Key_Enter: emit opened(); return;
        default: return QAbstractScrollArea::keyPressEvent(event);
    }
    pick(place);
    grid_.rows.reveal(current_place().row);
    grid_.columns.reveal(current_place().column);
    refresh();
}

void TileGrid::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().well);
    if (axes_.empty()) {
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         "Tiles show the slices along an indexed axis, and this view has none.\n"
                         "Reshape (Ctrl+R) splits an axis in two, such as into heads.");
    } else {
        paint_thumbnails(painter);
        paint_labels(painter);
        const QRectF area = grid_.area();
        paint_legend(painter, {area.left(), area.bottom() + 4, area.width(), legend_height_px - 4.0}, coloring_.scale(),
                     {region_[0].step, region_[1].step, coloring_.choices().pooling, feed_.exact_fraction()});
    }
    if (feed_.is_complete() && !std::exchange(is_painted_, true))
        QMetaObject::invokeMethod(this, &TileGrid::painted, Qt::QueuedConnection);
}

void TileGrid::paint_thumbnails(QPainter& painter) {
    const ColorScale& scale = coloring_.scale();
    const auto frame = [&painter](const QRect& rect, const QColor& color) {
        painter.setPen(QPen(color, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(rect.adjusted(-1, -1, 1, 1));
    };
    painter.save();
    painter.setClipRect(grid_.area().adjusted(-2, -2, 0, 0));
    for (const Cell& place : grid_.visible_places()) {
        const QRect rect = grid_.picture_rect(place);
        const auto found = feed_.thumbnails().find(*grid_.indices_at(place));
        if (found == feed_.thumbnails().end() || !found->second.tile) {
            painter.fillRect(rect, QBrush(theme().line, Qt::Dense7Pattern));
            continue;
        }
        ThumbnailFeed::Thumbnail& thumbnail = found->second;
        if (std::exchange(thumbnail.scale_id, scale.id()) != scale.id())
            thumbnail.image = thumbnail_image(*thumbnail.tile, scale);
        painter.drawImage(rect, thumbnail.image);
        for (const Oddity& odd : thumbnail.tile->oddities) {
            if (!std::isfinite(odd.number)) frame(rect, scale.color_of(odd.number));
        }
    }
    if (grid_.rows.shows_whole(current_place().row)) frame(grid_.picture_rect(current_place()), theme().accent);
    painter.restore();
}

void TileGrid::paint_labels(QPainter& painter) const {
    GlyphBatch labels(NumberFont::of_size(11), devicePixelRatio());
    const QRectF area = grid_.area();
    for (const Cell& place : grid_.visible_places()) {
        const QRectF rect = grid_.picture_rect(place);
        const std::string last = std::to_string(grid_.indices_at(place)->back());
        if (!grid_.has_headers()) {
            if (area.contains(rect.topLeft() - QPointF(0, 8)))
                labels.add_right_aligned(last, rect.left() + labels.width_of(last), rect.top() - 9);
            continue;
        }
        if (place.column == grid_.columns.first_visible() && area.contains(area.left(), rect.center().y()))
            labels.add_right_aligned(std::to_string(place.row), area.left() - 9, rect.center().y());
        const auto every = static_cast<std::int64_t>(std::ceil((labels.width_of(last) + 6) / grid_.columns.cell_px()));
        if (place.row == grid_.rows.first_visible() && place.column % every == 0 && rect.center().x() > area.left())
            labels.add_right_aligned(last, rect.center().x() + labels.width_of(last) / 2, area.top() - 12);
    }
    labels.draw(painter, theme().muted);
}

}  // namespace loupe::ui
