#include "ui/canvas/minimap.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

#include "ui/canvas/thumbnail.h"
#include "ui/common/byte_size.h"

namespace loupe::ui {
namespace {

constexpr QSize largest_map_px(168, 112);
constexpr int smallest_side_px = 40;

double visible_share(const ScrollAxis& axis) {
    return std::min(axis.extent_px() / axis.cell_px() / static_cast<double>(axis.count()), 1.0);
}

}  // namespace

Minimap::Minimap(Services& services, TabModel& model, Coloring& coloring, Canvas& canvas)
    : QWidget(canvas.viewport()), services_(services), model_(model), coloring_(coloring), canvas_(canvas) {
    setAccessibleName("Minimap");
    setAttribute(Qt::WA_NoMousePropagation);
    setCursor(Qt::PointingHandCursor);
    hide();
    connect(&canvas, &Canvas::moved, this, &Minimap::place);
    connect(&model, &TabModel::selection_changed, this, &Minimap::place);
    connect(&coloring, &Coloring::scale_changed, this, [this] { image_ = {}; });
}

bool Minimap::is_wanted() const {
    const Camera& camera = canvas_.camera();
    return canvas_.isVisible() && model_.has_cells() && model_.is_drawable() && !model_.is_far() &&
           camera.rows.count() > 1 && camera.columns.count() > 1 &&
           visible_share(camera.rows) * visible_share(camera.columns) < 0.15 && canvas_.cell_area().height() > 260 &&
           services_.settings.shows("minimap");
}

void Minimap::place() {
    if (!is_wanted()) {
        lull_.stop();
        loading_ = {};
        sheet_id_ = 0;
        return hide();
    }
    const Sheet& sheet = *canvas_.channels().front();
    const QSize map_px = QSizeF(static_cast<double>(sheet.columns()), static_cast<double>(sheet.rows()))
                             .scaled(largest_map_px, Qt::KeepAspectRatio)
                             .toSize()
                             .expandedTo({smallest_side_px, smallest_side_px});
    if (std::exchange(sheet_id_, sheet.id()) != sheet.id()) {
        if (const Region region = thumbnail_region(sheet, map_px); std::exchange(region_, region) != region)
            tile_.reset();
        loading_ = {};
        lull_.start();
    }
    if (!is_dragged_) {
        const QRect room = canvas_.cell_area().toRect().adjusted(8, 8, -8, -8);
        QRect box({}, map_px + QSize(8, 8));
        box.moveBottomRight(room.bottomRight());
        const bool is_at_end = canvas_.camera().rows.last_visible() == sheet.rows() - 1;
        const QRectF cursor = canvas_.rect_of(model_.selection().cursor).adjusted(-1, -1, 1, 1);
        if (is_at_end || cursor.intersects(box)) box.moveTop(room.top());
        if (cursor.intersects(box)) box.moveLeft(room.left());
        setGeometry(box);
    }
    setVisible(tile_.has_value());
    update();
}

void Minimap::load(Pooling pooling) {
    const Channels& channels = canvas_.channels();
    const Sheet& sheet = *channels.front();
    const bool is_huge = byte_size(sheet.map().shape(), sheet.dtype()) > most_unasked_scan_bytes;
    // Each sample of a huge sheet may cost a chunk or a seek.
    const Region region = is_huge ? thumbnail_region(sheet, {24, 24}) : region_;
    loading_ = services_.background.run(
        Priority::Refine,
        [channels, region, pooling](Progress& progress) { return Tile::read(channels, region, pooling, progress); },
        [this, pooling, is_huge](Tile tile) {
            const bool refines = pooling == Pooling::Sample && !is_huge && skips_cells(tile.region);
            // An exact picture of the sheet before looks more like the coming one than this sample does.
            if (!refines || !tile_) tile_ = std::move(tile);
            image_ = {};
            if (refines) load(Pooling::Mean);
            place();
        },
        [this](const Error&) {
            // The canvas reports what cannot be read.
            tile_.reset();
            hide();
        });
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    if (!tile_) return;
    const Theme& colors = theme();
    if (image_.isNull()) {
        // Means lie far closer together than the values on the canvas.
        ColorScale::Recipe recipe = coloring_.scale().recipe();
        if (recipe.use == ColorUse::Tint && recipe.map == ColorMap::Automatic) recipe.map = ColorMap::Diverging;
        if (recipe.use != ColorUse::Light && tile_->range) {
            const ValueRange range = tile_->range->with_spread();
            recipe = {range.low, range.high, true, recipe.map, recipe.scaling, ColorUse::Map};
        }
        image_ = thumbnail_image(*tile_, ColorScale(recipe));
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(mixed(colors.line, colors.muted, 0.7));
    painter.setBrush(colors.panel);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    const QRectF area = map_area();
    painter.drawImage(area, image_);

    painter.setPen(Qt::NoPen);
    for (const Oddity& odd : tile_->oddities) {
        if (std::isfinite(odd.number)) continue;
        const std::int64_t row = odd.sample / image_.width();
        const std::int64_t column = odd.sample % image_.width();
        painter.setBrush(QColor(coloring_.scale().color_of(odd.number)));
        painter.drawEllipse(
            area.topLeft() + QPointF((static_cast<double>(column) + 0.5) / image_.width() * area.width(),
                                     (static_cast<double>(row) + 0.5) / image_.height() * area.height()),
            2.5, 2.5);
    }

    const Camera& camera = canvas_.camera();
    const QSizeF size(std::max(visible_share(camera.columns) * area.width(), 6.0),
                      std::max(visible_share(camera.rows) * area.height(), 6.0));
    const QRectF frame(area.topLeft() + QPointF(camera.columns.progress() * (area.width() - size.width()),
                                                camera.rows.progress() * (area.height() - size.height())),
                       size);
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(colors.well, 3.5), QPen(colors.text, 1.5)}) {
        painter.setPen(pen);
        painter.drawRect(frame);
    }
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    is_dragged_ = true;
    const QPointF place = event->position() - map_area().topLeft();
    const auto index = [](double fraction, std::int64_t count) {
        const double wanted = std::max(fraction, 0.0) * static_cast<double>(count);
        return wanted >= static_cast<double>(count - 1) ? count - 1 : static_cast<std::int64_t>(wanted);
    };
    canvas_.center_on({index(place.y() / map_area().height(), model_.sheet()->rows()),
                       index(place.x() / map_area().width(), model_.sheet()->columns())});
}

void Minimap::mouseReleaseEvent(QMouseEvent* /*event*/) {
    is_dragged_ = false;
    place();
}

}  // namespace loupe::ui
