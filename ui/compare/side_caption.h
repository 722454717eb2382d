#pragma once

#include <QWidget>

namespace loupe::ui {

/// A line that says what a picture or a side is: a letter in a pill, a name, and a muted remark.
class SideCaption : public QWidget {
public:
    SideCaption();

    /// The pill of a side that is not in use is grey.
    void set(const QString& letter, const QString& name, const QString& remark = {}, bool is_in_use = true);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {80, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString letter_;
    QString name_;
    QString remark_;
    bool is_in_use_ = true;
};

}  // namespace loupe::ui
