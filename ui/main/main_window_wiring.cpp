// Which signal of one part reaches which other.

#include <QPointer>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/main/main_window.h"
#include "ui/window/drop_zone.h"

namespace loupe::ui {

void MainWindow::connect_workspace() {
    connect(&workspace_, &Workspace::document_added, this, [this](const std::shared_ptr<Document>& document) {
        overviews_.add(document);
        contents_->clear_filter();
        contents_model_.add(document);
        show_files_or_welcome();
    });
    connect(&workspace_, &Workspace::document_closed, this, [this](const Document& document) {
        tabs_->close_all_of(document);
        contents_model_.remove(document);
        overviews_.remove(document);
        editing_.forget(document);
        recovery_.discard(document);
        show_files_or_welcome();
    });
    connect(&workspace_, &Workspace::document_replaced, this,
            [this](const Document& document, const std::shared_ptr<Document>& successor,
                   const Workspace::Tensors& tensors) {
                editing_.forget(document);
                editing_.check_soon(successor);
                recovery_.hand_over(document, successor);
                notice_->dismiss();
                follower_.follow_replacement(document, successor, tensors);
            });
    connect(&workspace_, &Workspace::opening_started, notice_, &Notice::dismiss);
    connect(&workspace_, &Workspace::reading, tabs_,
            [this](const QString& name) { tabs_->set_hint("Opening " + name + "…"); });
    connect(&workspace_, &Workspace::opening_ended, tabs_,
            [this] { tabs_->set_hint("Pick a tensor on the left, or drop another file here"); });
    connect(&workspace_, &Workspace::opening_ended, this, &MainWindow::show_files_or_welcome);
    connect(&workspace_, &Workspace::opening_ended, this, &MainWindow::settled);
    connect(&workspace_, &Workspace::opened, this, &MainWindow::show_opened);
    connect(&workspace_, &Workspace::picked, this, &MainWindow::show_picked);
    connect(&workspace_, &Workspace::failed, this,
            [this](const QString& message, const std::shared_ptr<Document>& document) {
                const Offers another{{"Open another file…", [this] { files_.ask_open(); }}};
                emit failed(message, document ? files_.external_offers(document) : another);
            });
    connect(&workspace_, &Workspace::unrecognised, &files_, &FileCommands::offer_raw);
    connect(&workspace_, &Workspace::noted, notice_, &Notice::add_note);
    connect(&overviews_, &Overviews::failed, this, tell_failure());
    connect(&contents_model_, &ContentsModel::failed, this, tell_failure());
    connect(contents_, &ContentsPanel::picked, &workspace_, &Workspace::pick);
    connect(contents_, &ContentsPanel::overview_requested, this,
            [this](const std::shared_ptr<Document>& document) { tabs_->show_overview(overviews_.of(*document)); });
    connect(tabs_, &TabArea::picked, &workspace_, &Workspace::pick);
    connect(tabs_, &TabArea::page_added, this, &MainWindow::connect_page);
    connect(tabs_, &TabArea::current_changed, this, &MainWindow::show_current_tab);
    connect(tabs_, &TabArea::tab_closed, this, &MainWindow::close_unseen_arrays, Qt::QueuedConnection);
}

void MainWindow::connect_commands() {
    connect(new DropZone(this), &DropZone::dropped, &files_, &FileCommands::open);
    connect(contents_, &ContentsPanel::close_requested, &saves_, &SaveCommands::close_file);
    connect(tabs_, &TabArea::close_requested, &saves_, &SaveCommands::close_tab);
    connect(&files_, &FileCommands::failed, this, &MainWindow::failed);
    connect(&files_, &FileCommands::reopening_requested, this,
            [this](const std::shared_ptr<Document>& document, const OpenOptions& options) {
                alerts_->reload(document, FileAlerts::Edits::Keep, options);
            });
    connect(&files_, &FileCommands::noted, notice_, &Notice::add_note);
    connect(&settings_, &Settings::noted, notice_, &Notice::add_note);
    connect(&exports_, &ExportCommands::noted, notice_, &Notice::add_note);
    const auto listen_to = [this]<class Part>(Part& part) {
        connect(&part, &Part::succeeded, status_, &StatusBar::announce);
        connect(&part, &Part::failed, this, tell_failure());
    };
    listen_to(saves_);
    listen_to(exports_);
    listen_to(structure_);
    listen_to(clipboard_);
    listen_to(editing_);
    listen_to(pictures_);
    listen_to(actions_);
    connect(&settings_, &Settings::changed, this, [this] {
        appearance_.apply();
        show_panels();
    });
    connect(&appearance_.system, &SystemTheme::changed, this, [this] { appearance_.apply(); });
    connect(this, &MainWindow::failed, this, [this](const QString& message, const Offers& offers) {
        closing_ = Closing::No;
        notice_->add(message, offers);
    });
    connect(&tasks_, &Tasks::changed, this, [this] {
        if (closing_ == Closing::AfterTasks && tasks_.running().empty()) close();
    });
}

void MainWindow::connect_editing() {
    using DocumentPtr = std::shared_ptr<Document>;
    connect(&editing_, &Editing::stepped, this,
            [this](const DocumentPtr& document, const StepEffect& effect, Editing::Cause cause) {
                if (std::ranges::count(workspace_.documents(), document) == 0) {
                    editing_.forget(*document);
                    return emit failed(path_text(document->path().filename()) +
                                       " was closed or read anew before that edit, so it was not made.");
                }
                notice_->dismiss();
                status_->announce({});
                recovery_.update(document);
                follower_.follow_step(document, effect, cause);
                refresh();
            });
    connect(&editing_, &Editing::check_failed, this, [this](const DocumentPtr& document, const QString& message) {
        emit failed(message,
                    {{"Show the history", menu_parts_.show_history}, {"Undo", [this, open = std::weak_ptr(document)] {
                                                                          if (const auto own = open.lock(); own)
                                                                              editing_.undo(own);
                                                                      }}});
    });
    connect(&saves_, &SaveCommands::saved, this, [this](const DocumentPtr& document) {
        notice_->dismiss();
        if (document->input()->is_local()) settings_.add_recent_file(path_text(document->path()));
        recovery_.update(document);
        follower_.follow_save(document);
        refresh();
    });
    connect(&saves_, &SaveCommands::rebase_requested, this,
            [this](const DocumentPtr& document) { alerts_->reload(document, FileAlerts::Edits::Keep); });
    connect(&structure_, &StructureCommands::refused, this,
            [this](const DocumentPtr& document, const QString& message) {
                emit failed(message, {{"Export the file…", [this, open = std::weak_ptr(document)] {
                                           if (const auto own = open.lock()) exports_.ask_export_all(own, std::nullopt);
                                       }}});
            });
    connect(&follower_, &StepFollower::rebound, this, &MainWindow::show_current_tab);
    connect(&recovery_, &RecoveryKeeper::failed, this, tell_failure());
    connect(alerts_, &FileAlerts::restored, &editing_, &Editing::check_soon);
    connect(alerts_, &FileAlerts::succeeded, status_, &StatusBar::announce);
    connect(alerts_, &FileAlerts::failed, this, &MainWindow::failed);
    connect(contents_, &ContentsPanel::rename_requested, &structure_, &StructureCommands::ask_rename);
    connect(contents_, &ContentsPanel::delete_requested, &structure_, &StructureCommands::remove);
    connect(contents_, &ContentsPanel::filling_menu, this,
            [this](QMenu* menu, const DocumentPtr& document, const ContentsNode& line) {
                add_line_actions(menu, menu_parts_, document, line);
            });
    connect(bottom_, &BottomPanel::history_added, this, &MainWindow::connect_history);
}

void MainWindow::connect_history(HistoryPanel* history) {
    connect(history, &HistoryPanel::position_chosen, this, [this](std::int64_t position) {
        if (const auto document = tabs_->current_document()) editing_.go_to(document, position);
        bottom_->refresh_history();
    });
    connect(history, &HistoryPanel::copy_requested, this, [this](HistoryPanel::Form form) {
        if (const auto document = tabs_->current_document())
            clipboard_.copy_history(document, form == HistoryPanel::Form::NumPy);
    });
}

void MainWindow::connect_panels() {
    const auto show_cursor = [this] { current_page()->show_mode(Mode::Values); };
    connect(inspector_->statistics(), &StatisticsPanel::went_to_cell, this, show_cursor);
    connect(inspector_->statistics(), &StatisticsPanel::went_to_cell, this, [this] { current_page()->setFocus(); });
    connect(inspector_->statistics(), &StatisticsPanel::failed, this, tell_failure());
    connect(inspector_->histogram(), &HistogramPanel::chart_added, &pictures_, &PictureCommands::equip);
    connect(bottom_, &BottomPanel::chart_added, &pictures_, &PictureCommands::equip);
    connect(bottom_, &BottomPanel::went_to_cell, this, show_cursor);
    connect(bottom_, &BottomPanel::finished, this, [this] { current_page()->setFocus(); });
    connect(status_->device(), &DeviceButton::failed, this, tell_failure());
}

void MainWindow::connect_page(TensorPage* page) {
    TabModel* model = &page->model();
    page->canvas().addActions(canvas_actions_);
    pictures_.equip(&page->canvas());
    connect(page, &TensorPage::picture_added, &pictures_, &PictureCommands::equip);
    connect(page, &TensorPage::failed, this, tell_failure());
    connect(page, &TensorPage::painted, this, &MainWindow::settled);
    connect(page, &TensorPage::refused, this, [this, open = QPointer(page)](const QString& message) {
        emit failed(message, {{"Export a copy…", [this, open] {
                                   if (open) exports_.ask_export(open->model(), all_slices_of(open->model().plane()));
                               }}});
    });
    page->set_remedies([this, model] { return files_.external_offers(model->document()); });
    connect(model, &TabModel::plane_changed, this, &MainWindow::refresh);
    connect(model, &TabModel::selection_changed, status_,
            [this] { status_->show_state(current_page() != nullptr ? &current_page()->model() : nullptr); });
}

}  // namespace loupe::ui
