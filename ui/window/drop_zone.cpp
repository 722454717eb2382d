#include "ui/window/drop_zone.h"

#include <QDropEvent>
#include <QMimeData>
#include <QPainter>

#include "core/remote/url.h"
#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

QStringList paths_in(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
        // The key of an object is spelled plainly, and a web address escaped.
        const QString text = url.scheme().startsWith("http") ? url.toString(QUrl::FullyEncoded)
                                                             : QUrl::fromPercentEncoding(url.toEncoded());
        if (remote::is_url(text.toStdString())) paths << text;
    }
    const QString text = event.mimeData()->text().trimmed();
    if (paths.isEmpty() && !text.contains('\n') && remote::is_url(text.toStdString())) paths << text;
    return paths;
}

}  // namespace

DropZone::DropZone(QWidget* window) : QWidget(window) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    window->setAcceptDrops(true);
    window->installEventFilter(this);
}

bool DropZone::eventFilter(QObject* /*watched*/, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::DragLeave || type == QEvent::Drop) hide();
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) return false;
    auto& drop = *static_cast<QDropEvent*>(event);
    const QStringList paths = paths_in(drop);
    if (paths.isEmpty()) return false;
    // Accepting a move would let the file manager delete the file.
    drop.setDropAction(Qt::CopyAction);
    drop.setAccepted(drop.dropAction() != Qt::MoveAction);
    if (type == QEvent::Drop) {
        emit dropped(paths);
    } else {
        setGeometry(parentWidget()->rect());
        show();
        raise();
    }
    return true;
}

void DropZone::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QColor wash = theme().accent;
    wash.setAlpha(28);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().accent, 2));
    painter.setBrush(wash);
    painter.drawRoundedRect(rect().adjusted(4, 4, -4, -4), 8, 8);
}

}  // namespace loupe::ui
