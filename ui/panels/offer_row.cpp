#include "ui/panels/offer_row.h"

#include <QTimer>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

OfferRow::OfferRow() {
    make_layout<QHBoxLayout>(this, {}, 8);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    hide();
}

void OfferRow::set_offers(const Offers& offers) {
    for (QToolButton* old : findChildren<QToolButton*>()) {
        old->setParent(nullptr);
        old->deleteLater();
    }
    for (const Offer& offer : offers) {
        QToolButton* link = make_button(without_mnemonics(offer.text), "link");
        link->setObjectName(offer.text);
        layout()->addWidget(link);
        link->show();
        connect(link, &QToolButton::clicked, this, [this, take = offer.take] {
            // Taking it may close the tab that holds this row.
            QTimer::singleShot(0, window(), take);
            emit taking();
        });
    }
    setHidden(offers.empty());
}

}  // namespace loupe::ui
