#include "ui/window/save_commands.h"

#include <QDir>
#include <QPointer>

#include <algorithm>

#include "core/document/disk_watch.h"
#include "ui/common/text.h"
#include "ui/window/dialogs.h"

namespace loupe::ui {
namespace {

constexpr std::int64_t most_unasked_save_bytes = std::int64_t{1} << 30;

QString file_name_of(const Document& document) {
    return path_text(document.path().filename());
}

QMessageBox::StandardButton ask_about_edits(QWidget& window, const Document& document) {
    return ask_choice(window, "Unsaved edits",
                      file_name_of(document) + " has " + counted(document.unsaved_edit_count(), "unsaved edit") +
                          ". Save before closing?",
                      {{QMessageBox::Save}, {QMessageBox::Discard}});
}

}  // namespace

void SaveCommands::save(const DocumentPtr& document, const Then& then) {
    start({document, {}, then});
}

void SaveCommands::ask_save_as(const DocumentPtr& document, const Then& then) {
    ask_copy(document, then, document->path().parent_path());
}

void SaveCommands::ask_copy(const DocumentPtr& document, const Then& then, const std::filesystem::path& folder) {
    QStringList extensions = text_of(document->format().extensions).split(' ', Qt::SkipEmptyParts);
    const bool is_folder = !document->input()->file();
    const QStringList filters{filter_of(text_of(document->format().name), extensions)};
    const QString target =
        ask_target(window_, "Save As", path_text(folder / document->path().filename()) + (is_folder ? " copy" : ""),
                   is_folder || extensions.isEmpty() ? QStringList() : filters);
    Attempt attempt{.document = document, .then = then};
    attempt.options.target = path_of(target);
    if (!target.isEmpty()) start(attempt);
}

SaveCommands::Question SaveCommands::question_before(const Attempt& attempt) {
    const Document& document = *attempt.document;
    const auto& target = attempt.options.target;
    const bool is_in_place = !target || *target == document.path();
    const DiskState state = document.disk_state();
    if (state >= DiskState::Changed) return Question::Changed;
    if (!document.input()->is_local()) return Question::None;
    if (!attempt.accepts_cache && is_in_hugging_face_cache(target.value_or(document.path()))) return Question::Cache;
    if (!is_in_place) return Question::None;
    if (state == DiskState::Replaced && !attempt.options.overwrites) return Question::Replaced;
    const bool may_patch = !attempt.has_chosen_method && state == DiskState::Same &&
                           document.size_bytes() > most_unasked_save_bytes && document.patch_obstacle().empty();
    return may_patch ? Question::Patch : Question::None;
}

void SaveCommands::start(const Attempt& attempt) {
    const DocumentPtr& document = attempt.document;
    if (const auto running = saving_.find(document.get()); running != saving_.end()) {
        running->second.emplace_back([this, attempt] { start(attempt); });
        return;
    }
    const QString name = path_text(attempt.options.target.value_or(document->path()).filename());
    const auto question = std::make_shared<Question>(Question::None);
    const auto is_needed = std::make_shared<bool>(true);
    saving_[document.get()];
    tasks_.start(
        "Saving " + name,
        [attempt, question, is_needed](Progress& progress) {
            Document& own = *attempt.document;
            *is_needed = attempt.options.target || own.is_modified() ||
                         (own.input()->is_local() && own.disk_state() == DiskState::Deleted);
            if (!*is_needed) return;
            *question = question_before(attempt);
            if (*question == Question::None) own.save(attempt.options, progress);
        },
        [this, attempt, question, is_needed, name](const Error* error) {
            const auto waiting = std::move(saving_.extract(attempt.document.get()).mapped());
            if (error != nullptr && error->kind() == ErrorKind::Cancelled)
                return emit succeeded("The save was cancelled; the file is as it was");
            if (error != nullptr) return emit failed(error->what());
            if (*question != Question::None) return ask(*question, attempt);
            if (*is_needed) emit saved(attempt.document);
            emit succeeded(*is_needed
                               ? "Saved " + name + (attempt.document->input()->live() ? " into Python's array" : "")
                               : name + " has no unsaved edits");
            if (attempt.then) attempt.then();
            for (const Then& next_save : waiting) next_save();
        },
        // An export or a copy that reads the old bytes meanwhile would take the edits twice.
        attempt.options.patches || document->format().opens_folders || document->input()->live() ? Tasks::Company::Alone
                                                                                                 : Tasks::Company::Any);
}

void SaveCommands::ask(Question question, Attempt attempt) {
    const QString name = file_name_of(*attempt.document);
    const Choice save_as{QMessageBox::Save, "Save As…"};
    const Choice rebase{QMessageBox::Retry, "Reload and Keep My Edits"};
    QMessageBox::StandardButton answer = QMessageBox::Cancel;
    if (question == Question::Cache) {
        answer = ask_choice(window_, "Hugging Face cache",
                            "This would save " + name +
                                " into a Hugging Face cache. Programs that load the model from there may get your "
                                "edits, and take them for the original. Save a copy elsewhere?",
                            {save_as, {QMessageBox::Yes, "Change the Cache"}});
        attempt.accepts_cache = true;
    } else if (question == Question::Replaced) {
        answer = ask_choice(
            window_, "The file has changed",
            "Another program has replaced " + name + " since it was opened here. Saving over it would lose that work.",
            {save_as, rebase, {QMessageBox::Yes, "Overwrite"}});
        attempt.options.overwrites = true;
    } else if (question == Question::Changed) {
        answer = ask_choice(window_, "The file has changed",
                            "Another program has written to " + name +
                                " since it was opened here. Your edits can be made again on the file as it is now, for "
                                "you to look at and save.",
                            {rebase});
    } else {
        answer =
            ask_choice(window_, "Save a large file",
                       name + " has " + size_text(static_cast<double>(attempt.document->size_bytes())) +
                           ". A patch writes only what changed, under a journal; undo cannot go back past it. Writing "
                           "the file anew needs room for a copy, and other programs never see it half done.",
                       {{QMessageBox::Apply, "Patch in Place"}, {QMessageBox::Yes, "Write Anew"}});
        attempt.has_chosen_method = true;
        attempt.options.patches = answer == QMessageBox::Apply;
    }
    if (answer == QMessageBox::Yes || answer == QMessageBox::Apply) start(attempt);
    if (answer == QMessageBox::Save) {
        ask_copy(attempt.document, attempt.then,
                 question == Question::Cache ? path_of(QDir::homePath()) : attempt.document->path().parent_path());
    }
    if (answer == QMessageBox::Retry) emit rebase_requested(attempt.document);
}

void SaveCommands::close_tab(TensorPage* page) {
    if (!page->editor().commit()) return;
    const DocumentPtr document = page->model().document();
    const auto close = [this, open = QPointer(page)] {
        if (open) tabs_.close(open);
    };
    const auto tab_count =
        std::ranges::count(tabs_.pages(), document, [](const TensorPage* open) { return open->model().document(); });
    if (!document->is_modified() || tab_count > 1) return close();
    const auto answer = is_saving(*document) ? QMessageBox::Save : ask_about_edits(window_, *document);
    if (answer == QMessageBox::Save) save(document, close);
    if (answer != QMessageBox::Discard) return;
    close();
    editing_.revert(document);
}

void SaveCommands::close_file(const DocumentPtr& document) {
    settle_edits(document, {}, [this, document] { workspace_.close(document); });
}

void SaveCommands::settle_edits(const DocumentPtr& only, std::map<DocumentPtr, std::uint64_t> given_up,
                                const Then& then) {
    if (TensorPage* page = tabs_.current(); page != nullptr && !page->editor().commit()) return;
    const auto is_unsettled = [&](const DocumentPtr& document) {
        const bool is_given_up = given_up.contains(document) && given_up[document] == document->positions().revision;
        return (!only || document == only) && (is_saving(*document) || (document->is_modified() && !is_given_up));
    };
    // It looks at them all again after each answer: any may be edited, or opened, while another is being saved.
    while (true) {
        const auto found = std::ranges::find_if(workspace_.documents(), is_unsettled);
        if (found == workspace_.documents().end()) return then();
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list may change while a question is open.
        const DocumentPtr document = *found;
        const auto answer = is_saving(*document) ? QMessageBox::Save : ask_about_edits(window_, *document);
        if (answer == QMessageBox::Cancel) return;
        if (answer == QMessageBox::Save)
            return save(document, [this, only, given_up, then] { settle_edits(only, given_up, then); });
        given_up[document] = document->positions().revision;
    }
}

}  // namespace loupe::ui
