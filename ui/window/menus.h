#pragma once

#include <QMainWindow>

#include "ui/panels/bottom_panel.h"
#include "ui/panels/contents_panel.h"
#include "ui/panels/device_button.h"
#include "ui/window/actions.h"
#include "ui/window/clipboard.h"
#include "ui/window/export_commands.h"
#include "ui/window/file_alerts.h"
#include "ui/window/file_commands.h"
#include "ui/window/picture_commands.h"
#include "ui/window/structure_commands.h"

namespace loupe::ui {

/// What the menus act on.
struct MenuParts {
    Actions& actions;
    QMainWindow& window;
    TabArea& tabs;
    ContentsPanel& contents;
    DeviceButton& device;
    FileCommands& files;
    SaveCommands& saves;
    ExportCommands& exports;
    StructureCommands& structure;
    Clipboard& clipboard;
    FileAlerts& alerts;
    Editing& editing;
    PictureCommands& pictures;
    Overviews& overviews;
    Tasks& tasks;
    Settings& settings;
    /// Brings Find to the front.
    std::function<FindPanel&()> find;
    std::function<void()> show_history;
    std::function<void()> open_palette;

    /// The file of the current tab, or else of the tree's line. Null if none is open.
    std::shared_ptr<Document> current_document() const {
        const auto document = tabs.current_document();
        return document ? document : contents.current_document();
    }
    /// For that file, while `applies` holds. A value that is being typed is committed first.
    void add_for_file(QMenu* menu, const QString& text, const Actions::Keys& keys,
                      const std::function<void(const std::shared_ptr<Document>&)>& run,
                      const std::function<bool()>& applies = {}) const;
};

// `parts` outlives the menus.
void build_file_menu(QMenu* menu, const MenuParts& parts);
/// Returns the actions that also belong in the canvas' context menu.
QList<QAction*> build_edit_menu(QMenu* menu, const MenuParts& parts);
void build_view_menu(QMenu* menu, const MenuParts& parts);
void build_color_menu(QMenu* menu, const MenuParts& parts);
void build_tensor_menu(QMenu* menu, const MenuParts& parts);
void add_structure_actions(QMenu* menu, const MenuParts& parts);
/// For the context menu of a line of the tree.
void add_line_actions(QMenu* menu, const MenuParts& parts, const std::shared_ptr<Document>& document,
                      const ContentsNode& line);
void build_help_menu(QMenu* menu, const MenuParts& parts);

}  // namespace loupe::ui
