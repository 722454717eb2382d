#include "ui/panels/sample_card.h"

#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

#include "ui/charts/line_frame.h"
#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

constexpr QSize glimpse_px(SampleCard::width_px, 104);
constexpr int caption_px = 50;

QColor diverging_tint(double value) {
    const Theme& colors = theme();
    return mixed(colors.neutral, value < 0 ? colors.negative : colors.positive, std::min(std::abs(value), 1.0));
}

/// `color` takes fractions of the height and the width.
template <class Color>
void paint_pixels(QPainter& painter, const QRectF& area, QSize pixels, Color color) {
    QImage image(pixels, QImage::Format_RGB32);
    for (int y = 0; y < pixels.height(); ++y) {
        for (int x = 0; x < pixels.width(); ++x)
            image.setPixelColor(x, y, color((y + 0.5) / pixels.height(), (x + 0.5) / pixels.width()));
    }
    painter.drawImage(area, image);
}

void paint_values_glimpse(QPainter& painter, const BuiltInSample& sample) {
    constexpr int rows = 5;
    constexpr int columns = 4;
    const QSizeF cell(glimpse_px.width() / double{columns}, glimpse_px.height() / double{rows});
    painter.setFont(number_font(10));
    painter.setPen(theme().text);
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const double value = sample.value({row * 2.0, column * 2.0});
            const QRectF rect(QPointF(column * cell.width(), row * cell.height()), cell - QSizeF(1, 1));
            painter.fillRect(rect, diverging_tint(value * 0.8));
            painter.drawText(rect.adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignVCenter,
                             QString::number(value, 'f', 2));
        }
    }
}

void paint_lines_glimpse(QPainter& painter, const BuiltInSample& sample) {
    constexpr int points = 500;
    for (int line = 0; line < sample.shape[0]; ++line) {
        QPolygonF curve;
        for (int point = 0; point < points; ++point) {
            const double fraction = static_cast<double>(point) / points;
            const double value =
                sample.value({static_cast<double>(line), fraction * static_cast<double>(sample.shape[1])});
            curve << QPointF(fraction * glimpse_px.width(), glimpse_px.height() * (0.5 - value / 8));
        }
        painter.setPen(QPen(line_color(line), 1));
        painter.drawPolyline(curve);
    }
}

void paint_tiles_glimpse(QPainter& painter, const BuiltInSample& sample) {
    constexpr int side_px = 30;
    constexpr int gap_px = 3;
    const auto side = static_cast<int>(sample.shape[2]);
    for (int tile = 0; tile < 15; ++tile) {
        const QRectF area(QPoint(tile % 5, tile / 5) * (side_px + gap_px) + QPoint(-3, 4), QSize(side_px, side_px));
        paint_pixels(painter, area, {side, side}, [&](double y, double x) {
            const auto light = [&](double channel) {
                return qRound(127.5 + 127 * sample.value({tile * 3.0 + 9, channel, y * side - 0.5, x * side - 0.5}));
            };
            return QColor(light(0), light(1), light(2));
        });
    }
}

QImage glimpse_of(const BuiltInSample& sample, double pixel_ratio) {
    QImage image(glimpse_px * pixel_ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(pixel_ratio);
    image.fill(theme().well);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF area({}, glimpse_px);
    const auto along = [&sample](int axis, double fraction) {
        return fraction * static_cast<double>(sample.shape[axis]);
    };
    switch (sample.mode) {
        case Mode::Values: paint_values_glimpse(painter, sample); break;
        case Mode::Lines: paint_lines_glimpse(painter, sample); break;
        case Mode::Tiles: paint_tiles_glimpse(painter, sample); break;
        case Mode::HeatMap:
            paint_pixels(painter, area, image.size(), [&](double y, double x) {
                return diverging_tint(sample.value({1, along(1, y), along(2, x)}));
            });
            break;
        case Mode::Image:
            paint_pixels(painter, area, image.size(), [&](double y, double x) {
                const auto light = [&](double channel) {
                    return qRound(sample.value({along(0, y), along(1, x), channel}));
                };
                return QColor(light(0), light(1), light(2));
            });
            break;
    }
    return image;
}

}  // namespace

SampleCard::SampleCard(const BuiltInSample& sample) : sample_(sample) {
    setObjectName(sample.tensor_name);
    setAccessibleName(QString("%1 sample: %2").arg(sample.mode_title, sample.summary));
    setFixedSize(glimpse_px + QSize(0, caption_px));
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
}

void SampleCard::paintEvent(QPaintEvent* /*event*/) {
    const Theme& colors = theme();
    if (std::exchange(is_glimpse_dark_, colors.dark) != colors.dark ||
        glimpse_.size() != glimpse_px * devicePixelRatio())
        glimpse_ = glimpse_of(sample_, devicePixelRatio());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QPainterPath outline;
    outline.addRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
    painter.fillPath(outline, underMouse() ? colors.hover : colors.panel);
    painter.setClipPath(outline);
    painter.drawImage(0, 0, glimpse_);
    painter.setClipping(false);
    painter.strokePath(outline, QPen(underMouse() ? colors.accent : colors.line));

    const QRect line(12, glimpse_px.height() + 7, width() - 16, 18);
    painter.setFont(interface_font(13, QFont::DemiBold));
    painter.setPen(colors.text);
    painter.drawText(line, Qt::AlignVCenter, sample_.mode_title);
    painter.setFont(interface_font(12));
    painter.setPen(colors.muted);
    painter.drawText(line.translated(0, 18), Qt::AlignVCenter, sample_.summary);
}

}  // namespace loupe::ui
