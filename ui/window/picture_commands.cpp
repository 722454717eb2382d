#include "ui/window/picture_commands.h"

#include <QBuffer>
#include <QClipboard>
#include <QGraphicsView>
#include <QGuiApplication>
#include <QSvgGenerator>

#include "core/io/replacement.h"
#include "ui/common/text.h"
#include "ui/window/dialogs.h"

namespace loupe::ui {
namespace {

/// Without what floats over it.
QImage image_of(const QAbstractScrollArea& picture) {
    QWidget* viewport = picture.viewport();
    QImage image(viewport->size() * viewport->devicePixelRatio(), QImage::Format_RGB32);
    image.setDevicePixelRatio(viewport->devicePixelRatio());
    viewport->render(&image, {}, {}, QWidget::DrawWindowBackground);
    return image;
}

QByteArray svg_of(QGraphicsView& chart) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(chart.viewport()->size());
    generator.setViewBox(chart.viewport()->rect());
    generator.setResolution(chart.logicalDpiY());
    generator.setTitle(chart.accessibleName());
    QPainter painter(&generator);
    chart.render(&painter);
    painter.end();
    return buffer.data();
}

QByteArray png_of(const QImage& image) {
    QBuffer buffer;
    if (!image.save(&buffer, "PNG")) throw Error(ErrorKind::Internal, "the picture cannot be encoded as PNG");
    return buffer.data();
}

}  // namespace

void PictureCommands::copy(QAbstractScrollArea& picture) {
    QGuiApplication::clipboard()->setImage(image_of(picture));
    emit succeeded("Copied the picture");
}

void PictureCommands::ask_save(QAbstractScrollArea& picture) {
    if (tabs_.current() == nullptr) return;
    auto* chart = qobject_cast<QGraphicsView*>(&picture);
    const QImage image = image_of(picture);
    const QByteArray svg = chart != nullptr ? svg_of(*chart) : QByteArray();
    const QString target =
        ask_target(*tabs_.window(), "Save Picture", suggested_path(tabs_.current()->model(), "png"),
                   QStringList{"PNG image (*.png)", "SVG drawing (*.svg)"}.first(chart != nullptr ? 2 : 1));
    if (target.isEmpty()) return;
    const bool as_svg = target.endsWith(".svg", Qt::CaseInsensitive);
    if (as_svg ? svg.isEmpty() : !target.endsWith(".png", Qt::CaseInsensitive))
        return emit failed(target +
                           (svg.isEmpty() ? ": this picture is saved as .png" : ": a chart is saved as .png or .svg"));
    tasks_.start(
        "Saving the picture",
        [image, svg, as_svg, path = path_of(target)](Progress&) {
            const QByteArray bytes = as_svg ? svg : png_of(image);
            Replacement file(path);
            file.write(0, std::as_bytes(std::span(bytes.data(), static_cast<std::size_t>(bytes.size()))));
            file.commit();
        },
        [this, name = path_text(path_of(target).filename())](const Error* error) {
            error != nullptr ? emit failed(error->what()) : emit succeeded("Saved " + name);
        });
}

void PictureCommands::equip(QWidget* picture) {
    auto* area = static_cast<QAbstractScrollArea*>(picture);
    area->addAction("Copy Picture", this, [this, area] { copy(*area); });
    area->addAction("Save Picture…", this, [this, area] { ask_save(*area); });
    area->setContextMenuPolicy(Qt::ActionsContextMenu);
}

}  // namespace loupe::ui
