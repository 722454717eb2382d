#include "ui/window/menus.h"

namespace loupe::ui {

void add_structure_actions(QMenu* menu, const MenuParts& parts) {
    using Command = void (StructureCommands::*)(const std::shared_ptr<Document>&, const std::string&);
    const auto add_for_tensor = [&](const QString& text, Command command) {
        parts.actions.add_for_page(menu, text, {}, [&parts, command](TensorPage& page) {
            (parts.structure.*command)(page.model().document(), page.model().tensor().name);
        });
    };
    const auto add_for_file = [&](const QString& text, Command command) {
        parts.add_for_file(menu, text, {},
                           [&parts, command](const auto& document) { (parts.structure.*command)(document, ""); });
    };
    parts.actions.add_for_page(menu, "&Make the View Permanent…", {},
                               [&parts](TensorPage& page) { parts.structure.ask_make_permanent(page.model()); });
    add_for_tensor("&Rename the Tensor…", &StructureCommands::ask_rename);
    add_for_tensor("D&uplicate the Tensor…", &StructureCommands::ask_duplicate);
    add_for_tensor("&Delete the Tensor", &StructureCommands::remove);
    menu->addSeparator();
    add_for_file("&Add a Tensor…", &StructureCommands::ask_add);
    add_for_file("Add from a &File…", &StructureCommands::ask_add_from_file);
    menu->addSeparator();
    add_for_tensor("Attributes of the &Tensor…", &StructureCommands::show_attributes);
    add_for_file("Attributes of the Fi&le…", &StructureCommands::show_attributes);
}

void add_line_actions(QMenu* menu, const MenuParts& parts, const std::shared_ptr<Document>& document,
                      const ContentsNode& line) {
    using Kind = ContentsNode::Kind;
    if (line.kind == Kind::Folder) return;
    const std::string name = line.entry.name;
    const auto add = [&](const QString& text, auto command) {
        menu->addAction(text, &parts.window,
                        [&parts, document, name, command] { (parts.structure.*command)(document, name); });
    };
    add("Attributes…", &StructureCommands::show_attributes);
    if (line.kind != Kind::Tensor) {
        menu->addAction("Export…", &parts.window, [&parts, document, name] {
            parts.exports.ask_export_all(document, name.empty() ? std::nullopt : std::optional(name));
        });
        add("Add a Tensor…", &StructureCommands::ask_add);
        add("Add from a File…", &StructureCommands::ask_add_from_file);
    }
    if (line.kind == Kind::Tensor) add("Duplicate…", &StructureCommands::ask_duplicate);
    if (line.kind == Kind::File || line.entry.is_interpretation) return;
    add("Rename…\tF2", &StructureCommands::ask_rename);
    add("Delete\tDel", &StructureCommands::remove);
}

}  // namespace loupe::ui
