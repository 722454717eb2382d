#include "ui/main/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QScreen>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/compare/compare_commands.h"
#include "ui/models/places.h"
#include "ui/window/focus_walk.h"

namespace loupe::ui {

void MainWindow::Appearance::apply() const {
    const auto choice = settings.get<ThemeChoice>();
    apply_theme(choice == ThemeChoice::System ? system.is_dark() : choice == ThemeChoice::Dark);
}

MainWindow::MainWindow(Services& services)
    : settings_(services.settings),
      workspace_(services),
      overviews_(services),
      contents_model_(services.background, overviews_),
      tasks_(services.background),
      editing_(services, tasks_),
      tabs_(new TabArea(services, editing_)),
      bottom_(new BottomPanel(services)),
      inspector_(new Inspector(services)),
      status_(new StatusBar(services, tasks_)),
      files_(*this, services, workspace_, tasks_),
      structure_(*this, services, editing_, tasks_),
      clipboard_(services.background, tasks_, editing_, recovery_),
      alerts_(new FileAlerts(services, workspace_, follower_, saves_, recovery_, tasks_,
                             [this] {
                                 return editing_.is_busy() ||
                                        (current_page() != nullptr && current_page()->editor().isVisible());
                             })),
      comparisons_(std::make_unique<CompareCommands>(services, workspace_, *inspector_, menu_parts_)) {
    lay_out();
    build_menus();
    connect_workspace();
    connect_commands();
    connect_editing();
    connect_panels();
    refresh();
}

MainWindow::~MainWindow() {
    // The widgets use the models, which as members would go first.
    tabs_->disconnect(this);
    comparisons_.reset();
    delete std::exchange(focus_walk_, nullptr);
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
    delete status_;
}

void MainWindow::open(const std::vector<OpenRequest>& requests) {
    workspace_.open(comparisons_->with_comparisons(requests));
    show_files_or_welcome();
}

bool MainWindow::is_settled() const {
    return !workspace_.is_opening() && (current_page() == nullptr || current_page()->is_painted());
}

bool MainWindow::can_take_files() const {
    return isVisible() && closing_ == Closing::No && QApplication::activeModalWidget() == nullptr;
}

void MainWindow::come_to_front() {
    setWindowState(windowState() & ~Qt::WindowMinimized);
    raise();
    activateWindow();
}

void MainWindow::lay_out() {
    QApplication::setWindowIcon(logo_icon());
    resize(QSize(1400, 900).boundedTo(screen()->availableSize() * 0.95));
    restoreGeometry(settings_.layout("window"));
    contents_->setMinimumWidth(150);
    tabs_->setMinimumWidth(580);
    inspector_->setMinimumWidth(220);
    for (QWidget* pane : std::initializer_list<QWidget*>{tabs_, bottom_}) middle_->addWidget(pane);
    for (QWidget* pane : std::initializer_list<QWidget*>{contents_, middle_, inspector_}) panes_->addWidget(pane);
    const int side = std::min(290, width() / 4);
    panes_->setSizes({side - 20, width() - 2 * side + 20, side});
    middle_->setSizes({height() * 3 / 4, height() / 5});
    panes_->restoreState(settings_.layout("panes"));
    middle_->restoreState(settings_.layout("middle"));
    // A state also holds these, and may have been damaged.
    panes_->setOrientation(Qt::Horizontal);
    middle_->setOrientation(Qt::Vertical);
    for (QSplitter* splitter : {panes_, middle_}) splitter->setHandleWidth(1);
    panes_->setCollapsible(1, false);
    panes_->setStretchFactor(1, 1);
    middle_->setChildrenCollapsible(false);
    middle_->setStretchFactor(0, 1);
    screens_->addWidget(panes_);
    setCentralWidget(new QWidget);
    auto* column = make_layout<QVBoxLayout>(centralWidget(), {}, 0);
    column->addWidget(alerts_);
    column->addWidget(comparisons_->offer());
    column->addWidget(screens_, 1);
    setStatusBar(status_);
    focus_walk_ =
        new FocusWalk(this, {alerts_, comparisons_->offer(), contents_, tabs_, bottom_, inspector_, notice_, status_});
    show_panels();
}

void MainWindow::save_layout() {
    settings_.set_layout("window", saveGeometry());
    settings_.set_layout("panes", panes_->saveState());
    settings_.set_layout("middle", middle_->saveState());
}

void MainWindow::build_menus() {
    menu_parts_.find = [this]() -> FindPanel& {
        settings_.set_shown("bottom_panel", true);
        return bottom_->show_find();
    };
    menu_parts_.show_history = [this] {
        settings_.set_shown("bottom_panel", true);
        bottom_->show_history();
    };
    menu_parts_.open_palette = [this] {
        if (palette_ == nullptr) palette_ = new CommandPalette(this, *menuBar());
        actions_.refresh();
        palette_->open();
    };
    const auto add_menu = [this](const QString& title) {
        QMenu* menu = menuBar()->addMenu(title);
        connect(menu, &QMenu::aboutToShow, &actions_, &Actions::refresh);
        return menu;
    };
    build_file_menu(add_menu("&File"), menu_parts_);
    canvas_actions_ = build_edit_menu(add_menu("&Edit"), menu_parts_);
    QMenu* view = add_menu("&View");
    build_view_menu(view, menu_parts_);
    actions_.add(view, "Next &Part", {{"F6"}}, [this] { focus_walk_->to_next_part(true); });
    actions_.add(view, "Previous Part", {{"Shift+F6"}}, [this] { focus_walk_->to_next_part(false); });
    QMenu* colors = add_menu("&Colours");
    build_color_menu(colors, menu_parts_);
    build_tensor_menu(add_menu("&Tensor"), menu_parts_);
    add_structure_actions(add_menu("&Structure"), menu_parts_);
    comparisons_->build_menu(add_menu("Com&pare"));
    build_help_menu(add_menu("&Help"), menu_parts_);
    connect(inspector_->histogram(), &HistogramPanel::color_menu_requested, colors,
            [colors](QPoint point) { colors->popup(point); });
}

void MainWindow::show_opened(const std::shared_ptr<Document>& document, const OpenTensor& tensor,
                             const OpenRequest& request, int place) {
    constexpr int most_tabs_at_once = 8;
    if (place >= most_tabs_at_once) return;
    TensorPage* first = place > 0 ? current_page() : nullptr;
    TensorPage* page = tabs_->show_tensor(document, tensor, false, request.mode);
    try {
        if (!request.view.empty()) page->model().set_expression(request.view);
    } catch (const Error& error) {
        emit failed(place_text(*document) + ": " + text_of(request.view) + ": " + error.what());
    }
    if (request.mode || !request.view.empty())
        page->show_mode(request.mode.value_or(page->presentation().suited_mode()));
    if (first != nullptr && std::ranges::count(tabs_->pages(), first) > 0) tabs_->activate(first);
    current_page()->setFocus();
}

void MainWindow::show_picked(const Pick& pick, const OpenTensor& tensor) {
    if (!pick.may_fail) notice_->dismiss();
    TensorPage* page = tabs_->show_tensor(pick.document, tensor, pick.keep);
    if (pick.cell) {
        page->model().go_to_tensor_index(*pick.cell);
        page->show_mode(Mode::Values);
    }
    if (pick.storage_position) page->model().reveal(*pick.storage_position);
    if (pick.keep) page->setFocus();
}

void MainWindow::close_unseen_arrays() {
    if (workspace_.is_opening()) return;
    for (const std::shared_ptr<Document>& document : std::vector(workspace_.documents())) {
        if (document->input()->live() && !document->is_modified() && !tabs_->shows(*document))
            workspace_.close(document);
    }
}

void MainWindow::show_current_tab() {
    TensorPage* page = current_page();
    TabModel* model = page != nullptr ? &page->model() : nullptr;
    inspector_->set_tab(model, page != nullptr ? &page->presentation() : nullptr,
                        page != nullptr ? &page->coloring() : nullptr);
    bottom_->set_model(model);
    status_->device()->set_model(model);
    if (model != nullptr) contents_->reveal(model->document(), model->tensor().name);
    show_panels();
    refresh();
}

/// An overview takes the room of the panels, which have nothing to tell about it.
void MainWindow::show_panels() {
    const bool shows_overview = current_page() == nullptr && tabs_->current_document();
    inspector_->setHidden(shows_overview);
    bottom_->setEnabled(current_page() != nullptr);
    bottom_->setHidden(shows_overview || !settings_.shows("bottom_panel"));
}

void MainWindow::show_files_or_welcome() {
    actions_.refresh();
    if (!workspace_.documents().empty() || (workspace_.is_opening() && welcome_ == nullptr))
        return screens_->setCurrentWidget(panes_);
    if (welcome_ == nullptr) {
        screens_->addWidget(welcome_ = new WelcomePage);
        focus_walk_->put_first(welcome_);
        connect(welcome_, &WelcomePage::open_requested, &files_, &FileCommands::ask_open);
        connect(welcome_, &WelcomePage::sample_requested, &files_, &FileCommands::open_sample);
        connect(welcome_, &WelcomePage::recent_chosen, this, [this](const QString& path) { files_.open({path}); });
    }
    welcome_->set_recent_files(settings_.recent_files());
    screens_->setCurrentWidget(welcome_);
    welcome_->setFocus();
}

void MainWindow::refresh() {
    const TabModel* model = current_page() != nullptr ? &current_page()->model() : nullptr;
    tabs_->refresh();
    contents_model_.refresh_files();
    actions_.refresh();
    status_->show_state(model);
    bottom_->refresh_history();
    alerts_->set_document(tabs_->current_document());
    QString title = "Tensorloupe";
    if (const auto document = tabs_->current_document())
        title.prepend((document->is_modified() ? "• " : "") + path_text(document->path().filename()) + " — ");
    setWindowTitle(title.replace("[*]", "[*][*]"));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (closing_ == Closing::Now) {
        save_layout();
        recovery_.discard_all();
        return event->accept();
    }
    event->ignore();
    closing_ = tasks_.running().empty() ? Closing::No : Closing::AfterTasks;
    if (closing_ == Closing::AfterTasks) return status_->announce("The window closes when this work ends");
    saves_.settle_all_edits([this] {
        closing_ = Closing::Now;
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        notice_->dismiss();
        if (tabs_->focusProxy() != nullptr) tabs_->setFocus();
    }
    QMainWindow::keyPressEvent(event);
}

bool MainWindow::focusNextPrevChild(bool next) {
    return focus_walk_ != nullptr && focus_walk_->to_next_control(next);
}

}  // namespace loupe::ui
