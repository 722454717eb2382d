#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

#include <functional>

namespace loupe::ui {

/// Asks for one line of text, floating over its parent. It stays open on a mistake, and says what it is.
class Prompt : public QWidget {
    Q_OBJECT

public:
    struct Question {
        QString title;
        QString text;
        /// Throws an Error to refuse the answer.
        std::function<void(const std::string&)> accept;
        /// Answers to offer for the text typed so far. Optional.
        std::function<QStringList(const std::string&)> suggest;
        /// Whether `text` is to be continued, and not replaced.
        bool is_begun = false;
    };

    explicit Prompt(QWidget* parent);

    /// At the top of `room`, a part of the parent.
    void ask(Question question, const QRect& room);

signals:
    void finished();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void answer(const QString& text);
    void show_suggestions(const QString& typed);
    void place();
    void finish();

    Question question_;
    QRect room_;
    QLabel* title_;
    QLineEdit* box_ = new QLineEdit;
    QLabel* error_;
    QListWidget* suggestions_ = new QListWidget;
};

}  // namespace loupe::ui
