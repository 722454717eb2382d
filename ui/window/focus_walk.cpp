#include "ui/window/focus_walk.h"

#include <QAbstractButton>
#include <QApplication>
#include <QFocusEvent>
#include <QLayout>
#include <QPainter>
#include <QScrollArea>

#include <algorithm>

#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

using Widgets = std::vector<QWidget*>;

/// Lies over its parent.
class FocusRing : public QWidget {
public:
    explicit FocusRing(QWidget* focused) : QWidget(focused) {
        setObjectName("focus_ring");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setGeometry(focused->rect());
        show();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(theme().accent, 2));
        painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 5, 5);
    }
};

bool needs_ring(const QWidget& widget) {
    // These have a mark of their own.
    for (const char* type : {"QLineEdit", "QMenuBar"}) {
        if (widget.inherits(type)) return false;
    }
    return !widget.isWindow() && widget.window()->windowType() != Qt::Popup;
}

void add_laid_out(const QLayout& layout, Widgets& widgets) {
    for (int i = 0; i < layout.count(); ++i) {
        QLayoutItem* item = layout.itemAt(i);
        if (item->widget() != nullptr) widgets.push_back(item->widget());
        if (item->layout() != nullptr) add_laid_out(*item->layout(), widgets);
    }
}

/// Adds the widget and all that shows in it, in reading order.
void add_shown(QWidget* widget, Widgets& all) {
    if (widget == nullptr || !widget->isVisible() || widget->isWindow() || widget->size().isEmpty()) return;
    all.push_back(widget);
    Widgets children;
    if (widget->layout() != nullptr) add_laid_out(*widget->layout(), children);
    const auto laid_out = std::ssize(children);
    for (QWidget* child : widget->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (std::ranges::count(children, child) == 0) children.push_back(child);
    }
    std::ranges::stable_sort(children.begin() + laid_out, children.end(), {},
                             [](const QWidget* child) { return std::pair(child->y(), child->x()); });
    for (QWidget* child : children) add_shown(child, all);
}

bool is_tab_stop(const QWidget* widget) {
    return widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
}

/// Turns the list so that it starts with what follows `present`, in that direction.
void start_after(Widgets& widgets, const QWidget* present, bool forward) {
    if (!forward) std::ranges::reverse(widgets);
    if (const auto found = std::ranges::find(widgets, present); found != widgets.end())
        std::rotate(widgets.begin(), found + 1, widgets.end());
}

void give_focus(QWidget* widget, bool forward) {
    widget->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    for (QWidget* above = widget->parentWidget(); above != nullptr; above = above->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(above)) area->ensureWidgetVisible(widget, 0, 0);
    }
}

/// Outside a dialog, Qt presses a button only for Space. This takes Enter where it arrives first, since one that a text
/// box passes on may have moved the focus to a button by then.
bool click_by_enter(QObject* receiver, const QKeyEvent& event, const QWidget& window) {
    auto* button = qobject_cast<QAbstractButton*>(receiver);
    if (button == nullptr || button->window() != &window) return false;
    if (event.key() != Qt::Key_Return && event.key() != Qt::Key_Enter) return false;
    button->click();
    return true;
}

}  // namespace

FocusWalk::FocusWalk(QWidget* window, const std::vector<QWidget*>& parts)
    : QObject(window), window_(*window), parts_(parts.begin(), parts.end()) {
    qApp->installEventFilter(this);
}

bool FocusWalk::to_next_control(bool forward) const {
    Widgets all;
    for (QWidget* part : parts_) add_shown(part, all);
    start_after(all, window_.focusWidget(), forward);
    const auto next = std::ranges::find_if(all, is_tab_stop);
    if (next != all.end()) give_focus(*next, forward);
    return next != all.end();
}

bool FocusWalk::to_next_part(bool forward) const {
    Widgets parts(parts_.begin(), parts_.end());
    std::erase(parts, nullptr);
    const auto present =
        std::ranges::find_if(parts, [this](const QWidget* part) { return part->isAncestorOf(window_.focusWidget()); });
    start_after(parts, present != parts.end() ? *present : nullptr, forward);
    for (QWidget* part : parts) {
        Widgets stops;
        add_shown(part, stops);
        std::erase_if(stops, [](const QWidget* widget) { return !is_tab_stop(widget); });
        if (stops.empty()) continue;
        QWidget* entrance = part;
        while (entrance->focusProxy() != nullptr) entrance = entrance->focusProxy();
        give_focus(std::ranges::count(stops, entrance) > 0 ? entrance : stops.front(), true);
        return true;
    }
    return false;
}

bool FocusWalk::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ShortcutOverride || type == QEvent::KeyPress) has_typed_ = true;
    if (type == QEvent::KeyPress && click_by_enter(watched, *static_cast<QKeyEvent*>(event), window_)) return true;
    if (type == QEvent::MouseButtonPress) has_typed_ = false;
    if (type == QEvent::Resize && ring_ && watched == ring_->parent()) ring_->resize(ring_->parentWidget()->size());
    if ((type != QEvent::FocusIn && type != QEvent::FocusOut) || !watched->isWidgetType()) return false;
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    // The focus comes back from a menu or another window.
    if (reason == Qt::PopupFocusReason || reason == Qt::ActiveWindowFocusReason) return false;
    if (ring_) {
        ring_->hide();
        std::exchange(ring_, nullptr)->deleteLater();
    }
    auto* widget = static_cast<QWidget*>(watched);
    const bool is_by_key = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    if (type == QEvent::FocusIn && is_by_key && has_typed_ && needs_ring(*widget)) ring_ = new FocusRing(widget);
    return false;
}

}  // namespace loupe::ui
