#include "ui/panels/contents_panel.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QScopedValueRollback>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/contents_delegate.h"

namespace loupe::ui {

using Kind = ContentsNode::Kind;

ContentsPanel::ContentsPanel(ContentsModel& model) : model_(model) {
    filter_->setObjectName("filter");
    filter_->setAccessibleName("Filter the tensors");
    filter_->setPlaceholderText("Filter by name, dtype or shape");
    filter_->setAcceptDrops(false);
    filter_->installEventFilter(this);

    set_look(tree_, "contents");
    tree_->setObjectName("contents");
    tree_->setAccessibleName("Contents");
    tree_->setItemDelegate(new ContentsDelegate(tree_));
    tree_->setHeaderHidden(true);
    tree_->setIndentation(0);
    tree_->setUniformRowHeights(true);
    tree_->setExpandsOnDoubleClick(false);
    tree_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    tree_->setContextMenuPolicy(Qt::CustomContextMenu);
    tree_->viewport()->setAttribute(Qt::WA_Hover);
    tree_->setModel(&model);
    setFocusProxy(tree_);
    tree_->installEventFilter(this);
    tree_->viewport()->installEventFilter(this);

    auto* layout = make_layout<QVBoxLayout>(this, {0, 0, 0, 0}, 0);
    layout->addLayout(make_layout<QHBoxLayout>(nullptr, {10, 10, 10, 10}, 0));
    layout->itemAt(0)->layout()->addWidget(filter_);
    layout->addWidget(tree_);

    connect(filter_, &QLineEdit::textChanged, &model, &ContentsModel::set_filter);
    connect(tree_, &QTreeView::customContextMenuRequested, this, &ContentsPanel::show_menu);
    connect(tree_, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) { pick(index, true); });
    connect(tree_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        if (model_.hasChildren(index)) tree_->setExpanded(index, !tree_->isExpanded(index));
    });
    connect(tree_, &QTreeView::pressed, this, [this](const QModelIndex& index) { pick(index, false); });
    connect(tree_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
        if (!moving_selection_ && tree_->hasFocus()) pick(index, false);
    });
    connect(tree_, &QTreeView::expanded, this, [this](const QModelIndex& index) { model_.set_expanded(index, true); });
    connect(tree_, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { model_.set_expanded(index, false); });
    connect(&model, &ContentsModel::rowsInserted, this, [this](const QModelIndex& parent, int row) {
        parent.isValid() ? restore_expansion(parent) : tree_->expand(model_.index(row, 0));
    });
    connect(&model, &ContentsModel::replacing_lines, this, [this] {
        // Otherwise the tree would move on to a neighbour, and that would count as a pick.
        const QScopedValueRollback moving(moving_selection_, true);
        tree_->setCurrentIndex({});
        is_revealed_ = false;
    });
    connect(&model, &ContentsModel::flags_changed, tree_->viewport(), qOverload<>(&QWidget::update));
    connect(&model, &ContentsModel::listed, this, &ContentsPanel::continue_revealing);
    connect(&model, &ContentsModel::modelReset, this, [this] {
        tell_of_no_match();
        restore_expansion({});
        is_revealed_ = false;
        continue_revealing();
    });
}

void ContentsPanel::reveal(const std::shared_ptr<Document>& document, const std::string& name) {
    wanted_document_ = document;
    wanted_name_ = name;
    is_revealed_ = false;
    continue_revealing();
}

void ContentsPanel::continue_revealing() {
    const auto document = wanted_document_.lock();
    const QModelIndex index = document && !is_revealed_ ? model_.nearest(*document, wanted_name_) : QModelIndex();
    if (!index.isValid()) return;
    if (ContentsModel::node_at(index).kind != Kind::Tensor) return model_.fetchMore(index);
    const QScopedValueRollback moving(moving_selection_, true);
    is_revealed_ = true;
    tree_->setCurrentIndex(index);
    tree_->scrollTo(index);
}

void ContentsPanel::focus_filter() {
    filter_->setFocus();
    filter_->selectAll();
}

std::shared_ptr<Document> ContentsPanel::current_document() const {
    const QModelIndex index = tree_->currentIndex().isValid() ? tree_->currentIndex() : model_.index(0, 0);
    return index.isValid() ? model_.document_at(index) : nullptr;
}

bool ContentsPanel::eventFilter(QObject* watched, QEvent* event) {
    if (watched == tree_->viewport() && event->isSinglePointEvent()) {
        const auto& mouse = *static_cast<QSinglePointEvent*>(event);
        const bool presses = event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
        if (presses) took_press_ = mouse.button() == Qt::LeftButton && take_press(mouse.position().toPoint());
        if (event->type() == QEvent::MouseButtonRelease) return std::exchange(took_press_, false);
        return took_press_;
    }
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    const bool enter = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (key == Qt::Key_Escape) {
        filter_->clear();
    } else if (watched == filter_ && (enter || key == Qt::Key_Down)) {
        QModelIndex first = model_.index(0, 0);
        while (first.isValid() && ContentsModel::node_at(first).kind != Kind::Tensor) first = tree_->indexBelow(first);
        if (!first.isValid()) return true;
        tree_->setCurrentIndex(first);
        tree_->setFocus();
        pick(first, enter);
    } else if (watched == tree_ && enter) {
        pick(tree_->currentIndex(), true);
    } else if (const QModelIndex line = tree_->currentIndex();
               watched == tree_ && line.isValid() && (key == Qt::Key_F2 || key == Qt::Key_Delete)) {
        const ContentsNode& node = ContentsModel::node_at(line);
        if (node.kind != Kind::Tensor && node.kind != Kind::Group) return true;
        key == Qt::Key_F2 ? emit rename_requested(model_.document_at(line), node.entry.name)
                          : emit delete_requested(model_.document_at(line), node.entry.name);
    } else {
        return false;
    }
    return true;
}

void ContentsPanel::pick(const QModelIndex& index, bool keep) {
    if (!index.isValid()) return;
    const ContentsNode& node = ContentsModel::node_at(index);
    if (node.kind == Kind::File && keep) emit overview_requested(model_.document_at(index));
    if (node.kind != Kind::Tensor) return;
    is_revealed_ = true;
    emit picked({model_.document_at(index), node.entry.name, keep});
}

bool ContentsPanel::take_press(QPoint point) {
    const QModelIndex index = tree_->indexAt(point);
    if (!index.isValid()) return false;
    const auto parts = ContentsDelegate::parts_of(index, tree_->visualRect(index), tree_->isExpanded(index));
    const Overview::Item* flagged = parts.badge.contains(point) ? model_.flagged_at(index) : nullptr;
    if (flagged != nullptr && flagged->summary && flagged->summary->first_non_finite()) {
        emit picked({model_.document_at(index), flagged->entry.name, true, flagged->summary->first_non_finite()});
        return true;
    }
    if (ContentsModel::node_at(index).kind != Kind::File || point.x() < parts.line.left()) return false;
    tree_->setCurrentIndex(index);
    pick(index, true);
    return true;
}

void ContentsPanel::restore_expansion(const QModelIndex& parent) {
    for (int row = 0; row < model_.rowCount(parent); ++row) {
        const QModelIndex index = model_.index(row, 0, parent);
        if (!model_.is_expanded(index) && !model_.is_filtered()) continue;
        tree_->expand(index);
        model_.fetchMore(index);
        if (!model_.is_filtered()) restore_expansion(index);
    }
}

void ContentsPanel::tell_of_no_match() {
    if (no_match_ == nullptr && model_.has_no_match()) {
        no_match_ = make_label("No tensor has all those words. Try fewer, or press Esc to see all.", "muted");
        no_match_->setObjectName("no_match");
        no_match_->setWordWrap(true);
        no_match_->setContentsMargins(12, 0, 10, 10);
        static_cast<QVBoxLayout*>(layout())->insertWidget(1, no_match_);
    }
    if (no_match_ != nullptr) no_match_->setVisible(model_.has_no_match());
}

void ContentsPanel::show_menu(QPoint point) {
    const QModelIndex index = tree_->indexAt(point);
    if (!index.isValid()) return;
    const auto document = model_.document_at(index);
    const ContentsNode& node = ContentsModel::node_at(index);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (node.kind == Kind::Tensor)
        menu->addAction("Keep Open in a Tab", this, [this, document, name = node.entry.name] {
            emit picked({document, name, true});
        });
    menu->addAction("Overview of the File", this, [this, document] { emit overview_requested(document); });
    if (!node.entry.name.empty())
        menu->addAction("Copy Name", this,
                        [name = text_of(node.entry.name)] { QGuiApplication::clipboard()->setText(name); });
    menu->addAction("Copy File Path", this,
                    [document] { QGuiApplication::clipboard()->setText(path_text(document->path())); });
    menu->addSeparator();
    emit filling_menu(menu, document, node);
    menu->addSeparator();
    menu->addAction("Close File", this, [this, document] { emit close_requested(document); });
    menu->popup(tree_->viewport()->mapToGlobal(point));
}

}  // namespace loupe::ui
