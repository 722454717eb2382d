#include "ui/compare/tolerance_bar.h"

#include <QKeyEvent>
#include <QLocale>

#include <cmath>

#include "core/tensor/scalar.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

std::optional<double> parse_tolerance(QString text) {
    // A minus sign, as it is copied from a paper.
    text = text.trimmed().replace(u'−', '-');
    try {
        const double value = text.isEmpty() ? 0 : Scalar::parse(text.toStdString(), DType::Float64).to<double>();
        return std::isfinite(value) && value >= 0 ? std::optional(std::abs(value)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

ToleranceBar::ToleranceBar(Comparison& comparison) : comparison_(comparison) {
    setToolTip("Two numbers match if |a − b| ≤ atol + rtol · |b|");
    auto* layout = make_layout<QHBoxLayout>(this, {}, 6);
    for (QLineEdit* box : boxes_) {
        const bool is_absolute = box == boxes_[0];
        QLabel* label = make_label(is_absolute ? "atol" : "rtol", "muted");
        label->setFont(interface_font(12));
        set_look(box, "compact");
        box->setObjectName(label->text());
        box->setAccessibleName(is_absolute ? "Absolute tolerance" : "Relative tolerance");
        box->setFont(number_font());
        box->setAlignment(Qt::AlignCenter);
        box->setFixedWidth(box->fontMetrics().horizontalAdvance("0.00001") + 14);
        box->setAcceptDrops(false);
        box->installEventFilter(this);
        layout->addWidget(label);
        layout->addWidget(box, 0, Qt::AlignVCenter);
        connect(box, &QLineEdit::textEdited, this, [box] { set_invalid(box, false); });
    }
    connect(&comparison, &Comparison::changed, this, [this] {
        if (!boxes_[0]->hasFocus() && !boxes_[1]->hasFocus()) show_tolerance();
    });
    show_tolerance();
}

void ToleranceBar::focus() {
    boxes_[0]->setFocus();
    boxes_[0]->selectAll();
}

bool ToleranceBar::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusOut && static_cast<QLineEdit*>(watched)->isModified()) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason == Qt::ActiveWindowFocusReason || reason == Qt::PopupFocusReason) return false;
        apply();
        show_tolerance();
    }
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key != Qt::Key_Escape && key != Qt::Key_Return && key != Qt::Key_Enter) return false;
    if (key != Qt::Key_Escape && !apply()) return true;
    show_tolerance();
    emit finished();
    return true;
}

bool ToleranceBar::apply() {
    const std::optional<double> absolute = parse_tolerance(boxes_[0]->text());
    const std::optional<double> relative = parse_tolerance(boxes_[1]->text());
    if (absolute && relative) {
        comparison_.set_tolerance({*absolute, *relative});
        return true;
    }
    QLineEdit* box = boxes_[absolute ? 1 : 0];
    set_invalid(box, true);
    emit failed(box->objectName() + " is a finite number of 0 or more, such as 0.01 or 1e-5; “" + box->text() +
                "” is not");
    return false;
}

void ToleranceBar::show_tolerance() {
    const compare::Tolerance tolerance = comparison_.plan().tolerance;
    for (QLineEdit* box : boxes_) {
        const double value = box == boxes_[0] ? tolerance.absolute : tolerance.relative;
        box->setText(QString::number(value, 'g', QLocale::FloatingPointShortest));
        box->setCursorPosition(0);
        set_invalid(box, false);
    }
}

}  // namespace loupe::ui
