#include "ui/window/step_follower.h"

#include <algorithm>

namespace loupe::ui {

std::vector<TensorPage*> StepFollower::pages_of(const Document& document) const {
    std::vector<TensorPage*> pages = tabs_.pages();
    std::erase_if(pages, [&](const TensorPage* page) { return page->model().document().get() != &document; });
    return pages;
}

std::vector<std::string> StepFollower::shown_names(const Document& document) const {
    std::vector<std::string> names;
    for (const TensorPage* page : pages_of(document)) names.push_back(page->model().tensor().name);
    return names;
}

void StepFollower::follow_step(const std::shared_ptr<Document>& document, const StepEffect& effect,
                               Editing::Cause cause) {
    if (std::ranges::count(workspace_.documents(), document) == 0) return;
    Overview& overview = overviews_.of(*document);
    if (effect.changes_structure || cause == Editing::Cause::Leap || !effect.name) {
        overview.restart(document);
    } else {
        overview.note_edit(*effect.name);
    }
    for (TensorPage* page : pages_of(*document)) {
        page->model().refresh();
        if (page->model().tensor().name == effect.name) tabs_.keep(page);
    }
    if (!effect.changes_structure) return reveal(document, effect, cause);
    contents_.relist(*document, document);
    reopen_tabs(document, [this, document, effect, cause] { reveal(document, effect, cause); });
}

void StepFollower::follow_save(const std::shared_ptr<Document>& document) {
    if (std::ranges::count(workspace_.documents(), document) == 0) return;
    // The format has the last word on what an added tensor is.
    if (document->positions().size == 0) contents_.relist(*document, document);
    reopen_tabs(document, {});
}

void StepFollower::reopen_tabs(const std::shared_ptr<Document>& document, const std::function<void()>& then) {
    std::vector<std::string> names;
    for (TensorPage* page : pages_of(*document)) {
        const OpenTensor& tensor = page->model().tensor();
        const auto name = document->present_name(tensor);
        if (!name) {
            tabs_.close(page);
        } else if (!document->is_current(tensor)) {
            names.push_back(*name);
        }
    }
    workspace_.open_tensors(document, names, [this, document, then](const Workspace::Tensors& tensors) {
        for (TensorPage* page : pages_of(*document)) {
            const auto name = document->present_name(page->model().tensor());
            if (name && tensors.contains(*name)) page->model().rebind(document, tensors.at(*name));
        }
        emit rebound();
        if (then) then();
    });
}

void StepFollower::reveal(const std::shared_ptr<Document>& document, const StepEffect& effect, Editing::Cause cause) {
    if (!effect.name) return;
    const auto position = cause == Editing::Cause::NewStep ? std::nullopt : effect.position;
    const TensorPage* page = tabs_.current();
    const bool is_shown = page != nullptr && page->model().document() == document &&
                          (page->model().tensor().name == *effect.name || page->model().tensor().draft == effect.draft);
    if (is_shown && position) page->model().reveal(*position);
    // A name may be that of a group, or of the file.
    if (!is_shown && (position || (effect.changes_structure && !effect.name->empty())))
        workspace_.pick(
            {.document = document, .name = *effect.name, .keep = true, .storage_position = position, .may_fail = true});
}

void StepFollower::follow_replacement(const Document& document, const std::shared_ptr<Document>& successor,
                                      const Workspace::Tensors& tensors) {
    // The tree asks the overviews about its documents, so these two change together.
    overviews_.hand_over(document, successor);
    contents_.relist(document, successor);
    for (TensorPage* page : pages_of(document)) {
        const auto tensor = tensors.find(page->model().tensor().name);
        tensor != tensors.end() ? page->model().rebind(successor, tensor->second) : tabs_.close(page);
    }
    emit rebound();
}

}  // namespace loupe::ui
