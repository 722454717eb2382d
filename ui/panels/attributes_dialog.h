#pragma once

#include <QDialog>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

#include "ui/models/editing.h"

namespace loupe::ui {

/// Lists and edits the attributes of a tensor or group, or of the file for "". Each change is a step.
class AttributesDialog : public QDialog {
    Q_OBJECT

public:
    AttributesDialog(QWidget* parent, Background& background, Editing& editing, std::shared_ptr<Document> document,
                     std::string owner);

private:
    void load();
    void show_attributes(std::vector<Attribute> attributes);
    /// Null unless the selected one is stored in the file.
    const Attribute* chosen() const;
    void enable_buttons();
    void edit_chosen();
    void ask(const QString& key, const QString& value);
    void show_problem(const QString& message);

    Background& background_;
    Editing& editing_;
    std::shared_ptr<Document> document_;
    std::string owner_;
    std::vector<Attribute> attributes_;
    QTreeWidget* list_ = new QTreeWidget;
    QLabel* note_;
    QPushButton* add_ = new QPushButton("&Add…");
    QPushButton* edit_ = new QPushButton("&Edit…");
    QPushButton* remove_ = new QPushButton("&Remove");
    Job listing_;
    Job reading_;
};

}  // namespace loupe::ui
