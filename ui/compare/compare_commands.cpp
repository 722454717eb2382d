#include "ui/compare/compare_commands.h"

#include <QFileDialog>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/compare/pair_forms.h"
#include "ui/compare/pair_panel.h"
#include "ui/models/places.h"
#include "ui/window/dialogs.h"

namespace loupe::ui {

CompareCommands::CompareCommands(Services& services, Workspace& workspace, Inspector& inspector, const MenuParts& parts)
    : services_(services),
      workspace_(workspace),
      inspector_(inspector),
      parts_(parts),
      tabs_(services, parts.editing, parts.tabs) {
    set_look(offer_, "hint");
    connect_workspace();
    const auto follow = [this](const DocumentPtr& document) { tabs_.follow_document(*document, document); };
    connect(&parts.editing, &Editing::stepped, this, follow);
    connect(&parts.saves, &SaveCommands::saved, this, follow);
    connect(&parts.tabs, &TabArea::current_changed, this, &CompareCommands::show_panel);
    connect(&parts.contents, &ContentsPanel::filling_menu, this, &CompareCommands::add_to_line);
    connect(&tabs_, &ComparisonTabs::succeeded, &parts.actions, &Actions::succeeded);
    connect(&tabs_, &ComparisonTabs::failed, &parts.actions, &Actions::failed);
}

void CompareCommands::connect_workspace() {
    connect(&workspace_, &Workspace::opening_started, this, [this] { opened_.clear(); });
    connect(&workspace_, &Workspace::opened, this,
            [this](const DocumentPtr& document) { opened_.push_back(document); });
    connect(&workspace_, &Workspace::opening_ended, this, &CompareCommands::offer_opened_files);
    connect(&workspace_, &Workspace::document_added, this, &CompareCommands::fill_open_files);
    connect(&workspace_, &Workspace::document_closed, this, [this](const Document& document) {
        if (marked_.document.lock().get() == &document) marked_ = {};
        offer_->tell({});
        tabs_.close_all_of(document);
        fill_open_files();
    });
    connect(&workspace_, &Workspace::document_replaced, this,
            [this](const Document& document, const DocumentPtr& successor) {
                for (auto& open : opened_) {
                    if (open.lock().get() == &document) open = successor;
                }
                if (marked_.document.lock().get() == &document) marked_.document = successor;
                tabs_.follow_document(document, successor);
                fill_open_files();
            });
}

void CompareCommands::offer_opened_files() {
    offer_->tell({});
    if (opened_.size() != 2) return;
    const DocumentPtr a = opened_[0].lock();
    const DocumentPtr b = opened_[1].lock();
    if (!a || !b || a == b) return;
    offer_->tell(
        "See what differs between " + path_text(a->path().filename()) + " and " + path_text(b->path().filename()) + ".",
        {{"Compare", [self = QPointer(this)] {
              if (self && self->opened_.size() == 2)
                  self->compare_files(self->opened_[0].lock(), self->opened_[1].lock());
          }}});
}

void CompareCommands::show_panel() {
    PairPage* page = tabs_.current_pair();
    if (page != nullptr && panel_ == nullptr) {
        inspector_.add_section(panel_ = new PairPanel(services_));
        parts_.pictures.equip(panel_->chart());
    }
    if (panel_ != nullptr) panel_->set_page(page);
}

void CompareCommands::compare_files(const DocumentPtr& a, const DocumentPtr& b) {
    if (!a || !b) return;
    offer_->tell({});
    if (a == b && a->is_modified()) return compare_edits(a);
    tabs_.start({.a = a, .b = b});
}

void CompareCommands::compare_edits(const DocumentPtr& document) {
    tabs_.start({.kind = ComparisonPlan::Kind::Edits, .a = document, .b = document});
}

std::vector<OpenRequest> CompareCommands::with_comparisons(std::vector<OpenRequest> requests) {
    for (std::size_t i = 1; i < requests.size(); ++i) {
        if (!requests[i - 1].compares || !requests[i].compares) continue;
        const auto first = std::make_shared<Subject>(Subject{.name = requests[i - 1].tensor_name});
        requests[i - 1].then = [first](const DocumentPtr& opened) { first->document = opened; };
        requests[i].then = [this, first, name = requests[i].tensor_name](const DocumentPtr& opened) {
            compare(*first, {opened, name});
        };
        ++i;
    }
    return requests;
}

void CompareCommands::ask_other_file() {
    const DocumentPtr current = parts_.current_document();
    const auto first = std::make_shared<std::weak_ptr<Document>>(current);
    std::vector<OpenRequest> requests;
    QString path = current ? path_text(current->path()) : parts_.settings.recent_files().value(0);
    const auto ask = [&](const QString& title) {
        path = QFileDialog::getOpenFileName(&parts_.window, title, path_text(local_folder_of(path_of(path))),
                                            tensor_file_filters());
        return !path.isEmpty();
    };
    if (!current) {
        if (!ask("Compare: the First File")) return;
        requests.push_back({.path = path_of(path), .then = [first](const DocumentPtr& opened) { *first = opened; }});
    }
    if (!ask("Compare " + QFileInfo(path).fileName() + " With")) return;
    requests.push_back({.path = path_of(path),
                        .then = [this, first](const DocumentPtr& opened) { compare_files(first->lock(), opened); }});
    workspace_.open(requests);
}

void CompareCommands::mark(const Subject& subject) {
    marked_ = subject;
    parts_.actions.refresh();
    emit parts_.actions.succeeded(subject.name ? "Marked as A. Go to another tensor and press Ctrl+Shift+M."
                                               : "Marked as A. Choose Compare in another file's context menu.");
}

QString CompareCommands::comparing_text(const Subject& subject) const {
    const DocumentPtr document = marked_.document.lock();
    if (!document || marked_.name.has_value() != subject.name.has_value()) return {};
    const std::string name = marked_.name.value_or("");
    return "Compare with " + (name.empty() ? path_text(document->path().filename()) : text_of(name).right(80));
}

void CompareCommands::compare(const Subject& first, const Subject& second) {
    const DocumentPtr a = first.document.lock();
    const DocumentPtr b = second.document.lock();
    if (!first.name || !second.name) return compare_files(a, b);
    if (!a || !b) return;
    offer_->tell({});
    ComparisonPlan plan{.kind = ComparisonPlan::Kind::Tensors, .a = a, .b = b};
    plan.chosen[*first.name] = {*first.name, *second.name};
    tabs_.start(plan);
}

std::optional<CompareCommands::Subject> CompareCommands::current_tensor() const {
    const TensorPage* page = parts_.tabs.current();
    if (page == nullptr || tabs_.current()) return std::nullopt;
    return Subject{page->model().document(), page->model().tensor().name};
}

void CompareCommands::build_menu(QMenu* menu) {
    for (const auto add : {&CompareCommands::add_starts, &CompareCommands::add_lenses, &CompareCommands::add_steps,
                           &CompareCommands::add_settings}) {
        if (!menu->isEmpty()) menu->addSeparator();
        (this->*add)(menu);
    }
}

void CompareCommands::add_starts(QMenu* menu) {
    Actions& actions = parts_.actions;
    actions.add(menu, "With Another &File…", {{"Ctrl+Shift+D"}}, [this] { ask_other_file(); });
    open_files_ = menu->addMenu("With an &Open File");
    fill_open_files();
    parts_.add_for_file(
        menu, "&Unsaved Edits with the Saved File", {{"Ctrl+Shift+R"}},
        [this](const DocumentPtr& document) { compare_edits(document); },
        [this] { return parts_.current_document()->is_modified(); });
    actions.add(
        menu, "&Mark This Tensor as A", {{"Ctrl+M"}}, [this] { mark(current_tensor().value()); },
        [this] { return current_tensor().has_value(); });
    actions.add(
        menu, "With the Mar&ked Tensor", {{"Ctrl+Shift+M"}}, [this] { compare(marked_, current_tensor().value()); },
        [this] { return current_tensor() && marked_.name; });
}

void CompareCommands::add_lenses(QMenu* menu) {
    constexpr std::array texts{"Side &by Side", "Fl&ip", "&Difference", "&Relative Error", "M&ask of Mismatches"};
    Actions& actions = parts_.actions;
    for (int i = 0; i < lens_count; ++i) {
        const auto lens = static_cast<Lens>(i);
        QAction* action = actions.add(
            menu, texts[i], {QString("Alt+%1").arg(i + 1)}, [this, lens] { tabs_.current_pair()->show_lens(lens); },
            [this, lens] { return tabs_.current_pair() != nullptr && tabs_.current_pair()->pair()->has(lens); });
        actions.tick_while(
            action, [this, lens] { return tabs_.current_pair() != nullptr && tabs_.current_pair()->lens() == lens; });
    }
    actions.add(
        menu, "Keep Flipped (or &Hold Space)", {},
        [this] { tabs_.current_pair()->set_flipped(!tabs_.current_pair()->is_flipped()); },
        [this] { return tabs_.current_pair() != nullptr; });
}

void CompareCommands::add_steps(QMenu* menu) {
    const auto add = [&](const QString& text, const char* key, const std::function<void()>& run) {
        parts_.actions.add(menu, text, {{key}}, run, [this] { return tabs_.current_pair() != nullptr; });
    };
    add("&Worst Mismatch", "F7", [this] { tabs_.current_pair()->go_to_worst(); });
    add("&Next Mismatch", "F8", [this] { tabs_.current_pair()->step_to_mismatch(false); });
    add("&Previous Mismatch", "Shift+F8", [this] { tabs_.current_pair()->step_to_mismatch(true); });
    add("Ne&xt Pair", "Alt+Down", [this] { tabs_.step_to_pair(1); });
    add("Previous Pair", "Alt+Up", [this] { tabs_.step_to_pair(-1); });
    add("Tab&le of Pairs", "Alt+0", [this] { tabs_.show_table(tabs_.current()); });
}

void CompareCommands::add_settings(QMenu* menu) {
    using Kind = ComparisonPlan::Kind;
    Actions& actions = parts_.actions;
    const auto is_comparing = [this] { return tabs_.current() != nullptr; };
    actions.add(
        menu, "&Tolerance", {{"Ctrl+Shift+T"}},
        [this] {
            (tabs_.current_pair() != nullptr ? tabs_.current_pair()->tolerance() : tabs_.current_table()->tolerance())
                .focus();
        },
        is_comparing);
    actions.add(
        menu, "Pair and &Views…", {{"Ctrl+Shift+L"}}, [this] { tabs_.ask_pair(); }, is_comparing);
    actions.add(
        menu, "Pr&efixes…", {}, [this] { ask_prefixes(parts_.window, *tabs_.current()); },
        [this] { return tabs_.current() && tabs_.current()->plan().kind == Kind::Files; });
    actions.add(
        menu, "&Swap A and B", {}, [this] { tabs_.current()->swap_sides(); },
        [this] { return tabs_.current() && tabs_.current()->plan().kind != Kind::Edits; });
    const auto shows_equal = [this] {
        return tabs_.current_table() != nullptr && tabs_.current_table()->table().shows_equal();
    };
    actions.tick_while(actions.add(
                           menu, "Show E&qual Pairs", {},
                           [this, shows_equal] { tabs_.current_table()->table().set_shows_equal(!shows_equal()); },
                           [this] { return tabs_.current_table() != nullptr; }),
                       shows_equal);
}

void CompareCommands::fill_open_files() {
    open_files_->clear();
    for (const DocumentPtr& document : workspace_.documents()) {
        const std::filesystem::path path = document->path();
        open_files_->addAction(
            without_mnemonics(path_text(path.parent_path().filename() / path.filename())), this,
            [this, open = std::weak_ptr(document)] { compare_files(parts_.current_document(), open.lock()); });
    }
    open_files_->setEnabled(workspace_.documents().size() > 1);
}

void CompareCommands::add_to_line(QMenu* menu, const DocumentPtr& document, const ContentsNode& line) {
    const bool is_file = line.kind == ContentsNode::Kind::File;
    if (!is_file && line.kind != ContentsNode::Kind::Tensor) return;
    const Subject subject{document, is_file ? std::nullopt : std::optional(line.entry.name)};
    menu->addAction("Mark for Comparison", this, [this, subject] { mark(subject); });
    if (const QString text = comparing_text(subject); !text.isEmpty())
        menu->addAction(without_mnemonics(text), this, [this, subject] { compare(marked_, subject); });
    if (is_file && document->is_modified())
        menu->addAction("Compare Unsaved Edits", this, [this, document] { compare_edits(document); });
    menu->addSeparator();
}

}  // namespace loupe::ui
