#include "ui/panels/form_dialog.h"

#include <QCompleter>
#include <QFormLayout>
#include <QPointer>

#include <limits>

#include "ui/common/spoken.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

void FormDialog::ask(QWidget* parent, Form form) {
    (new FormDialog(parent, std::move(form)))->open();
}

FormDialog::FormDialog(QWidget* parent, Form form)
    : QDialog(parent), form_(std::move(form)), error_(make_label({}, "error")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(form_.title);
    auto* rows = make_layout<QFormLayout>(nullptr, {}, 10);
    for (const Field& field : form_.fields) {
        QLineEdit* box = boxes_.emplace_back(new QLineEdit);
        box->setObjectName(field.label);
        box->setAccessibleName(field.label);
        box->setFont(number_font(13));
        box->setMinimumWidth(380);
        box->setMaxLength(std::numeric_limits<int>::max());
        box->setText(field.text);
        if (!field.choices.isEmpty()) {
            box->setCompleter(new QCompleter(field.choices, box));
            box->completer()->setFilterMode(Qt::MatchContains);
        }
        rows->addRow(field.label, box);
    }
    QLabel* note = make_label(form_.note, "muted");
    error_->setObjectName("form_error");
    for (QLabel* label : {note, error_}) label->setWordWrap(true);
    error_->hide();

    auto* layout = make_layout<QVBoxLayout>(this, {18, 16, 18, 16}, 12);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(note);
    layout->addLayout(rows);
    layout->addWidget(error_);
    layout->addLayout(make_dialog_buttons(this, accept_));
    connect(accept_, &QPushButton::clicked, this, &FormDialog::submit);
    boxes_.front()->setFocus();
    boxes_.front()->selectAll();
}

void FormDialog::submit() {
    std::vector<std::string> answers;
    for (const QLineEdit* box : boxes_) answers.push_back(box->text().toStdString());
    accept_->setEnabled(false);
    try {
        form_.submit(answers, [self = QPointer(this)](const Error* error) {
            if (self) self->finish(error);
        });
    } catch (const Error& error) {
        finish(&error);
    }
}

void FormDialog::finish(const Error* error) {
    if (error == nullptr) return accept();
    error_->setText(QString(error->what()).left(600));
    error_->show();
    speak_alert(error_, error_->text());
    accept_->setEnabled(true);
    accept_->setDefault(true);
}

}  // namespace loupe::ui
