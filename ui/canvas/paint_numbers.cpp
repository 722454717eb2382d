#include <algorithm>
#include <cmath>

#include "ui/canvas/glyph_batch.h"
#include "ui/canvas/scene.h"

namespace loupe::ui {
namespace {

constexpr int normal_font_px = 12;
constexpr double padding_px = 7;

Range visible_samples(const ScrollAxis& axis, const Range& range) {
    return positions_in_common(range, {axis.first_visible(), axis.last_visible() - axis.first_visible() + 1, 1});
}

bool is_bright(QRgb color) {
    return qGray(color) > 135;
}

Qt::Alignment side_of(const Tile& tile, std::int64_t column) {
    return side_for(tile.fields ? (*tile.fields)[column % std::ssize(*tile.fields)].dtype : tile.values.dtype());
}

void paint_bar(QPainter& painter, const Scene& scene, double number, double top) {
    const double left = scene.camera.columns.pixel_of(1) + 16;
    const double width = std::min(scene.camera.columns.extent_px() - left - 16, 480.0);
    if (width <= 0) return;
    const double height = scene.camera.rows.cell_px();
    const double zero = left + width * scene.scale.position_of(0);
    const double end = left + width * scene.scale.position_of(number);
    const Theme& colors = scene.scale.colors();
    painter.fillRect(QRectF(zero, top, 1, height), colors.line);
    if (!std::isfinite(number)) return;
    painter.fillRect(QRectF(zero, top + height * 0.3, end - zero, height * 0.4).normalized(),
                     mixed(colors.well, number < 0 ? colors.negative : colors.positive, 0.75));
}

}  // namespace

double cell_width_px(int characters) {
    return std::ceil(characters * NumberFont::of_size(normal_font_px).advance_px + 2 * padding_px);
}

void paint_numbers(QPainter& painter, const Scene& scene, const ShownTile& shown) {
    const Tile& tile = *shown.tile;
    if (shown.colors.empty()) return;
    const ScrollAxis& row_axis = scene.camera.rows;
    const ScrollAxis& column_axis = scene.camera.columns;
    const double zoom = row_axis.cell_px() / Camera::normal_row_px;
    const NumberFont& font = NumberFont::of_size(static_cast<int>(normal_font_px * zoom + 0.01));
    GlyphBatch light(font, scene.pixel_ratio);
    GlyphBatch dark = light;
    GlyphBatch faint = light;
    const bool is_complex = tile.values.dtype().kind() == DType::Kind::Complex;
    const bool has_bars = column_axis.count() == 1 && row_axis.count() > 1 && tile.texts.empty();

    const Range rows = visible_samples(row_axis, tile.region[0]);
    const Range columns = visible_samples(column_axis, tile.region[1]);
    for (std::int64_t row = rows.start; row <= rows.last(); ++row) {
        const double top = row_axis.pixel_of(tile.region[0].at(row));
        for (std::int64_t column = columns.start; column <= columns.last(); ++column) {
            const std::int64_t sample = row * tile.region[1].count + column;
            const CellState state = tile.state(sample);
            const bool is_data = state <= CellState::Unsaved;
            GlyphBatch& batch = !is_data ? faint : is_bright(shown.colors[sample]) ? dark : light;
            const double right = column_axis.pixel_of(tile.region[1].at(column) + 1) - padding_px * zoom;
            const double middle = top + row_axis.cell_px() / 2 - 0.5;
            if (state == CellState::Unreadable) {
                batch.add_right_aligned("?", right, middle);
            } else if (!tile.texts.empty()) {
                batch.add_within(tile.texts[sample], right - column_axis.cell_px() + 2 * padding_px * zoom, right,
                                 middle, side_of(tile, tile.region[1].at(column)));
            } else {
                const Scalar value = tile.value(sample);
                batch.add_right_aligned(scene.format.text(value), right, middle);
                if (!has_bars || !is_data) continue;
                paint_bar(painter, scene, is_complex ? std::abs(value.to<std::complex<double>>()) : value.to<double>(),
                          top);
            }
        }
    }
    light.draw(painter, QColor(0xe8, 0xeb, 0xf1));
    dark.draw(painter, QColor(0x1c, 0x20, 0x29));
    faint.draw(painter, scene.scale.colors().muted);
}

}  // namespace loupe::ui
