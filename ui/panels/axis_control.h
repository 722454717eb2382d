#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTimer>
#include <QToolButton>

#include <functional>

#include "ui/common/symbol_button.h"
#include "ui/models/tab_model.h"

namespace loupe::ui {

/// One axis of the stack: an index with a slider and play, or a range along the rows or the columns.
class AxisControl : public QWidget {
    Q_OBJECT

public:
    /// Playing takes its next step only once `is_shown` says that the last one is on screen.
    AxisControl(TabModel& model, int axis, std::function<bool()> is_shown);

    /// Call it whenever the plane changes and still has this axis.
    void show_axis();

signals:
    void finished();
    void failed(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    const PlaneAxis& axis() const { return model_.plane().axes()[axis_]; }
    /// Applies `change` to a copy of the plane, and returns whether it was accepted.
    bool change(const std::function<void(Plane&)>& change);
    void go_to(std::int64_t index);
    void apply_box();
    void show_labels();
    void show_box();
    void fill_role_menu(QMenu* menu);
    void set_playing(bool playing);

    TabModel& model_;
    const int axis_;
    QLabel* name_;
    QLabel* size_;
    QLabel* coordinate_;
    SymbolButton* play_ = new SymbolButton(Symbol::Play, "Play through this axis");
    QSlider* slider_ = new QSlider(Qt::Horizontal);
    QLineEdit* box_ = new QLineEdit;
    QToolButton* role_;
    QTimer timer_;
};

}  // namespace loupe::ui
