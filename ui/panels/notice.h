#pragma once

#include <QLabel>

#include "ui/panels/offer_row.h"

namespace loupe::ui {

/// Tells what went wrong, floating over the bottom of its parent until it is dismissed. It takes no focus.
class Notice : public QWidget {
    Q_OBJECT

public:
    explicit Notice(QWidget* parent);

    /// Above the messages that are showing. Only the newest has offers.
    void add(const QString& message, const Offers& offers = {});
    /// The same for what is no error.
    void add_note(const QString& message);
    void dismiss();
    QString text() const { return label_->text(); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void place();

    QLabel* label_;
    OfferRow* offers_ = new OfferRow;
    QStringList messages_;
};

}  // namespace loupe::ui
