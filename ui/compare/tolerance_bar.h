#pragma once

#include <QLineEdit>

#include <array>

#include "ui/compare/comparison.h"

namespace loupe::ui {

/// The boxes for a comparison's absolute and relative tolerance. Enter or leaving a box applies it, and Esc gives it
/// up.
class ToleranceBar : public QWidget {
    Q_OBJECT

public:
    explicit ToleranceBar(Comparison& comparison);

    void focus();

signals:
    void finished();
    void failed(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// Returns whether both hold a tolerance.
    bool apply();
    void show_tolerance();

    Comparison& comparison_;
    std::array<QLineEdit*, 2> boxes_{new QLineEdit, new QLineEdit};
};

}  // namespace loupe::ui
