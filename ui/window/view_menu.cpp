#include <array>

#include "ui/window/menus.h"

namespace loupe::ui {
namespace {

constexpr double zoom_step = 1.5;

void add_switch(QMenu* menu, const MenuParts& parts, const QString& text, const Actions::Keys& keys, const char* part) {
    Settings& settings = parts.settings;
    parts.actions.tick_while(
        parts.actions.add(menu, text, keys, [&settings, part] { settings.set_shown(part, !settings.shows(part)); }),
        [&settings, part] { return settings.shows(part); });
}

/// One item for each value of one of a tab's colour choices, in the order of its enum.
template <class Choice>
void add_color_choices(QMenu* menu, Actions& actions, Choice Coloring::Choices::*member, const QStringList& texts) {
    for (int i = 0; i < texts.size(); ++i) {
        const auto value = static_cast<Choice>(i);
        QAction* action = actions.add_for_page(menu, texts[i], {}, [member, value](TensorPage& page) {
            Coloring::Choices choices = page.coloring().choices();
            choices.*member = value;
            page.coloring().choose(choices);
        });
        actions.tick_while_page(
            action, [member, value](TensorPage& page) { return page.coloring().choices().*member == value; });
    }
}

}  // namespace

void build_view_menu(QMenu* menu, const MenuParts& parts) {
    Actions& actions = parts.actions;
    constexpr std::array modes{"&Values", "&Heat Map", "&Image", "&Lines", "&Tiles"};
    for (std::size_t i = 0; i < modes.size(); ++i) {
        const auto mode = static_cast<Mode>(i);
        actions.tick_while_page(
            actions.add_for_page(
                menu, modes[i], {QString("Ctrl+%1").arg(i + 1)}, [mode](TensorPage& page) { page.show_mode(mode); },
                [mode](TensorPage& page) { return mode == Mode::Values || page.model().is_drawable(); }),
            [mode](TensorPage& page) { return page.mode() == mode; });
    }
    menu->addSeparator();
    actions.add_for_page(
        menu, "Zoom I&n", {{"Ctrl++"}, {"Ctrl+="}}, [](TensorPage& page) { page.zoom_by(zoom_step); }, has_cells);
    actions.add_for_page(
        menu, "Zoom &Out", {{"Ctrl+-"}}, [](TensorPage& page) { page.zoom_by(1 / zoom_step); }, has_cells);
    actions.add_setting<NumberFormat>(menu->addMenu("Number &Format"), parts.settings,
                                      {"&Automatic", "Shortest &Exact", "&Fixed", "&Scientific", "&Hex"});
    menu->addSeparator();
    add_switch(menu, parts, "&Coordinates in Headers", {}, "coordinates");
    add_switch(menu, parts, "&Minimap", {}, "minimap");
    add_switch(menu, parts, "&Bottom Panel", {{"Ctrl+J"}}, "bottom_panel");
    actions.add_setting<ThemeChoice>(menu->addMenu("Th&eme"), parts.settings, {"As the &System", "&Light", "&Dark"});
    menu->addSeparator();
    actions.add(menu, "Filte&r Tensors", {{"Ctrl+P"}}, [&parts] { parts.contents.focus_filter(); });
    const auto has_tabs = [&parts] { return parts.tabs.current_document() != nullptr; };
    actions.add(
        menu, "Next Tab", {{"Ctrl+PgDown"}, {"Ctrl+Tab"}}, [&parts] { parts.tabs.activate_next(1); }, has_tabs);
    actions.add(
        menu, "Previous Tab", {{"Ctrl+PgUp"}, {"Ctrl+Shift+Backtab"}}, [&parts] { parts.tabs.activate_next(-1); },
        has_tabs);
}

void build_color_menu(QMenu* menu, const MenuParts& parts) {
    Actions& actions = parts.actions;
    actions.add_setting<ColorMap>(menu->addMenu("&Map"), parts.settings,
                                  {"&Automatic", "&Diverging", "&Viridis", "&Magma", "&Cividis", "&Grey"});
    add_color_choices(menu->addMenu("&Scale"), actions, &Coloring::Choices::scaling,
                      {"&Linear", "L&og", "&Symmetric Log"});

    QMenu* ranges = menu->addMenu("&Range");
    constexpr std::array rules{"1st to 99th &Percentile", "&Extremes", "&Locked Across Slices", "By &Hand…"};
    for (std::size_t i = 0; i < rules.size(); ++i) {
        const auto rule = static_cast<RangeRule>(i);
        QAction* action = actions.add_for_page(ranges, rules[i], {}, [rule](TensorPage& page) {
            rule == RangeRule::ByHand ? page.ask_color_range() : page.coloring().set_rule(rule);
        });
        actions.tick_while_page(action, [rule](TensorPage& page) { return page.coloring().choices().rule == rule; });
    }
    add_color_choices(
        menu->addMenu("Each &Pixel Shows"), actions, &Coloring::Choices::pooling,
        {"&One Cell (Approximate)", "The &Mean", "The Mi&nimum", "The Ma&ximum", "The &Largest Magnitude"});
}

}  // namespace loupe::ui
