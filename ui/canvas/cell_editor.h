#pragma once

#include <QLineEdit>

#include "ui/canvas/canvas.h"

namespace loupe::ui {

/// The box over the cursor's cell. Enter and Tab commit and move on, Ctrl+Enter fills the selection, Esc cancels.
/// A value that is refused stays in the box.
class CellEditor : public QLineEdit {
    Q_OBJECT

public:
    CellEditor(Services& services, TabModel& model, Canvas& canvas);

    /// With what the user has typed so far.
    void start(const QString& typed);
    /// With the cell's exact value.
    void start_with_value();
    /// Returns false if the value is refused, and true if there was nothing to commit.
    bool commit(bool whole_selection = false);

signals:
    void failed(const QString& message);
    /// The tensor or the view is read-only.
    void refused(const QString& message);

protected:
    bool event(QEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    bool take_key(const QKeyEvent& event);
    void follow_cell();
    void finish();

    Services& services_;
    TabModel& model_;
    Canvas& canvas_;
    /// Set while editing.
    std::optional<CellSelection> target_;
    Job reading_;
};

}  // namespace loupe::ui
