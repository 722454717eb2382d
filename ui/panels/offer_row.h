#pragma once

#include <QWidget>

#include "ui/common/offer.h"

namespace loupe::ui {

/// Offers as a row of links. It hides while it has none. Each link's object name is its text.
class OfferRow : public QWidget {
    Q_OBJECT

public:
    OfferRow();

    void set_offers(const Offers& offers);

signals:
    /// Just before the offer is taken.
    void taking();
};

}  // namespace loupe::ui
