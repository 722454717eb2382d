#include "ui/panels/banner.h"

#include "ui/common/spoken.h"
#include "ui/common/symbol_button.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

Banner::Banner(const QString& name) {
    setObjectName(name);
    set_look(this, "banner");
    hide();
}

void Banner::lay_out() {
    label_ = make_label();
    offers_ = new OfferRow;
    label_->setWordWrap(true);
    label_->setFont(interface_font(12));
    auto* close = new SymbolButton(Symbol::Close, "Dismiss");
    close->setFocusPolicy(Qt::TabFocus);
    auto* layout = make_layout<QHBoxLayout>(this, {11, 5, 6, 5}, 10);
    layout->addWidget(label_, 1);
    layout->addWidget(offers_);
    layout->addWidget(close);
    connect(close, &SymbolButton::clicked, this, &QWidget::hide);
}

void Banner::tell(const QString& text, const Offers& offers) {
    constexpr qsizetype most_characters = 400;
    const QString shown = text.size() > most_characters ? text.left(most_characters) + "…" : text;
    if (shown == (label_ != nullptr ? label_->text() : QString())) return;
    if (label_ == nullptr) lay_out();
    label_->setText(shown);
    offers_->set_offers(offers);
    setHidden(text.isEmpty());
    speak_alert(this, shown);
}

}  // namespace loupe::ui
