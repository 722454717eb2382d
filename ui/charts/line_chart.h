#pragma once

#include <QLineSeries>
#include <QPointer>

#include "ui/charts/chart_view.h"
#include "ui/charts/line_frame.h"

namespace loupe::ui {

/// Lines of any length, drawn as their minimum and maximum in each pixel, with gaps where nothing is finite.
/// The wheel zooms, a drag pans, a double click shows all, and the pointer reads out values.
class LineChart : public ChartView {
    Q_OBJECT

public:
    enum class Role { Picture, Profile };

    LineChart(Services& services, Role role);

    /// Each column of `matrix` is a line; null shows `note`. Lines of the same length keep the zoom.
    void set_lines(SourcePtr matrix, QStringList names, QString note = {});
    /// A band over these indices.
    void set_marked(const Range& indices);
    void zoom_by(double factor, double anchor_fraction = 0.5);
    /// The twin then follows this one's zoom, and this one's scale also holds the twin's values. It may be null.
    void set_twin(LineChart* twin);

    const LineFrame& frame() const { return frame_; }
    bool is_painted() const { return is_painted_; }

signals:
    void painted();
    void picked(qint64 index);

protected:
    /// Until the next `set_lines`, which keeps the zoom.
    void stop_loading() { feed_.set_lines(nullptr); }

    void drawBackground(QPainter* painter, const QRectF& rect) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    /// `shift` moves the window from `start` by that many indices, as far as the lines reach.
    void move_window(std::int64_t start, double shift, std::int64_t count);
    /// The same without drawing.
    void load_window(std::int64_t start, double shift, std::int64_t count);
    void lead_twin();
    void redraw();
    void draw_run(const QList<QPointF>& points, int line, std::size_t place);

    const Role role_;
    EnvelopeFeed feed_;
    std::int64_t length_ = 0;
    int digits_ = 7;
    QStringList names_;
    QString note_;
    LineFrame frame_;
    bool has_finite_ = false;
    /// The ends of the scale that its own values need.
    std::pair<double, double> own_scale_;
    QPointer<LineChart> twin_;
    Range marked_;
    /// One for each unbroken run of a line.
    std::vector<QLineSeries*> series_;
    std::optional<double> pointer_px_;
    struct Drag {
        double from_px;
        std::int64_t window_start;
        bool has_moved;
    };
    std::optional<Drag> drag_;
    bool is_painted_ = false;
};

}  // namespace loupe::ui
