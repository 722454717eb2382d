#include "ui/panels/expression_bar.h"

#include <QKeyEvent>

#include <limits>

#include "core/tensor/literal.h"
#include "ui/common/spoken.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

namespace {

/// Whether it has an equals sign outside all quotes and brackets.
bool is_statement(const QString& text) {
    try {
        return split_items(text.toStdString() + " ?", '=').size() > 1;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

ExpressionBar::ExpressionBar(TabModel& model)
    : model_(model),
      shape_(make_label({}, "muted")),
      error_(make_label({}, "error")),
      modes_(new Segments({{"Values", "Numbers, at the cursor (Ctrl+1)"},
                           {"Heat map", "The whole view as colours (Ctrl+2). Ctrl and the wheel zoom."},
                           {"Image", "Grey, or in colour from an axis of 3 or 4 (Ctrl+3)"},
                           {"Lines", "Rows or columns as curves (Ctrl+4)"},
                           {"Tiles", "Every slice side by side (Ctrl+5)"}},
                          true)) {
    set_look(box_, "address");
    box_->setObjectName("expression");
    box_->setAccessibleName("View expression");
    box_->setFont(number_font(13));
    box_->setPlaceholderText("x.reshape(12, -1)[3].T");
    box_->setAcceptDrops(false);
    box_->setMaxLength(std::numeric_limits<int>::max());
    box_->installEventFilter(this);
    shape_->setFont(number_font(11));
    auto* inside = make_layout<QHBoxLayout>(box_, {0, 0, 10, 0}, 0);
    inside->setSizeConstraint(QLayout::SetNoConstraint);
    inside->addStretch();
    inside->addWidget(shape_);
    error_->setObjectName("expression_error");
    error_->setWordWrap(true);
    error_->setIndent(11);

    auto* row = make_layout<QHBoxLayout>(nullptr, {}, 10);
    row->addWidget(box_, 1);
    row->addWidget(modes_);
    auto* layout = make_layout<QVBoxLayout>(this, {}, 6);
    layout->addLayout(row);
    layout->addWidget(error_);

    connect(modes_, &Segments::chosen, this, [this](int index) { emit mode_chosen(static_cast<Mode>(index)); });
    connect(box_, &QLineEdit::returnPressed, this, &ExpressionBar::apply);
    connect(box_, &QLineEdit::textEdited, this, [this] { set_invalid(box_, false); });
    connect(&model, &TabModel::plane_changed, this, [this] {
        // A playing axis must not overwrite what the user is typing.
        if (!box_->hasFocus()) show_plane();
    });
    show_plane();
}

void ExpressionBar::focus() {
    box_->setFocus();
    box_->selectAll();
}

bool ExpressionBar::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason) show_plane();
    }
    if (event->type() == QEvent::Resize) fit_shape();
    if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape) return false;
    show_plane();
    emit finished();
    return true;
}

void ExpressionBar::apply() {
    try {
        const std::string text = box_->text().toStdString();
        is_statement(box_->text()) ? model_.apply(text) : model_.set_expression(text);
    } catch (const Error& error) {
        show_error(error.what());
        return point_at_mistake(box_, error);
    }
    show_plane();
    emit finished();
}

void ExpressionBar::show_plane() {
    box_->setText(text_of(model_.plane().expression().to_string()));
    shape_->setText(shape_text(model_.plane().map().shape()) + " " + dtype_text(model_.sheet()->dtype()));
    for (const Mode mode : {Mode::HeatMap, Mode::Image, Mode::Lines, Mode::Tiles})
        modes_->button(static_cast<int>(mode))->setEnabled(model_.is_drawable());
    box_->setCursorPosition(0);
    fit_shape();
    set_invalid(box_, false);
    show_error({});
}

/// The expression has the first claim on the box.
void ExpressionBar::fit_shape() {
    const int shape_px = shape_->sizeHint().width() + 8;
    const bool fits = box_->fontMetrics().horizontalAdvance(box_->text()) + shape_px + 28 <= box_->width();
    shape_->setVisible(fits);
    box_->setTextMargins(0, 0, fits ? shape_px : 0, 0);
}

void ExpressionBar::show_error(const QString& message) {
    error_->setText(message);
    error_->setHidden(message.isEmpty());
    if (!message.isEmpty()) speak_alert(error_, message);
}

}  // namespace loupe::ui
