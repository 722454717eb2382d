#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTreeView>

#include "ui/models/contents_model.h"
#include "ui/models/workspace.h"

namespace loupe::ui {

/// The filter box and the tree of open files.
class ContentsPanel : public QWidget {
    Q_OBJECT

public:
    explicit ContentsPanel(ContentsModel& model);

    /// Selects a tensor's line, listing the groups on the way as needed.
    void reveal(const std::shared_ptr<Document>& document, const std::string& name);
    void focus_filter();
    void clear_filter() { filter_->clear(); }
    /// The file of the selected line, if there is one.
    std::shared_ptr<Document> current_document() const;

signals:
    /// A double click or Enter keeps the tensor, and a click on a flag also goes to the cell.
    void picked(const loupe::ui::Pick& pick);
    void overview_requested(const std::shared_ptr<loupe::Document>& document);
    /// For more items about a line.
    void filling_menu(QMenu* menu, const std::shared_ptr<loupe::Document>& document,
                      const loupe::ui::ContentsNode& line);
    void rename_requested(const std::shared_ptr<loupe::Document>& document, const std::string& name);
    void delete_requested(const std::shared_ptr<loupe::Document>& document, const std::string& name);
    void close_requested(const std::shared_ptr<loupe::Document>& document);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void pick(const QModelIndex& index, bool keep);
    /// Returns whether the press was on a flag or on a file's name.
    bool take_press(QPoint point);
    void continue_revealing();
    void restore_expansion(const QModelIndex& parent);
    void tell_of_no_match();
    void show_menu(QPoint point);

    ContentsModel& model_;
    QLineEdit* filter_ = new QLineEdit;
    QTreeView* tree_ = new QTreeView;
    /// Made when it is first needed.
    QLabel* no_match_ = nullptr;
    std::weak_ptr<Document> wanted_document_;
    std::string wanted_name_;
    bool is_revealed_ = true;
    bool moving_selection_ = false;
    bool took_press_ = false;
};

}  // namespace loupe::ui
