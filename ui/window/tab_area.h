#pragma once

#include <QStackedWidget>
#include <QTabBar>

#include "ui/panels/overview_page.h"
#include "ui/window/tensor_page.h"

namespace loupe::ui {

/// The tabs, of tensors and of overviews. Each file has at most one passing tab, in italics, which the next tensor
/// picked from that file takes over. An edit or a double click keeps it.
class TabArea : public QWidget {
    Q_OBJECT

public:
    TabArea(Services& services, Editing& editing);

    /// Null unless the current tab shows a tensor.
    TensorPage* current() const;
    QWidget* current_widget() const { return stack_->currentWidget(); }
    /// Null if there is no tab.
    std::shared_ptr<Document> current_document() const;
    std::vector<TensorPage*> pages() const;
    /// Whether any tab does.
    bool shows(const Document& document) const;

    /// Goes to the tensor's tab. A new one takes the view and the position of the current one if the shapes agree.
    TensorPage* show_tensor(const std::shared_ptr<Document>& document, const OpenTensor& tensor, bool keep_it,
                            std::optional<Mode> first_mode = {});
    void show_overview(Overview& overview);
    /// Goes to a new tab for a GuestPage. `replaced` may be null.
    void add_guest(QWidget* page, QWidget* replaced);
    void keep(QWidget* page);
    void activate(QWidget* page);
    void activate_next(int step);
    void close(QWidget* page);
    void close_all_of(const Document& document);
    /// As its Close button does.
    void request_close_of_current() { request_close(stack_->currentWidget()); }

    /// What shows while there is no tab.
    void set_hint(const QString& text);
    /// After an edit or a save.
    void refresh();

signals:
    void page_added(loupe::ui::TensorPage* page);
    void picked(const loupe::ui::Pick& pick);
    void current_changed();
    void tab_closed();
    void close_requested(loupe::ui::TensorPage* page);

private:
    QWidget* page_at(int tab) const;
    int tab_of(const QWidget* page) const;
    void insert(int tab, QWidget* page);
    void request_close(QWidget* page);
    TensorPage* make_page(const std::shared_ptr<Document>& document, const OpenTensor& tensor);
    void show_current();

    Services& services_;
    Editing& editing_;
    QTabBar* bar_;
    QStackedWidget* stack_ = new QStackedWidget;
    QWidget* hint_;
};

}  // namespace loupe::ui
