#include "ui/window/tab_area.h"

#include <QPointer>
#include <QStyleOptionTab>
#include <QStylePainter>

#include "ui/common/symbol_button.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/places.h"
#include "ui/window/guest_page.h"

namespace loupe::ui {
namespace {

bool is_kept(const QObject* page) {
    return page != nullptr && page->property("kept").toBool();
}

std::shared_ptr<Document> document_of(const QWidget* page) {
    if (const auto* guest = dynamic_cast<const GuestPage*>(page)) return guest->document();
    if (const auto* tensor = qobject_cast<const TensorPage*>(page)) return tensor->model().document();
    const auto* overview = qobject_cast<const OverviewPage*>(page);
    return overview != nullptr ? overview->document() : nullptr;
}

class TabBar : public QTabBar {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter painter(this);
        for (int tab = 0; tab < count(); ++tab) {
            QStyleOptionTab option;
            initStyleOption(&option, tab);
            QFont style = font();
            style.setItalic(!is_kept(tabData(tab).value<QObject*>()));
            painter.setFont(style);
            painter.drawControl(QStyle::CE_TabBarTab, option);
        }
    }

    QSize tabSizeHint(int tab) const override {
        return (QTabBar::tabSizeHint(tab) + QSize(4, 0)).boundedTo({320, 100});
    }
    QSize minimumTabSizeHint(int tab) const override { return tabSizeHint(tab).boundedTo({150, 100}); }
};

}  // namespace

TabArea::TabArea(Services& services, Editing& editing)
    : services_(services), editing_(editing), bar_(new TabBar), hint_(make_panel("well")) {
    bar_->setAccessibleName("Tabs");
    bar_->setExpanding(false);
    bar_->setDrawBase(false);
    bar_->setElideMode(Qt::ElideMiddle);
    bar_->setFocusPolicy(Qt::NoFocus);
    make_layout<QVBoxLayout>(hint_, {}, 0)->addWidget(make_label({}, "muted"), 0, Qt::AlignCenter);
    stack_->addWidget(hint_);
    auto* layout = make_layout<QVBoxLayout>(this, {}, 0);
    layout->addWidget(bar_);
    layout->addWidget(stack_, 1);

    connect(bar_, &QTabBar::currentChanged, this, &TabArea::show_current);
    connect(bar_, &QTabBar::tabBarDoubleClicked, this, [this](int tab) { keep(page_at(tab)); });
    connect(bar_, &QTabBar::tabBarClicked, this, [this](int tab) {
        if (tab < 0) return;
        bar_->setCurrentIndex(tab);
        stack_->currentWidget()->setFocus();
    });
}

TensorPage* TabArea::current() const {
    auto* page = qobject_cast<TensorPage*>(stack_->currentWidget());
    return page != nullptr ? &page->part_in_use() : nullptr;
}

std::shared_ptr<Document> TabArea::current_document() const {
    return document_of(stack_->currentWidget());
}

std::vector<TensorPage*> TabArea::pages() const {
    std::vector<TensorPage*> all;
    for (int tab = 0; tab < bar_->count(); ++tab) {
        if (auto* page = qobject_cast<TensorPage*>(page_at(tab))) all.push_back(page);
    }
    return all;
}

TensorPage* TabArea::show_tensor(const std::shared_ptr<Document>& document, const OpenTensor& tensor, bool keep_it,
                                 std::optional<Mode> first_mode) {
    TensorPage* page = nullptr;
    TensorPage* passing = nullptr;
    for (TensorPage* open : pages()) {
        if (open->model().document() != document) continue;
        if (open->model().tensor().name == tensor.name) page = open;
        if (!is_kept(open)) passing = open;
    }
    const bool is_new = page == nullptr;
    if (is_new) insert(passing != nullptr ? tab_of(passing) : bar_->count(), page = make_page(document, tensor));
    if (is_new && first_mode) page->show_mode(*first_mode);
    if (keep_it) keep(page);
    refresh();
    activate(page);
    if (is_new && passing != nullptr) close(passing);
    return page;
}

TensorPage* TabArea::make_page(const std::shared_ptr<Document>& document, const OpenTensor& tensor) {
    const TensorPage* before = current();
    const bool alike = before != nullptr && before->model().tensor().map.shape() == tensor.map.shape() &&
                       (before->model().tensor().map.dtype() == tensor.map.dtype() ||
                        std::ranges::none_of(before->model().plane().stack().steps, &ViewStep::changes_values));
    auto* page = new TensorPage(
        services_, std::make_unique<TabModel>(services_.background, editing_, document, tensor,
                                              alike ? before->model().plane().expression() : ViewExpression()));
    stack_->addWidget(page);
    emit page_added(page);
    const bool may_inherit = alike && (before->model().is_far() || !page->model().is_far());
    may_inherit ? page->look_as(*before) : page->show_mode(page->presentation().suited_mode());
    return page;
}

void TabArea::show_overview(Overview& overview) {
    const auto open = findChildren<OverviewPage*>();
    const auto found = std::ranges::find(open, overview.document(), &OverviewPage::document);
    OverviewPage* page = found != open.end() ? *found : nullptr;
    if (page == nullptr) {
        stack_->addWidget(page = new OverviewPage(overview));
        connect(page, &OverviewPage::picked, this, &TabArea::picked);
        insert(bar_->count(), page);
        keep(page);
        refresh();
    }
    activate(page);
    page->setFocus();
}

void TabArea::add_guest(QWidget* page, QWidget* replaced) {
    stack_->addWidget(page);
    if (auto* tensor = qobject_cast<TensorPage*>(page)) {
        for (TensorPage* part : page->findChildren<TensorPage*>()) emit page_added(part);
        emit page_added(tensor);
        connect(tensor, &TensorPage::part_changed, this, &TabArea::current_changed);
    }
    insert(replaced != nullptr ? tab_of(replaced) : bar_->count(), page);
    keep(page);
    refresh();
    activate(page);
    if (replaced != nullptr) close(replaced);
}

void TabArea::insert(int tab, QWidget* page) {
    const QSignalBlocker quiet(bar_);
    bar_->insertTab(tab, {});
    bar_->setTabData(tab, QVariant::fromValue<QObject*>(page));
    auto* button = new SymbolButton(Symbol::Close, "Close the tab");
    connect(
        button, &SymbolButton::clicked, this,
        [this, open = QPointer(page)] {
            if (open) request_close(open);
        },
        Qt::QueuedConnection);
    bar_->setTabButton(tab, QTabBar::RightSide, button);
}

void TabArea::request_close(QWidget* page) {
    if (auto* tensor = qobject_cast<TensorPage*>(page)) return emit close_requested(tensor);
    if (page != hint_) close(page);
}

bool TabArea::shows(const Document& document) const {
    for (int tab = 0; tab < bar_->count(); ++tab) {
        const auto* guest = dynamic_cast<const GuestPage*>(page_at(tab));
        if (document_of(page_at(tab)).get() == &document || (guest != nullptr && guest->reads(document))) return true;
    }
    return false;
}

void TabArea::activate(QWidget* page) {
    bar_->setCurrentIndex(tab_of(page));
    show_current();
}

void TabArea::activate_next(int step) {
    if (bar_->count() > 0) bar_->setCurrentIndex((bar_->currentIndex() + step + bar_->count()) % bar_->count());
}

void TabArea::close(QWidget* page) {
    bar_->removeTab(tab_of(page));
    delete page;
    emit tab_closed();
}

void TabArea::close_all_of(const Document& document) {
    for (int tab = bar_->count(); tab-- > 0;) {
        if (document_of(page_at(tab)).get() == &document) close(page_at(tab));
    }
}

void TabArea::set_hint(const QString& text) {
    hint_->findChild<QLabel*>()->setText(text);
}

void TabArea::refresh() {
    const bool has_many_overviews = stack_->findChildren<OverviewPage*>(Qt::FindDirectChildrenOnly).size() > 1;
    for (int tab = 0; tab < bar_->count(); ++tab) {
        const std::filesystem::path path = document_of(page_at(tab))->path();
        QString title = has_many_overviews ? "Overview of " + path_text(path.filename()) : "Overview";
        QString address = place_text(*document_of(page_at(tab)));
        if (const auto* guest = dynamic_cast<const GuestPage*>(page_at(tab))) {
            title = guest->title();
            address = guest->address();
        } else if (const auto* page = qobject_cast<TensorPage*>(page_at(tab))) {
            TabModel& model = page->model();
            model.refresh();
            title = model.title();
            if (!model.tensor().name.empty()) address += "::" + title;
            static_cast<SymbolButton*>(bar_->tabButton(tab, QTabBar::RightSide))
                ->set_symbol(model.tensor().draft->is_modified() ? Symbol::Dot : Symbol::Close);
        }
        if (bar_->tabText(tab) != without_mnemonics(title)) bar_->setTabText(tab, without_mnemonics(title));
        bar_->setTabToolTip(tab, plain_tooltip(address));
    }
}

QWidget* TabArea::page_at(int tab) const {
    return qobject_cast<QWidget*>(bar_->tabData(tab).value<QObject*>());
}

int TabArea::tab_of(const QWidget* page) const {
    int tab = 0;
    while (tab < bar_->count() && page_at(tab) != page) ++tab;
    return tab;
}

void TabArea::keep(QWidget* page) {
    if (page == nullptr || is_kept(page)) return;
    page->setProperty("kept", true);
    bar_->update();
}

void TabArea::show_current() {
    QWidget* page = page_at(bar_->currentIndex());
    if (page == stack_->currentWidget()) return;
    const bool had_focus = stack_->isAncestorOf(window()->focusWidget());
    stack_->setCurrentWidget(page != nullptr ? page : hint_);
    setFocusProxy(page);
    if (page != nullptr && had_focus) page->setFocus();
    emit current_changed();
}

}  // namespace loupe::ui
