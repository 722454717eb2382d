#include "ui/window/file_alerts.h"

#include <QApplication>
#include <QClipboard>
#include <QDateTime>

#include "core/formats/live/session.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

FileAlerts::FileAlerts(Services& services, Workspace& workspace, StepFollower& follower, SaveCommands& saves,
                       RecoveryKeeper& recovery, Tasks& tasks, std::function<bool()> is_editing)
    : services_(services),
      workspace_(workspace),
      follower_(follower),
      saves_(saves),
      recovery_(recovery),
      tasks_(tasks),
      is_editing_(std::move(is_editing)),
      watcher_(workspace, [&saves](const Document& document) { return saves.is_saving(document); }) {
    auto* layout = make_layout<QVBoxLayout>(this, {}, 0);
    for (Banner* banner : {recovery_banner_, disk_banner_}) {
        banner->setProperty("flush", true);
        layout->addWidget(banner);
    }
    connect(&watcher_, &DiskWatcher::noticed, this, &FileAlerts::notice);
    connect(&workspace, &Workspace::document_closed, this,
            [this](const Document& gone) { reload_errors_.erase(&gone); });
}

void FileAlerts::set_document(const DocumentPtr& document) {
    document_ = document;
    show_disk_state();
}

bool FileAlerts::is_in_use(const Document& document) const {
    return QApplication::activeModalWidget() != nullptr || QApplication::activePopupWidget() != nullptr ||
           saves_.is_saving(document) || is_editing_();
}

void FileAlerts::notice(const DocumentPtr& document) {
    const auto session = document->input()->live();
    if (session && session->state() == live::Session::State::Closed && !document->is_modified() &&
        !is_in_use(*document))
        return workspace_.close(document);
    // Updates without a pause would leave no time for a picture, nor for its statistics and labels.
    constexpr int update_pause_ms = 250;
    if (session && (services_.background.has_urgent_work() || !next_update_.hasExpired())) return show_disk_state();
    const bool is_outdated = watcher_.state_of(*document) > DiskState::Deleted;
    if (is_outdated && !document->is_modified() && !workspace_.is_reloading(*document) && !is_in_use(*document)) {
        workspace_.reload(
            document, follower_.shown_names(*document),
            {.may_lose_tensors = session != nullptr, .is_in_use = [this, document] { return is_in_use(*document); }},
            [this, document](const Error* error) {
                // A writer may be half way through, so the next look tries again.
                reload_errors_.erase(document.get());
                next_update_.setRemainingTime(update_pause_ms);
                if (error != nullptr && error->kind() != ErrorKind::Cancelled)
                    reload_errors_[document.get()] = error->what();
                if (error == nullptr)
                    emit succeeded((document->input()->live() ? "Updated " : "Reloaded ") +
                                   path_text(document->path().filename()) + " at " + QTime::currentTime().toString());
                show_disk_state();
            });
    }
    show_disk_state();
}

void FileAlerts::reload(const DocumentPtr& document, Edits edits, const std::optional<OpenOptions>& options) {
    if (saves_.is_saving(*document)) return emit failed("Wait until the save has finished.");
    workspace_.reload(document, follower_.shown_names(*document),
                      {.keeps_edits = edits == Edits::Keep,
                       .options = options,
                       .is_in_use = [this, document] { return is_in_use(*document); }},
                      [this, document](const Error* error) {
                          if (error != nullptr) return emit failed(error->what());
                          reload_errors_.erase(document.get());
                          emit succeeded("Reloaded " + path_text(document->path().filename()));
                      });
}

void FileAlerts::show_disk_state() {
    const DocumentPtr document = document_.lock();
    const DiskState state = document ? watcher_.state_of(*document) : DiskState::Same;
    if (state == DiskState::Same) return disk_banner_->tell({});
    const auto offer = [this](const QString& text, const std::function<void(const DocumentPtr&)>& take) {
        return Offer{text, [this, take] {
                         if (const DocumentPtr current = document_.lock()) take(current);
                     }};
    };
    const Offer save_as = offer("Save as…", [this](const DocumentPtr& current) { saves_.ask_save_as(current); });
    const Offer keep =
        offer("Reload and keep my edits", [this](const DocumentPtr& current) { reload(current, Edits::Keep); });
    const QString name = path_text(document->path().filename());
    const bool is_live = document->input()->live() != nullptr;
    const QString happened = name + (is_live                         ? " was updated by Python"
                                     : state == DiskState::Truncated ? " was cut short by another program"
                                                                     : " was changed by another program");
    if (is_live && state == DiskState::Deleted) {
        disk_banner_->tell("The source of " + name +
                               " is gone: its Python program has ended or closed it. Only what is on screen is left.",
                           {offer("Close", [this](const DocumentPtr& current) { saves_.close_file(current); })});
    } else if (state == DiskState::Deleted) {
        disk_banner_->tell(
            name + " was deleted or moved." +
                (document->input()->file() ? " It can still be read here, and saving writes it again." : ""),
            {save_as});
    } else if (document->is_modified()) {
        Offers offers{keep, offer("Reload without them",
                                  [this](const DocumentPtr& current) { reload(current, Edits::Discard); })};
        if (state == DiskState::Replaced) offers.push_back(save_as);
        disk_banner_->tell(happened + ", and you have unsaved edits.", offers);
    } else if (const auto error = reload_errors_.find(document.get()); error != reload_errors_.end()) {
        disk_banner_->tell(happened + ", and cannot be shown as it is now. " + error->second, {{"Reload", keep.take}});
    } else {
        disk_banner_->tell({});
    }
}

void FileAlerts::offer_left_over_edits() {
    recovery_.list_left_over([this](std::vector<Recoverable> found) {
        left_over_ = std::move(found);
        show_left_over();
    });
}

void FileAlerts::show_left_over() {
    if (left_over_.empty()) return recovery_banner_->tell({});
    const Recoverable& newest = left_over_.front();
    const QString when = QDateTime::fromMSecsSinceEpoch(newest.written_ns / 1'000'000).toString("yyyy-MM-dd hh:mm");
    const QString what = newest.document_path.empty()
                             ? "edits in " + path_text(newest.file)
                             : counted(newest.step_count, "unsaved edit") + " to " + path_text(newest.document_path);
    recovery_banner_->tell("Tensorloupe ended on " + when + " with " + what + ".",
                           {{"Restore", [this] { restore_newest(false); }},
                            {"Copy as a command", [this] { copy_newest(); }},
                            {"Discard", [this, file = newest.file] { discard(file); }}});
}

void FileAlerts::restore_newest(bool accepts_changes) {
    if (left_over_.empty()) return;
    const Recoverable chosen = left_over_.front();
    const auto outcome = std::make_shared<Restored>();
    recovery_banner_->tell({});
    tasks_.start(
        "Restoring the edits",
        [outcome, chosen, accepts_changes, cache = services_.chunks](Progress&) {
            *outcome = restore(chosen.file, cache, accepts_changes);
        },
        [this, outcome, chosen](const Error* error) {
            if (error != nullptr) {
                show_left_over();
                const Offer anyway{"Restore them anyway", [this] { restore_newest(true); }};
                return emit failed(error->what(), error->kind() == ErrorKind::Conflict ? Offers{anyway} : Offers{});
            }
            const DocumentPtr document = outcome->document;
            std::optional<std::string> name;
            if (document->undo().has_changed) name = document->redo().name;
            workspace_.open({{.path = document->path(), .tensor_name = name, .document = document}});
            // The old file goes only once a new one holds the steps.
            recovery_.update(document, [this, chosen] { discard(chosen.file); });
            emit restored(document);
            emit succeeded("Restored " + counted(chosen.step_count, "edit") + ", not saved yet");
            if (!outcome->note.empty()) emit failed(text_of(outcome->note));
        });
}

void FileAlerts::copy_newest() {
    if (left_over_.empty()) return;
    const auto text = std::make_shared<QString>();
    tasks_.start(
        "Copying the edits",
        [text, file = left_over_.front().file](Progress&) { *text = text_of(recovery_as_command(file)); },
        [this, text](const Error* error) {
            if (error != nullptr) return emit failed(error->what());
            QGuiApplication::clipboard()->setText(*text);
            emit succeeded("Copied a command that makes those edits");
        });
}

void FileAlerts::discard(const std::filesystem::path& file) {
    std::erase_if(left_over_, [&](const Recoverable& one) { return one.file == file; });
    recovery_banner_->tell({});
    show_left_over();
    tasks_.start(
        "Removing a recovery file", [file](Progress&) { discard_recovery(file); },
        [this](const Error* error) {
            if (error != nullptr) emit failed(error->what());
        });
}

}  // namespace loupe::ui
