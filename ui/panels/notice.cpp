#include "ui/panels/notice.h"

#include <QEvent>

#include "ui/common/spoken.h"
#include "ui/common/symbol_button.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

Notice::Notice(QWidget* parent) : QWidget(parent), label_(make_label()) {
    set_look(this, "floating");
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setFocusPolicy(Qt::NoFocus);
    auto* close = new SymbolButton(Symbol::Close, "Dismiss");
    close->setFocusPolicy(Qt::TabFocus);
    auto* layout = make_layout<QHBoxLayout>(this, {14, 10, 8, 10}, 10);
    auto* column = make_layout<QVBoxLayout>(nullptr, {}, 6);
    column->addWidget(label_);
    column->addWidget(offers_, 0, Qt::AlignRight);
    layout->addLayout(column, 1);
    layout->addWidget(close, 0, Qt::AlignTop);
    connect(close, &SymbolButton::clicked, this, &Notice::dismiss);
    connect(offers_, &OfferRow::taking, this, &Notice::dismiss);
    parent->installEventFilter(this);
    hide();
}

void Notice::add(const QString& message, const Offers& offers) {
    constexpr qsizetype most_shown = 5;
    constexpr qsizetype most_characters = 600;
    const QString shown = message.size() > most_characters
                              ? message.left(most_characters / 2) + "…" + message.right(most_characters / 2)
                              : message;
    messages_.removeAll(shown);
    messages_.prepend(shown);
    QStringList lines = messages_.mid(0, most_shown);
    if (messages_.size() > most_shown) lines << "…and " + counted(messages_.size() - most_shown, "more error");
    label_->setText(lines.join("\n"));
    offers_->set_offers(offers);
    set_invalid(this, true);
    show();
    place();
    raise();
    speak_alert(this, shown);
}

void Notice::add_note(const QString& message) {
    add(message);
    set_invalid(this, messages_.size() > 1);
}

void Notice::dismiss() {
    messages_.clear();
    label_->clear();
    hide();
}

bool Notice::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize && !isHidden()) place();
    return false;
}

void Notice::place() {
    const QRect room = parentWidget()->rect();
    layout()->invalidate();
    const int wanted = std::max(label_->fontMetrics().size(0, label_->text()).width(), offers_->sizeHint().width());
    const int wide = std::min({wanted + 64, 720, room.width() - 32});
    const int high = heightForWidth(wide);
    setGeometry((room.width() - wide) / 2, room.height() - high - 52, wide, high);
}

}  // namespace loupe::ui
