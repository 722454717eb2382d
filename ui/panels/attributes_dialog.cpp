#include "ui/panels/attributes_dialog.h"

#include <QHeaderView>
#include <QPointer>

#include "core/analysis/table_text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/panels/form_dialog.h"

namespace loupe::ui {
namespace {

/// The whole value, as a user would type it.
std::string typed_form(const ConstTensorView& values) {
    constexpr std::int64_t most_typed_values = 10'000;
    if (values.size() > most_typed_values)
        throw_invalid("it has too many values to be edited by hand; `tensorloupe edit --attr` can set it");
    if (values.rank() == 0) return cell_text(values.at({}));
    std::string text = "[";
    for (std::int64_t i = 0; i < values.shape()[0]; ++i) {
        const ConstTensorView item = values.select(0, i);
        text += (i > 0 ? ", " : "") + (item.rank() == 0 ? item.at({}).to_string() : typed_form(item));
    }
    return text + "]";
}

}  // namespace

AttributesDialog::AttributesDialog(QWidget* parent, Background& background, Editing& editing,
                                   std::shared_ptr<Document> document, std::string owner)
    : QDialog(parent),
      background_(background),
      editing_(editing),
      document_(std::move(document)),
      owner_(std::move(owner)),
      note_(make_label({}, "muted")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Attributes of " + (owner_.empty() ? path_text(document_->path().filename()) : text_of(owner_)));
    resize(720, 460);
    set_look(list_, "choices");
    list_->setAccessibleName("Attributes");
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setFont(number_font());
    note_->setWordWrap(true);

    auto* close = new QPushButton("Close");
    auto* buttons = make_layout<QHBoxLayout>(nullptr, {}, 10);
    for (QPushButton* button : {add_, edit_, remove_, close}) {
        if (button == close) buttons->addStretch();
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    auto* layout = make_layout<QVBoxLayout>(this, {14, 12, 14, 14}, 10);
    layout->addWidget(list_, 1);
    layout->addWidget(note_);
    layout->addLayout(buttons);

    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    connect(add_, &QPushButton::clicked, this, [this] { ask({}, {}); });
    connect(edit_, &QPushButton::clicked, this, &AttributesDialog::edit_chosen);
    connect(list_, &QTreeWidget::itemActivated, this, &AttributesDialog::edit_chosen);
    connect(list_, &QTreeWidget::currentItemChanged, this, &AttributesDialog::enable_buttons);
    connect(remove_, &QPushButton::clicked, this, [this] {
        editing_.take(document_, {Step::Kind::RemoveAttribute, owner_, chosen()->name},
                      [self = QPointer(this)](const Error* error) {
                          if (self && error != nullptr) self->show_problem(error->what());
                      });
    });
    connect(&editing, &Editing::stepped, this, &AttributesDialog::load);
    enable_buttons();
    load();
}

void AttributesDialog::load() {
    listing_ = background_.run(
        Priority::Request,
        [container = document_->container(), owner = owner_](Progress&) { return container->attributes(owner); },
        [this](std::vector<Attribute> attributes) { show_attributes(std::move(attributes)); },
        [this](const Error& error) { show_problem(error.what()); });
}

void AttributesDialog::show_attributes(std::vector<Attribute> attributes) {
    constexpr std::size_t most_listed_attributes = 5000;
    const int row = list_->currentIndex().row();
    list_->clear();
    const std::size_t count = attributes.size();
    attributes.resize(std::min(count, most_listed_attributes));
    background_.release(std::make_shared<std::vector<Attribute>>(std::exchange(attributes_, std::move(attributes))));
    for (const Attribute& attribute : attributes_) {
        auto* item = new QTreeWidgetItem(list_, {text_of(attribute.name), text_of(attribute.value).simplified()});
        item->setForeground(0, theme().muted);
        item->setToolTip(1, plain_tooltip(text_of(attribute.value)));
    }
    list_->resizeColumnToContents(0);
    list_->setColumnWidth(0, std::min(list_->columnWidth(0) + 16, width() / 2));
    list_->setCurrentItem(list_->topLevelItem(std::max(std::min(row, list_->topLevelItemCount() - 1), 0)));
    const std::string obstacle = document_->obstacle(Step::Kind::SetAttribute, owner_);
    QString summary = counted(static_cast<std::int64_t>(count), "attribute");
    if (count > attributes_.size()) summary += "; the first " + count_text(std::ssize(attributes_)) + " are listed";
    if (count == 0 && obstacle.empty()) summary = "No attributes yet. Add makes one.";
    note_->setText(obstacle.empty() ? summary : summary + ". Read-only: " + text_of(obstacle));
    set_invalid(note_, false);
    enable_buttons();
}

const Attribute* AttributesDialog::chosen() const {
    const int row = list_->currentIndex().row();
    return row >= 0 && row < std::ssize(attributes_) && attributes_[row].exact ? &attributes_[row] : nullptr;
}

void AttributesDialog::enable_buttons() {
    add_->setEnabled(document_->obstacle(Step::Kind::SetAttribute, owner_).empty());
    edit_->setEnabled(add_->isEnabled() && chosen() != nullptr);
    remove_->setEnabled(document_->obstacle(Step::Kind::RemoveAttribute, owner_).empty() && chosen() != nullptr);
}

void AttributesDialog::edit_chosen() {
    if (!edit_->isEnabled()) return;
    reading_ = background_.run(
        Priority::Request, [exact = chosen()->exact](Progress&) { return typed_form(exact().view()); },
        [this, key = text_of(chosen()->name)](const std::string& value) { ask(key, text_of(value)); },
        [this](const Error& error) { show_problem(error.what()); });
}

void AttributesDialog::ask(const QString& key, const QString& value) {
    std::vector<FormDialog::Field> fields{{"Value", value}};
    if (key.isEmpty()) fields.insert(fields.begin(), {"Name"});
    FormDialog::ask(this,
                    {key.isEmpty() ? "Add an Attribute" : "Edit " + key,
                     "Text, a number, or a list such as [1, 2]. Quotes make anything text.", fields,
                     [this, key, value](const std::vector<std::string>& answers, const FormDialog::Ended& ended) {
                         if (!key.isEmpty() && text_of(answers.back()) == value) return ended(nullptr);
                         const std::string name = key.isEmpty() ? answers.front() : key.toStdString();
                         editing_.take(document_, {Step::Kind::SetAttribute, owner_, name, answers.back()}, ended);
                     }});
}

void AttributesDialog::show_problem(const QString& message) {
    note_->setText(message);
    set_invalid(note_, true);
}

}  // namespace loupe::ui
