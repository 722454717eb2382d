#include <QClipboard>
#include <QGuiApplication>

#include "core/document/python_snippet.h"
#include "ui/common/text.h"
#include "ui/window/menus.h"

namespace loupe::ui {
namespace {

using FormAnswers = std::vector<std::string>;

bool is_editable(TensorPage& page) {
    return has_cells(page) && page.model().read_only_reason().empty();
}

bool has_editable_numbers(TensorPage& page) {
    return is_editable(page) && page.model().selected_cells().dtype().is_numeric();
}

void copy_as_python(const MenuParts& parts, TensorPage& page) {
    const TabModel& model = page.model();
    const auto text = std::make_shared<QString>();
    parts.tasks.start(
        "Copying",
        [text, document = model.document(), tensor = model.tensor(), view = page.presentation().shown_view()](
            Progress&) { *text = text_of(python_snippet(*document, tensor, view)); },
        [&parts, text, is_edited = model.tensor().draft->is_modified()](const Error* error) {
            if (error != nullptr) return emit parts.actions.failed(error->what());
            QGuiApplication::clipboard()->setText(*text);
            emit parts.actions.succeeded(
                is_edited ? "Copied Python that loads this view of the saved file, without your edits"
                          : "Copied Python that loads this view");
        });
}

/// Asks for values, and gives them to the elements that meet a condition: of the selection if it has several cells, or
/// else of every slice. `rules` makes pairs of a condition and a value of the answers.
void ask_masked(const MenuParts& parts, const TabModel& model, const QString& title,
                std::vector<FormDialog::Field> fields,
                const std::function<std::vector<std::pair<std::string, std::string>>(const FormAnswers&)>& rules) {
    const CellTarget cells = model.selected_cells();
    const bool is_whole = cells.cells().num_elements() == 1;
    ViewExpression view = is_whole ? all_slices_of(model.plane()) : cells.view();
    if (const FieldColumn* field = model.sheet()->field_at(cells.cells()[1].start); field != nullptr && is_whole)
        view = ViewExpression::parse(view.to_string() + field->steps);
    const QString note = "In " + text_of(view.to_string()) + ": " +
                         counted(view.apply(model.tensor().map).shape().num_elements(), "value") + ".";
    FormDialog::ask(&parts.window,
                    {title, note, std::move(fields),
                     [&parts, document = model.document(), tensor = model.tensor(), view, dtype = cells.dtype(), rules](
                         const FormAnswers& answers, const FormDialog::Ended& ended) {
                         std::vector<std::string> statements;
                         for (const auto& [condition, value] : rules(answers))
                             statements.push_back(
                                 Statement::write(view, Operator::Assign, value, dtype, Condition::parse(condition)));
                         parts.editing.apply(document, tensor, statements);
                         ended(nullptr);
                     }});
}

#ifdef Q_OS_MACOS
// There ⌘H hides the program.
constexpr const char* replace_key = "Ctrl+Alt+F";
#else
constexpr const char* replace_key = "Ctrl+H";
#endif

void add_masked_edits(QMenu* menu, const MenuParts& parts) {
    using Rules = std::vector<std::pair<std::string, std::string>>;
    parts.actions.add_for_page(
        menu, "Replace &NaN or Other Values…", {{replace_key}},
        [&parts](TensorPage& page) {
            ask_masked(parts, page.model(), "Replace Values",
                       {{"Where", "isnan(x)", {"isnan(x)", "isinf(x)", "x < 0", "abs(x) < 1e-6"}}, {"With", "0"}},
                       [](const FormAnswers& answers) {
                           return Rules{{answers[0], answers[1]}};
                       });
        },
        has_editable_numbers);
    parts.actions.add_for_page(
        menu, "C&lamp…", {},
        [&parts](TensorPage& page) {
            ask_masked(parts, page.model(), "Clamp", {{"Lowest"}, {"Highest"}}, [](const FormAnswers& answers) {
                Rules rules;
                if (!answers[0].empty()) rules.emplace_back("x < " + answers[0], answers[0]);
                if (!answers[1].empty()) rules.emplace_back("x > " + answers[1], answers[1]);
                if (rules.empty()) throw_invalid("give the lowest value, the highest, or both");
                return rules;
            });
        },
        has_editable_numbers);
}

void add_history_actions(QMenu* menu, const MenuParts& parts) {
    const auto positions = [&parts] {
        const auto document = parts.current_document();
        return document ? document->positions() : HistoryPositions();
    };
    parts.add_for_file(
        menu, "&Undo", {{"Ctrl+Z"}}, [&parts](const auto& document) { parts.editing.undo(document); },
        [positions] { return positions().present > 0; });
    parts.add_for_file(
        menu, "&Redo", {{"Ctrl+Shift+Z"}, {"Ctrl+Y"}}, [&parts](const auto& document) { parts.editing.redo(document); },
        [positions] { return positions().present < positions().size; });
    parts.actions.add_for_page(menu, "&History", {{"Ctrl+Shift+H"}}, [&parts](TensorPage&) { parts.show_history(); });
}

}  // namespace

QList<QAction*> build_edit_menu(QMenu* menu, const MenuParts& parts) {
    Actions& actions = parts.actions;
    add_history_actions(menu, parts);
    menu->addSeparator();
    QAction* copy = actions.add_for_page(
        menu, "&Copy", {{"Ctrl+C"}}, [&parts](TensorPage& page) { parts.clipboard.copy(page.model()); }, has_cells);
    QAction* python = actions.add_for_page(menu, "Copy as P&ython", {{"Ctrl+Alt+C"}},
                                           [&parts](TensorPage& page) { copy_as_python(parts, page); });
    actions.add_for_page(menu, "Copy P&icture", {{"Ctrl+Shift+C"}},
                         [&parts](TensorPage& page) { parts.pictures.copy(*page.picture()); });
    QAction* paste = actions.add_for_page(
        menu, "&Paste", {{"Ctrl+V"}}, [&parts](TensorPage& page) { parts.clipboard.paste(page.model()); }, is_editable);
    actions.add_for_page(
        menu, "Select &All", {{"Ctrl+A"}}, [](TensorPage& page) { page.model().select_all(); }, has_cells);
    menu->addSeparator();
    QAction* edit = actions.add_for_page(
        menu, "&Edit Cell", {{"F2"}}, [](TensorPage& page) { page.editor().start_with_value(); }, is_editable);
    QAction* fill = actions.add_for_page(
        menu, "&Fill or Calculate…", {{"Ctrl+D"}}, [](TensorPage& page) { page.ask_fill(); }, is_editable);
    QAction* zero = actions.add_for_page(
        menu, "&Zero Selection", {{"Del"}}, [](TensorPage& page) { page.model().zero_selection(); }, is_editable);
    add_masked_edits(menu, parts);
    QAction* load = actions.add_for_page(
        menu, "Replace fr&om a File…", {},
        [&parts](TensorPage& page) { parts.structure.ask_replace_from_file(page.model()); },
        [](TensorPage& page) { return page.model().tensor().read_only_reason.empty(); });
    QAction* statement = actions.add_for_page(
        menu, "Type a &Statement…", {{"Ctrl+K"}}, [](TensorPage& page) { page.ask_statement(); },
        [](TensorPage& page) { return page.model().tensor().read_only_reason.empty(); });
    // Pressed in the contents tree, these keys would seem to be about the tree.
    for (QAction* action : {paste, edit, zero}) action->setShortcutContext(Qt::WidgetShortcut);
    return {copy, python, paste, edit, fill, zero, load, statement};
}

}  // namespace loupe::ui
