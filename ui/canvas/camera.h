#pragma once

#include <QPointF>
#include <QRectF>

#include "core/tensor/region.h"
#include "ui/canvas/scroll_axis.h"
#include "ui/models/cell.h"

namespace loupe::ui {

/// The part of a sheet that is on screen, and its zoom. Pixels count from the top left of the cell area.
/// Zoomed in, cells are wide enough for their numbers; on the way out they turn square, until the whole sheet fits.
class Camera {
public:
    static constexpr double normal_row_px = 24;

    ScrollAxis rows;
    ScrollAxis columns;

    void set_sheet_size(std::int64_t row_count, std::int64_t column_count);
    void set_extent(QSizeF extent_px);
    /// The width that numbers need, at the normal height.
    void set_number_width(double width_px);

    /// An image keeps square pixels at every zoom, and never shows numbers.
    void set_is_image(bool is_image);

    /// Text, times and records have no picture to zoom out to.
    void set_is_table(bool is_table);

    bool shows_numbers() const;
    void show_numbers();
    /// The whole sheet as a heat map, also after it changes size.
    void fit();
    void zoom_by(double factor, QPointF anchor_px);

    Cell cell_at(QPointF pixel) const { return {rows.index_at(pixel.y()), columns.index_at(pixel.x())}; }
    /// Of the cells that the samples of `region` stand for, cut off a little outside the screen.
    QRectF rect_of(const Region& region) const;
    bool shows_whole(const Cell& cell) const { return rows.shows_whole(cell.row) && columns.shows_whole(cell.column); }

private:
    double fitting_px() const;
    QSizeF cell_size() const;
    void update_axes();

    QSizeF extent_px_{1, 1};
    double number_aspect_ = 3;
    double row_px_ = normal_row_px;
    bool fitted_ = false;
    bool is_image_ = false;
    bool is_table_ = false;
};

}  // namespace loupe::ui
