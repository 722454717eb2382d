#pragma once

#include <QPainter>

#include "ui/canvas/camera.h"
#include "ui/canvas/cell_format.h"
#include "ui/canvas/color_scale.h"
#include "ui/canvas/header.h"
#include "ui/canvas/tile_feed.h"

namespace loupe::ui {

/// All that one frame shows. The painters below draw with the origin at the top left of the cell area.
struct Scene {
    const Camera& camera;
    const ColorScale& scale;
    const CellFormat& format;
    const CellSelection& selection;
    double pixel_ratio;
};

/// Fills `picture`, which covers the cell area pixel for pixel, with the tiles' colours and marks.
void paint_colors(QImage& picture, const Scene& scene, TileFeed& feed);

/// The numbers of a tile, for a camera that shows numbers. A single column also gets a bar for each.
void paint_numbers(QPainter& painter, const Scene& scene, const ShownTile& shown);
/// At the normal height.
double cell_width_px(int characters);
/// Numbers line up on the right, and words on the left.
inline Qt::Alignment side_for(DType dtype) {
    return dtype.is_numeric() ? Qt::AlignRight : Qt::AlignLeft;
}

/// The width of the left header, and the height of the top one.
QSize header_size(const Header& rows, const Header& columns);
void paint_headers(QPainter& painter, const Scene& scene, const Header& rows, const Header& columns,
                   const Sheet& sheet);

void paint_selection(QPainter& painter, const Scene& scene, bool has_focus);
/// Rings the samples with NaN, an infinity or an outlier, which are too small to be seen by their colour.
void paint_oddities(QPainter& painter, const Scene& scene, TileFeed& feed);

}  // namespace loupe::ui
