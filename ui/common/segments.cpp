#include "ui/common/segments.h"

#include <QKeyEvent>

#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

/// Makes the buttons one stop for Tab. Arrows move among them, where Qt's would turn one on without choosing it.
class SegmentKeys : public QObject {
public:
    explicit SegmentKeys(QButtonGroup& group) : QObject(&group), group_(group) {
        connect(&group, &QButtonGroup::idToggled, this, &SegmentKeys::stop_at_current);
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() == QEvent::FocusOut) stop_at_current();
        if (event->type() != QEvent::KeyPress) return false;
        const int key = static_cast<QKeyEvent*>(event)->key();
        const int step = key == Qt::Key_Right || key == Qt::Key_Down ? 1
                         : key == Qt::Key_Left || key == Qt::Key_Up  ? -1
                                                                     : 0;
        if (step == 0) return false;
        for (int id = group_.id(static_cast<QAbstractButton*>(watched)) + step; group_.button(id) != nullptr;
             id += step) {
            if (!group_.button(id)->isVisible() || !group_.button(id)->isEnabled()) continue;
            group_.button(id)->setFocus(Qt::TabFocusReason);
            break;
        }
        return true;
    }

private:
    void stop_at_current() {
        for (QAbstractButton* button : group_.buttons())
            button->setFocusPolicy(button->isChecked() ? Qt::TabFocus : Qt::NoFocus);
    }

    QButtonGroup& group_;
};

}  // namespace

Segments::Segments(const std::vector<Item>& items, bool outlined) {
    if (outlined) set_look(this, "outlined");
    auto* keys = new SegmentKeys(group_);
    auto* layout = make_layout<QHBoxLayout>(this, outlined ? QMargins(3, 3, 3, 3) : QMargins(), 1);
    for (int index = 0; index < std::ssize(items); ++index) {
        QToolButton* button = make_button(items[index].text, outlined ? "segment" : "word", items[index].tooltip);
        button->setObjectName(items[index].text);
        // One letter tells a screen reader nothing.
        if (items[index].text.size() == 1) button->setAccessibleName(items[index].tooltip);
        button->setCheckable(true);
        button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        button->installEventFilter(keys);
        group_.addButton(button, index);
        layout->addWidget(button);
    }
    set_current(0);
    connect(&group_, &QButtonGroup::idClicked, this, &Segments::chosen);
}

}  // namespace loupe::ui
