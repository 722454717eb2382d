#include "ui/common/spoken.h"

#include <QAccessibleWidget>
#include <QEvent>

#include <utility>

namespace loupe::ui {

class SpokenItem : public QAccessibleObject {
public:
    explicit SpokenItem(Spoken* spoken) : QAccessibleObject(spoken) {}

    QAccessibleInterface* parent() const override { return QAccessible::queryAccessibleInterface(widget()); }
    QAccessibleInterface* child(int /*index*/) const override { return nullptr; }
    int childCount() const override { return 0; }
    int indexOfChild(const QAccessibleInterface* /*child*/) const override { return -1; }
    QWindow* window() const override { return widget()->window()->windowHandle(); }
    QRect rect() const override { return spoken().place_.translated(widget()->mapToGlobal(QPoint())); }

    QAccessible::Role role() const override {
        return spoken().item_ == Spoken::Item::Cell ? QAccessible::Cell : QAccessible::ListItem;
    }

    QAccessible::State state() const override {
        QAccessible::State now;
        now.focusable = true;
        now.focused = widget()->hasFocus();
        now.invisible = !widget()->isVisible();
        return now;
    }

    QString text(QAccessible::Text kind) const override {
        if (!std::exchange(spoken().was_asked_, true))
            QMetaObject::invokeMethod(&spoken(), &Spoken::wanted, Qt::QueuedConnection);
        return kind == QAccessible::Name ? spoken().text_ : QString();
    }

private:
    Spoken& spoken() const { return *static_cast<Spoken*>(object()); }
    QWidget* widget() const { return static_cast<QWidget*>(object()->parent()); }
};

/// The item comes before the widget's other children.
class SpeakingWidget : public QAccessibleWidget {
public:
    SpeakingWidget(QWidget* owner, Spoken* spoken)
        : QAccessibleWidget(owner, spoken->item_ == Spoken::Item::Cell ? QAccessible::Pane : QAccessible::List),
          spoken_(spoken) {}

    int childCount() const override { return QAccessibleWidget::childCount() + 1; }
    QAccessibleInterface* child(int index) const override {
        return index == 0 ? QAccessible::queryAccessibleInterface(spoken_) : QAccessibleWidget::child(index - 1);
    }
    int indexOfChild(const QAccessibleInterface* wanted) const override {
        if (wanted != nullptr && wanted->object() == spoken_) return 0;
        const int index = QAccessibleWidget::indexOfChild(wanted);
        return index < 0 ? index : index + 1;
    }
    QAccessibleInterface* focusChild() const override {
        return widget()->hasFocus() ? child(0) : QAccessibleWidget::focusChild();
    }

private:
    QPointer<Spoken> spoken_;
};

namespace {

QAccessibleInterface* make_interface(const QString& /*class_name*/, QObject* object) {
    if (auto* spoken = qobject_cast<Spoken*>(object)) return new SpokenItem(spoken);
    if (object == nullptr || !object->isWidgetType()) return nullptr;
    auto* spoken = object->findChild<Spoken*>({}, Qt::FindDirectChildrenOnly);
    return spoken != nullptr ? new SpeakingWidget(static_cast<QWidget*>(object), spoken) : nullptr;
}

void send_accessible_event(QObject* object, QAccessible::Event type) {
    QAccessibleEvent event(object, type);
    QAccessible::updateAccessibility(&event);
}

}  // namespace

Spoken::Spoken(QWidget* widget, Item item) : QObject(widget), item_(item) {
    QAccessible::installFactory(make_interface);
    // Naming the widget may have given it the usual interface already.
    QAccessible::deleteAccessibleInterface(QAccessible::uniqueId(QAccessible::queryAccessibleInterface(widget)));
    widget->installEventFilter(this);
}

bool Spoken::is_wanted() const {
    return was_asked_ || QAccessible::isActive();
}

void Spoken::say(const QString& text, const QRect& place) {
    place_ = place;
    if (std::exchange(text_, text) != text && is_wanted()) send_accessible_event(this, QAccessible::NameChanged);
}

bool Spoken::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::FocusIn || !is_wanted()) return false;
    // After Qt has told of the widget itself.
    QMetaObject::invokeMethod(
        this,
        [this, widget = static_cast<QWidget*>(watched)] {
            if (widget->hasFocus()) send_accessible_event(this, QAccessible::Focus);
        },
        Qt::QueuedConnection);
    return false;
}

void speak_alert(QWidget* widget, const QString& message) {
    widget->setAccessibleName(message);
    if (!message.isEmpty()) send_accessible_event(widget, QAccessible::Alert);
}

}  // namespace loupe::ui
