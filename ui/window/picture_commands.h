#pragma once

#include <QAbstractScrollArea>

#include "ui/models/tasks.h"
#include "ui/window/tab_area.h"

namespace loupe::ui {

/// Copies a canvas, a grid or a chart as a picture, or saves it as PNG; a chart also as SVG.
class PictureCommands : public QObject {
    Q_OBJECT

public:
    PictureCommands(TabArea& tabs, Tasks& tasks) : tabs_(tabs), tasks_(tasks) {}

    void copy(QAbstractScrollArea& picture);
    void ask_save(QAbstractScrollArea& picture);
    /// Adds the two to the picture's context menu.
    void equip(QWidget* picture);

signals:
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    TabArea& tabs_;
    Tasks& tasks_;
};

}  // namespace loupe::ui
