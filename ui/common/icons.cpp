#include "ui/common/icons.h"

#include <QFile>
#include <QSvgRenderer>

namespace loupe::ui {

void paint_symbol(QPainter& painter, Symbol symbol, QPointF center, const QColor& color) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(center);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    switch (symbol) {
        case Symbol::Play: painter.drawPolygon(QPolygonF({{-4, -5}, {5, 0}, {-4, 5}})); break;
        case Symbol::Pause: painter.drawRects({QRectF(-4, -5, 3, 10), QRectF(1, -5, 3, 10)}); break;
        case Symbol::Dot: painter.drawEllipse(QPointF(), 4, 4); break;
        case Symbol::Collapsed: painter.drawPolygon(QPolygonF({{-2, -3.5}, {3, 0}, {-2, 3.5}})); break;
        case Symbol::Expanded: painter.drawPolygon(QPolygonF({{-3.5, -2}, {3.5, -2}, {0, 3}})); break;
        case Symbol::Close:
            painter.setPen(QPen(color, 1.3, Qt::SolidLine, Qt::RoundCap));
            painter.drawLines({QLineF(-3.5, -3.5, 3.5, 3.5), QLineF(-3.5, 3.5, 3.5, -3.5)});
            break;
    }
    painter.restore();
}

QPixmap logo_picture(int side_px, double pixel_ratio) {
    QPixmap picture(QSize(side_px, side_px) * pixel_ratio);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(QString(":/icons/tensorloupe.svg")).render(&painter);
    painter.end();
    picture.setDevicePixelRatio(pixel_ratio);
    return picture;
}

QIcon logo_icon() {
    // An icon made from a file's name would have Qt search its plugins, at every start.
    QIcon icon;
    for (const char* name : {":/icons/tensorloupe-32.png", ":/icons/tensorloupe-128.png"}) {
        QFile file(name);
        if (file.open(QFile::ReadOnly)) icon.addPixmap(QPixmap::fromImage(QImage::fromData(file.readAll(), "png")));
    }
    return icon;
}

}  // namespace loupe::ui
