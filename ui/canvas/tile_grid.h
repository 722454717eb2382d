#pragma once

#include <QAbstractScrollArea>

#include "ui/canvas/coloring.h"
#include "ui/canvas/grid_geometry.h"
#include "ui/canvas/thumbnail_feed.h"

namespace loupe::ui {

/// The Tiles mode: a thumbnail of each slice along one or two axes, all on one colour scale.
/// A click picks a slice, and a double click or Enter opens it.
class TileGrid : public QAbstractScrollArea {
    Q_OBJECT

public:
    TileGrid(Services& services, TabModel& model, Presentation& presentation, Coloring& coloring);

    const GridGeometry& grid() const { return grid_; }
    bool is_painted() const { return is_painted_; }
    void zoom_by(double factor);
    /// Takes another grid's position and zoom.
    void look_as(const TileGrid& other);

signals:
    void moved();
    void painted();
    void opened();
    void read_failed(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }
    void showEvent(QShowEvent* /*event*/) override { refresh(); }
    void hideEvent(QHideEvent* /*event*/) override { feed_.clear(); }
    void scrollContentsBy(int /*dx*/, int /*dy*/) override {}
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void refresh();
    void adopt_colors();
    Dims current_indices() const;
    Cell current_place() const;
    void pick(const Cell& place);
    void paint_thumbnails(QPainter& painter);
    void paint_labels(QPainter& painter) const;

    TabModel& model_;
    Presentation& presentation_;
    Coloring& coloring_;
    ThumbnailFeed feed_;
    GridGeometry grid_;
    /// Empty if there is nothing to spread out.
    std::vector<int> axes_;
    Region region_;
    std::optional<double> chosen_side_px_;
    /// Whether the colours were last set by exact thumbnails; nothing if by another mode.
    std::optional<bool> colored_by_exact_;
    bool is_painted_ = false;
};

}  // namespace loupe::ui
