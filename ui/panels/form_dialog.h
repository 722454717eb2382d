#pragma once

#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include <functional>

#include "core/tensor/error.h"

namespace loupe::ui {

/// Asks for a few lines of text. It stays open until they are accepted, and says what is wrong with them.
class FormDialog : public QDialog {
    Q_OBJECT

public:
    /// Gets null for success.
    using Ended = std::function<void(const Error*)>;

    struct Field {
        /// Also the object name of its box.
        QString label;
        QString text;
        /// Offered while typing.
        QStringList choices;
    };
    struct Form {
        QString title;
        QString note;
        std::vector<Field> fields;
        /// It calls `ended`, at once or later, or throws an Error.
        std::function<void(const std::vector<std::string>& answers, const Ended& ended)> submit;
    };

    /// Returns at once. The dialog deletes itself.
    static void ask(QWidget* parent, Form form);

private:
    FormDialog(QWidget* parent, Form form);

    void submit();
    void finish(const Error* error);

    Form form_;
    std::vector<QLineEdit*> boxes_;
    QLabel* error_;
    QPushButton* accept_ = new QPushButton("OK");
};

}  // namespace loupe::ui
