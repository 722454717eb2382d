#pragma once

#include <QAbstractScrollArea>
#include <QImage>
#include <QPointer>
#include <QVariantAnimation>

#include "ui/canvas/coloring.h"
#include "ui/canvas/legend.h"
#include "ui/canvas/scene.h"

namespace loupe::ui {

/// Shows a tab's sheet: tinted numbers when zoomed in, a heat map when zoomed out, or an image.
/// Painting does no I/O. Points are in the viewport's coordinates.
class Canvas : public QAbstractScrollArea {
    Q_OBJECT

public:
    Canvas(Services& services, TabModel& model, Presentation& presentation, Coloring& coloring);

    const Camera& camera() const { return camera_; }
    const Channels& channels() const { return channels_; }
    Shrinking shrinking() const;
    /// Whether the last frame had every visible value.
    bool is_painted() const { return is_painted_; }

    /// Takes another position and zoom.
    void look_through(const Camera& camera);
    void look_as(const Canvas& other) { look_through(other.camera_); }
    /// Cells are then as wide as the twin's, so that the two line up. It may be null.
    void set_twin(const Canvas* twin) { twin_ = twin; }
    /// With the cursor on screen.
    void show_numbers();
    void show_whole();
    /// For values of another kind: colours and digits do not linger from those before.
    void forget_ranges();
    /// Smoothly, keeping `anchor` in place; without one, the cursor or else the middle.
    void zoom_by(double factor, std::optional<QPointF> anchor = std::nullopt);
    void scroll_by(QPointF pixels);
    void reveal(const Cell& cell);
    void center_on(const Cell& cell);

    /// The headers lie above it and to its left.
    QRectF cell_area() const;
    Cell cell_at(QPointF point) const { return camera_.cell_at(point - cell_area().topLeft()); }
    QRectF rect_of(const Cell& cell) const;

signals:
    void moved();
    /// A frame with every visible value, after one or more without.
    void painted();
    void read_failed(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void scrollContentsBy(int /*dx*/, int /*dy*/) override {}

private:
    void take_sheet();
    void center_on_cursor();
    /// After a change to the camera or the colours.
    void refresh();
    /// After one to the sheet or the tiles.
    void follow_tiles();
    void adopt_colors();
    bool adopt_format();
    int cell_characters();
    bool is_complete() const { return feed_.is_complete() && !model_.labels().is_loading(); }
    void paint_cells(QPainter& painter, const Scene& scene);

    Settings& settings_;
    TabModel& model_;
    Presentation& presentation_;
    Coloring& coloring_;
    Header row_header_;
    Header column_header_;
    Channels channels_;
    /// The tab's sheet and the channel axis that `channels_` were made from.
    std::pair<std::uint64_t, std::optional<int>> channels_origin_;
    Camera camera_;
    TileFeed feed_;
    /// How the tiles that last set the colours were made. Means of other blocks have another range.
    std::optional<Shrinking> colored_by_;
    std::optional<ValueRange> number_range_;
    CellFormat format_;
    /// The longest text seen in cells of this dtype. It only grows, so that scrolling does not shake the columns.
    std::pair<DType, int> longest_text_;
    /// The width that its own cells need.
    int characters_ = 0;
    QPointer<const Canvas> twin_;
    QImage picture_;
    bool is_painted_ = false;
    std::string reported_error_;

    QVariantAnimation zoom_;
    QPointF zoom_anchor_;
    /// The logarithm of the part of the animation's factor that is applied already.
    double zoom_done_ = 0;
};

}  // namespace loupe::ui
