#pragma once

#include <QListView>
#include <QToolButton>

#include "core/document/document.h"

namespace loupe::ui {

/// A document's steps in words. A click goes to the state after one.
class HistoryPanel : public QWidget {
    Q_OBJECT

public:
    enum class Form { Command, NumPy };

    HistoryPanel();

    /// Call it again after each step and save. The document may be null.
    void show_history_of(const std::shared_ptr<Document>& document);

signals:
    void position_chosen(qint64 position);
    void copy_requested(loupe::ui::HistoryPanel::Form form);

private:
    class Steps;

    Steps* steps_;
    QListView* list_ = new QListView;
    std::vector<QToolButton*> copy_buttons_;
    bool is_following_ = false;
};

}  // namespace loupe::ui
