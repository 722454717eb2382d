#pragma once

#include <QLabel>

#include "ui/panels/offer_row.h"

namespace loupe::ui {

/// A line on something that lasts, such as missing data, with what can be done about it. It hides while it is empty.
class Banner : public QWidget {
    Q_OBJECT

public:
    explicit Banner(const QString& name);

    /// A text that the user has dismissed stays away until another has come.
    void tell(const QString& text, const Offers& offers = {});
    QString text() const { return isHidden() ? QString() : label_->text(); }

private:
    void lay_out();

    // These are made when they are first needed.
    QLabel* label_ = nullptr;
    OfferRow* offers_ = nullptr;
};

}  // namespace loupe::ui
