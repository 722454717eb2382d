#include "ui/common/text.h"
#include "ui/window/help_dialogs.h"
#include "ui/window/menus.h"

namespace loupe::ui {
namespace {

void fill_recent_menu(QMenu* menu, const MenuParts& parts) {
    menu->clear();
    const QStringList paths = parts.settings.recent_files();
    for (const QString& path : paths)
        parts.actions.add(menu, without_mnemonics(path), {}, [&parts, path] { parts.files.open({path}); });
    menu->addSeparator();
    parts.actions.add(menu, "Clear the List", {}, [&parts] { parts.settings.clear_recent_files(); })
        ->setEnabled(!paths.isEmpty());
}

}  // namespace

void MenuParts::add_for_file(QMenu* menu, const QString& text, const Actions::Keys& keys,
                             const std::function<void(const std::shared_ptr<Document>&)>& run,
                             const std::function<bool()>& applies) const {
    const auto commit_and_run = [this, run] {
        TensorPage* page = tabs.current();
        if (current_document() && (page == nullptr || page->editor().commit())) run(current_document());
    };
    actions.add(menu, text, keys, commit_and_run,
                [this, applies] { return current_document() && (!applies || applies()); });
}

void build_file_menu(QMenu* menu, const MenuParts& parts) {
    Actions& actions = parts.actions;
    FileCommands& files = parts.files;
    SaveCommands& saves = parts.saves;
    ExportCommands& exports = parts.exports;
    const auto is_local = [&parts] { return parts.current_document()->input()->is_local(); };

    actions.add(menu, "&New…", {{"Ctrl+N"}}, [&exports] { exports.ask_new_file(); });
    actions.add(menu, "&Open…", {{"Ctrl+O"}}, [&files] { files.ask_open(); });
    actions.add(menu, "Open Fol&der…", {{"Ctrl+Shift+O"}}, [&files] { files.ask_open_folder(); });
    actions.add(menu, "Open a &URL…", {{"Ctrl+U"}}, [&files] { files.ask_open_url(); });
    actions.add(menu, "Open as Ra&w Bytes…", {}, [&files] { files.ask_open_raw(); });
    QMenu* recent = menu->addMenu("Open &Recent");
    QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, &parts] { fill_recent_menu(recent, parts); });
    parts.add_for_file(menu, "Re&load", {{"F5"}},
                       [&parts](const auto& document) { parts.alerts.reload(document, FileAlerts::Edits::Keep); });
    parts.add_for_file(menu, "O&verview", {{"Ctrl+I"}},
                       [&parts](const auto& document) { parts.tabs.show_overview(parts.overviews.of(*document)); });
    menu->addSeparator();
    parts.add_for_file(menu, "&Save", {{"Ctrl+S"}}, [&saves](const auto& document) { saves.save(document); });
    parts.add_for_file(
        menu, "Save &As…", {{"Ctrl+Shift+S"}}, [&saves](const auto& document) { saves.ask_save_as(document); },
        is_local);
    parts.add_for_file(
        menu, "Patc&h in Place", {}, [&saves](const auto& document) { saves.patch(document); },
        [&parts, is_local] { return is_local() && parts.current_document()->is_modified(); });
    menu->addSeparator();
    actions.add_for_page(menu, "&Export View…", {{"Ctrl+E"}}, [&exports](TensorPage& page) {
        exports.ask_export(page.model(), page.presentation().shown_view());
    });
    actions.add_for_page(
        menu, "E&xport All Slices…", {{"Ctrl+Shift+E"}},
        [&exports](TensorPage& page) { exports.ask_export(page.model(), all_slices_of(page.model().plane())); },
        has_slices);
    parts.add_for_file(menu, "Expor&t the Whole File…", {},
                       [&exports](const auto& document) { exports.ask_export_all(document, std::nullopt); });
    actions.add_for_page(menu, "Save &Picture…", {},
                         [&parts](TensorPage& page) { parts.pictures.ask_save(*page.picture()); });
    menu->addSeparator();
    actions.add(
        menu, "&Close Tab", {{"Ctrl+W"}}, [&parts] { parts.tabs.request_close_of_current(); },
        [&parts] { return parts.tabs.current_document() != nullptr; });
    parts.add_for_file(menu, "Close &File", {{"Ctrl+Shift+W"}},
                       [&saves](const auto& document) { saves.close_file(document); });
    actions.add(menu, "&Quit", {{"Ctrl+Q"}}, [&parts] { parts.window.close(); });
}

void build_help_menu(QMenu* menu, const MenuParts& parts) {
    parts.actions.add(menu, "&Command Palette", {{"Ctrl+Shift+P"}}, parts.open_palette);
    parts.actions.add(menu, "&Keys", {{"F1"}}, [&parts] { show_keys(parts.window, *parts.window.menuBar()); });
    parts.actions.add(menu, "Open the &Samples", {}, [&parts] { parts.files.open_sample(Mode::HeatMap); });
    parts.actions.add(menu, "&About Tensorloupe", {}, [&parts] { show_about(parts.window); })
        ->setMenuRole(QAction::AboutRole);
}

}  // namespace loupe::ui
