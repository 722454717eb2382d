#pragma once

#include <QMainWindow>
#include <QSplitter>
#include <QStackedWidget>

#include "ui/common/system_theme.h"
#include "ui/panels/command_palette.h"
#include "ui/panels/inspector.h"
#include "ui/panels/notice.h"
#include "ui/panels/status_bar.h"
#include "ui/panels/welcome_page.h"
#include "ui/window/menus.h"

namespace loupe::ui {

class CompareCommands;
class FocusWalk;

/// Wires the parts of the window together.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Services& services);
    ~MainWindow() override;

    void open(const std::vector<OpenRequest>& requests);
    /// Those of a run that was killed or crashed.
    void offer_left_over_edits() { alerts_->offer_left_over_edits(); }
    /// Of settings that are damaged, or turn out to be read-only.
    void tell_of_settings() { settings_.report_trouble(); }
    /// Not while it asks a question or is closing, where a file from outside could be lost.
    bool can_take_files() const;
    void come_to_front();
    /// Null unless the current tab shows a tensor.
    TensorPage* current_page() const { return tabs_->current(); }
    /// Whether every file that was asked for is open, and every visible value painted.
    bool is_settled() const;
    /// Whether the recovery files hold every step.
    bool has_kept_all_edits() const { return recovery_.is_idle(); }

signals:
    /// `is_settled` may have become true.
    void settled();
    void failed(const QString& message, const loupe::ui::Offers& offers = {});

protected:
    void closeEvent(QCloseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    /// Applies the theme, before any widget exists.
    struct Appearance {
        explicit Appearance(const Settings& chosen) : settings(chosen) { apply(); }
        void apply() const;

        const Settings& settings;
        SystemTheme system;
    };

    /// For the signals that bring a message alone.
    auto tell_failure() {
        return [this](const QString& message) { emit failed(message); };
    }

    void lay_out();
    void save_layout();
    void build_menus();
    void connect_workspace();
    void connect_commands();
    void connect_editing();
    void connect_history(HistoryPanel* history);
    void connect_panels();
    void connect_page(TensorPage* page);
    void show_opened(const std::shared_ptr<Document>& document, const OpenTensor& tensor, const OpenRequest& request,
                     int place);
    void show_picked(const Pick& pick, const OpenTensor& tensor);
    /// A Python program may be waiting for its last tab to close.
    void close_unseen_arrays();
    void show_current_tab();
    void show_panels();
    void show_files_or_welcome();
    void refresh();

    Settings& settings_;
    Appearance appearance_{settings_};
    Workspace workspace_;
    Overviews overviews_;
    ContentsModel contents_model_;
    Tasks tasks_;
    Editing editing_;
    RecoveryKeeper recovery_;

    QStackedWidget* screens_ = new QStackedWidget;
    QSplitter* panes_ = new QSplitter;
    QSplitter* middle_ = new QSplitter(Qt::Vertical);
    WelcomePage* welcome_ = nullptr;
    ContentsPanel* contents_ = new ContentsPanel(contents_model_);
    TabArea* tabs_;
    BottomPanel* bottom_;
    Inspector* inspector_;
    StatusBar* status_;
    Notice* notice_ = new Notice(this);
    CommandPalette* palette_ = nullptr;
    FocusWalk* focus_walk_ = nullptr;

    FileCommands files_;
    SaveCommands saves_{*this, workspace_, *tabs_, editing_, tasks_};
    ExportCommands exports_{*this, workspace_, tasks_};
    StructureCommands structure_;
    Clipboard clipboard_;
    PictureCommands pictures_{*tabs_, tasks_};
    StepFollower follower_{workspace_, *tabs_, contents_model_, overviews_};
    FileAlerts* alerts_;
    Actions actions_{*tabs_};
    MenuParts menu_parts_{actions_,  *this,      *tabs_,     *contents_, *status_->device(), files_,
                          saves_,    exports_,   structure_, clipboard_, *alerts_,           editing_,
                          pictures_, overviews_, tasks_,     settings_};
    std::unique_ptr<CompareCommands> comparisons_;
    QList<QAction*> canvas_actions_;
    enum class Closing { No, AfterTasks, Now } closing_ = Closing::No;
};

}  // namespace loupe::ui
