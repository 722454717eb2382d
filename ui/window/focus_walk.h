#pragma once

#include <QPointer>
#include <QWidget>

#include <vector>

namespace loupe::ui {

/// Moves the keyboard's focus through a window in the order in which it is laid out. Qt's own order is that in which
/// widgets were made, and many are made when they are first needed. It rings what the keyboard has reached.
class FocusWalk : public QObject {
public:
    /// A part with a focus proxy is entered there by `to_next_part`.
    FocusWalk(QWidget* window, const std::vector<QWidget*>& parts);

    void put_first(QWidget* part) { parts_.emplace(parts_.begin(), part); }

    // These return false if nothing can take the focus.
    bool to_next_control(bool forward) const;
    bool to_next_part(bool forward) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget& window_;
    std::vector<QPointer<QWidget>> parts_;
    QPointer<QWidget> ring_;
    /// Whether the last input was a key. Qt also passes the focus on as Tab does when a widget hides.
    bool has_typed_ = false;
};

}  // namespace loupe::ui
