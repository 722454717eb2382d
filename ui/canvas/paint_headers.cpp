#include <algorithm>
#include <cmath>

#include "ui/canvas/glyph_batch.h"
#include "ui/canvas/scene.h"

namespace loupe::ui {
namespace {

constexpr int font_px = 11;
constexpr int margin_px = 12;
constexpr int top_height_px = 26;

/// The visible indices that are multiples of 1, 2, 5, 10, 20…, whichever first keeps them `spacing_px` apart.
Range labelled_indices(const ScrollAxis& axis, double spacing_px) {
    std::int64_t step = 1;
    for (int turn = 0; static_cast<double>(step) * axis.cell_px() < spacing_px && step <= axis.count() / 3; ++turn) {
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    }
    const std::int64_t first = divide_up(axis.first_visible(), step);
    const std::int64_t count = axis.last_visible() / step - first + 1;
    return {count > 0 ? first * step : 0, count, step};
}

int labels_px(const Header& header) {
    constexpr int most_characters = 24;
    return std::clamp(header.characters, 3, most_characters) *
           static_cast<int>(std::ceil(NumberFont::of_size(font_px).advance_px));
}

/// The labels of one header. Those of selected rows or columns stand out.
class Labels {
public:
    Labels(const Scene& scene, const Range& selected)
        : scene_(scene),
          selected_(selected),
          plain_(NumberFont::of_size(font_px), scene.pixel_ratio),
          marked_(plain_) {}

    GlyphBatch& batch_for(std::int64_t index) {
        const bool marked = scene_.camera.shows_numbers() && index >= selected_.start && index <= selected_.last();
        return marked ? marked_ : plain_;
    }

    void draw(QPainter& painter) const {
        plain_.draw(painter, scene_.scale.colors().muted);
        marked_.draw(painter, scene_.scale.colors().accent);
    }

private:
    const Scene& scene_;
    Range selected_;
    GlyphBatch plain_;
    GlyphBatch marked_;
};

void paint_row_header(QPainter& painter, const Scene& scene, const Header& header) {
    const ScrollAxis& axis = scene.camera.rows;
    const bool ticks = !scene.camera.shows_numbers();
    Labels labels(scene, scene.selection.region()[0]);
    const Range indices = labelled_indices(axis, ticks ? 34 : 0);
    const double overhang = ticks ? font_px / 2 : 0;
    painter.setClipRect(QRectF(-1000, -overhang, 1000, axis.extent_px() + 2 * overhang));
    for (std::int64_t i = 0; i < indices.count; ++i) {
        const double middle = axis.pixel_of(indices.at(i)) + axis.cell_px() / 2;
        labels.batch_for(indices.at(i))
            .add_within(header.label(indices.at(i)), -9 - labels_px(header), -9, middle - 0.5, Qt::AlignRight);
        if (ticks) painter.fillRect(QRectF(-5, std::floor(middle), 4, 1), scene.scale.colors().muted);
    }
    labels.draw(painter);
}

void paint_column_header(QPainter& painter, const Scene& scene, const Header& header, const Sheet& sheet) {
    constexpr double middle_px = -top_height_px / 2.0;
    const ScrollAxis& axis = scene.camera.columns;
    const bool ticks = !scene.camera.shows_numbers();
    Labels labels(scene, scene.selection.region()[1]);
    const Range indices = labelled_indices(axis, ticks ? labels_px(header) + 24 : 0);
    const double overhang = ticks ? font_px / 2 : 0;
    const double padding = 7 * scene.camera.rows.cell_px() / Camera::normal_row_px;
    painter.setClipRect(QRectF(-overhang, -top_height_px, axis.extent_px() + overhang, top_height_px));
    for (std::int64_t i = 0; i < indices.count; ++i) {
        const std::int64_t index = indices.at(i);
        const std::string label = header.label(index);
        GlyphBatch& batch = labels.batch_for(index);
        if (!ticks) {
            const FieldColumn* field = sheet.field_at(index);
            batch.add_within(label, axis.pixel_of(index) + padding, axis.pixel_of(index + 1) - padding, middle_px,
                             side_for(field != nullptr ? field->dtype : sheet.dtype()));
            continue;
        }
        const double middle = axis.pixel_of(index) + axis.cell_px() / 2;
        const double reach = std::min<double>(batch.width_of(label), labels_px(header)) / 2;
        painter.fillRect(QRectF(std::floor(middle), -5, 1, 4), scene.scale.colors().muted);
        if (middle + reach <= axis.extent_px() && middle - reach >= -overhang)
            batch.add_within(label, middle - reach, middle + reach, middle_px, Qt::AlignRight);
    }
    labels.draw(painter);
}

}  // namespace

QSize header_size(const Header& rows, const Header& columns) {
    return {margin_px + (rows.label ? labels_px(rows) + 9 : 0), columns.label ? top_height_px : margin_px / 2};
}

void paint_headers(QPainter& painter, const Scene& scene, const Header& rows, const Header& columns,
                   const Sheet& sheet) {
    painter.save();
    if (rows.label) paint_row_header(painter, scene, rows);
    if (columns.label) paint_column_header(painter, scene, columns, sheet);
    painter.restore();
}

}  // namespace loupe::ui
