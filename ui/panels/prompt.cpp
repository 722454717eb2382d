#include "ui/panels/prompt.h"

#include <QKeyEvent>

#include <limits>

#include "ui/common/spoken.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

Prompt::Prompt(QWidget* parent) : QWidget(parent), title_(make_label({}, "muted")), error_(make_label({}, "error")) {
    set_look(this, "floating");
    setAttribute(Qt::WA_NoMousePropagation);
    title_->setWordWrap(true);
    error_->setWordWrap(true);
    box_->setObjectName("prompt");
    box_->setFont(number_font(13));
    box_->setAcceptDrops(false);
    box_->setMaxLength(std::numeric_limits<int>::max());
    box_->installEventFilter(this);
    set_look(suggestions_, "choices");
    suggestions_->setAccessibleName("Suggestions");
    suggestions_->setFont(number_font());
    suggestions_->setFocusPolicy(Qt::NoFocus);
    suggestions_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    suggestions_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = make_layout<QVBoxLayout>(this, {12, 10, 12, 12}, 8);
    for (QWidget* part : std::initializer_list<QWidget*>{title_, box_, error_, suggestions_}) layout->addWidget(part);
    // A click on the prompt must not hand the focus to what lies under it.
    setFocusPolicy(Qt::ClickFocus);
    setFocusProxy(box_);
    hide();

    connect(box_, &QLineEdit::textEdited, this, [this](const QString& typed) {
        // Whoever types the first letter again means to start over.
        if (question_.is_begun && typed == question_.text + question_.text.left(1)) box_->setText(typed.left(1));
        show_suggestions(box_->text());
    });
    connect(box_, &QLineEdit::returnPressed, this, [this] {
        answer(suggestions_->currentItem() != nullptr ? suggestions_->currentItem()->text() : box_->text());
    });
    connect(suggestions_, &QListWidget::itemClicked, this,
            [this](const QListWidgetItem* item) { answer(item->text()); });
}

void Prompt::ask(Question question, const QRect& room) {
    room_ = room;
    question_ = std::move(question);
    title_->setText(question_.title);
    box_->setAccessibleName(question_.title);
    box_->setText(question_.text);
    show();
    show_suggestions({});
    raise();
    box_->setFocus();
    question_.is_begun ? box_->end(false) : box_->selectAll();
}

bool Prompt::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason) hide();
    }
    if (event->type() != QEvent::KeyPress) return false;
    switch (static_cast<QKeyEvent*>(event)->key()) {
        case Qt::Key_Escape: finish(); return true;
        case Qt::Key_Down:
            suggestions_->setCurrentRow(std::min(suggestions_->currentRow() + 1, suggestions_->count() - 1));
            return true;
        case Qt::Key_Up: suggestions_->setCurrentRow(std::max(suggestions_->currentRow() - 1, -1)); return true;
        default: return false;
    }
}

void Prompt::answer(const QString& text) {
    try {
        question_.accept(text.toStdString());
    } catch (const Error& error) {
        point_at_mistake(box_, error);
        error_->setText(error.what());
        error_->show();
        speak_alert(error_, error_->text());
        return place();
    }
    finish();
}

void Prompt::show_suggestions(const QString& typed) {
    set_invalid(box_, false);
    error_->hide();
    suggestions_->clear();
    if (question_.suggest) suggestions_->addItems(question_.suggest(typed.toStdString()));
    suggestions_->setVisible(suggestions_->count() > 0);
    suggestions_->setFixedHeight(suggestions_->count() * std::max(suggestions_->sizeHintForRow(0), 0));
    place();
}

void Prompt::place() {
    const int wide = std::min(question_.is_begun ? 560 : 380, room_.width() - 16);
    layout()->invalidate();
    setGeometry(room_.center().x() - wide / 2, room_.top(), wide, heightForWidth(wide));
}

void Prompt::finish() {
    emit finished();
    hide();
}

}  // namespace loupe::ui
