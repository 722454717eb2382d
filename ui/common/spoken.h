#pragma once

#include <QRect>
#include <QWidget>

namespace loupe::ui {

/// The current item of a widget that paints itself, such as the canvas' cell, as a screen reader meets it: a child of
/// the widget that has the focus whenever the widget has.
class Spoken : public QObject {
    Q_OBJECT

public:
    enum class Item { Cell, Row };

    /// The widget owns it.
    Spoken(QWidget* widget, Item item);

    /// Whether anything listens. Until then, a text that takes work can wait.
    bool is_wanted() const;
    /// `place` is in the widget's coordinates.
    void say(const QString& text, const QRect& place);

signals:
    /// It was asked for its text for the first time.
    void wanted();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    friend class SpokenItem;
    friend class SpeakingWidget;

    const Item item_;
    QString text_;
    QRect place_;
    bool was_asked_ = false;
};

/// Has a screen reader tell at once of a message that `widget` shows, wherever the focus is.
void speak_alert(QWidget* widget, const QString& message);

}  // namespace loupe::ui
