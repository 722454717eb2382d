#pragma once

#include "ui/models/contents_model.h"
#include "ui/models/editing.h"
#include "ui/window/tab_area.h"

namespace loupe::ui {

/// Brings the tabs, the tree and the overview up to date with a document that has changed.
class StepFollower : public QObject {
    Q_OBJECT

public:
    StepFollower(Workspace& workspace, TabArea& tabs, ContentsModel& contents, Overviews& overviews)
        : workspace_(workspace), tabs_(tabs), contents_(contents), overviews_(overviews) {}

    /// It also shows what was undone, redone or added.
    void follow_step(const std::shared_ptr<Document>& document, const StepEffect& effect, Editing::Cause cause);
    void follow_save(const std::shared_ptr<Document>& document);
    /// The tabs keep their views, on `tensors` by their names.
    void follow_replacement(const Document& document, const std::shared_ptr<Document>& successor,
                            const Workspace::Tensors& tensors);

    /// Of the document's tabs.
    std::vector<std::string> shown_names(const Document& document) const;

signals:
    /// A tab has another tensor or name, or attributes may have changed.
    void rebound();

private:
    std::vector<TensorPage*> pages_of(const Document& document) const;
    void reopen_tabs(const std::shared_ptr<Document>& document, const std::function<void()>& then);
    void reveal(const std::shared_ptr<Document>& document, const StepEffect& effect, Editing::Cause cause);

    Workspace& workspace_;
    TabArea& tabs_;
    ContentsModel& contents_;
    Overviews& overviews_;
};

}  // namespace loupe::ui
