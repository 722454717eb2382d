#pragma once

#include <QDeadlineTimer>
#include <QWidget>

#include "ui/models/disk_watcher.h"
#include "ui/models/recovery_keeper.h"
#include "ui/panels/banner.h"
#include "ui/window/save_commands.h"
#include "ui/window/step_follower.h"

namespace loupe::ui {

/// Above the tabs: edits that an earlier run left unsaved, and what other programs have done to the current file.
/// A changed file without unsaved edits is read anew by itself.
class FileAlerts : public QWidget {
    Q_OBJECT

public:
    using DocumentPtr = std::shared_ptr<Document>;

    FileAlerts(Services& services, Workspace& workspace, StepFollower& follower, SaveCommands& saves,
               RecoveryKeeper& recovery, Tasks& tasks, std::function<bool()> is_editing);

    /// The document that the user is looking at; may be null.
    void set_document(const DocumentPtr& document);
    void offer_left_over_edits();

    enum class Edits { Keep, Discard };
    void reload(const DocumentPtr& document, Edits edits, const std::optional<OpenOptions>& options = {});

signals:
    /// It has unsaved steps.
    void restored(const std::shared_ptr<loupe::Document>& document);
    void succeeded(const QString& news);
    void failed(const QString& message, const loupe::ui::Offers& offers = {});

private:
    void notice(const DocumentPtr& document);
    /// Whether something may hold on to the document, and so lose what it does once that is replaced.
    bool is_in_use(const Document& document) const;
    void show_disk_state();
    void show_left_over();
    void restore_newest(bool accepts_changes);
    void copy_newest();
    /// Removes its file, and offers the next.
    void discard(const std::filesystem::path& file);

    Services& services_;
    Workspace& workspace_;
    StepFollower& follower_;
    SaveCommands& saves_;
    RecoveryKeeper& recovery_;
    Tasks& tasks_;
    std::function<bool()> is_editing_;
    DiskWatcher watcher_;
    std::weak_ptr<Document> document_;
    /// Why reading a changed file anew has failed.
    std::map<const Document*, QString> reload_errors_;
    QDeadlineTimer next_update_;
    std::vector<Recoverable> left_over_;
    Banner* recovery_banner_ = new Banner("recovery");
    Banner* disk_banner_ = new Banner("disk");
};

}  // namespace loupe::ui
