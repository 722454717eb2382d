#pragma once

#include <QWidget>

#include <functional>
#include <map>

#include "ui/models/editing.h"
#include "ui/window/tab_area.h"

namespace loupe::ui {

/// Saving and closing, with the questions that they raise.
class SaveCommands : public QObject {
    Q_OBJECT

public:
    using DocumentPtr = std::shared_ptr<Document>;
    using Then = std::function<void()>;

    SaveCommands(QWidget& window, Workspace& workspace, TabArea& tabs, Editing& editing, Tasks& tasks)
        : window_(window), workspace_(workspace), tabs_(tabs), editing_(editing), tasks_(tasks) {}

    /// These call `then` if the file ends up saved.
    void save(const DocumentPtr& document, const Then& then = {});
    void ask_save_as(const DocumentPtr& document, const Then& then = {});
    /// In place, whatever the size.
    void patch(const DocumentPtr& document) { start({document, {.patches = true}, {}, true}); }
    bool is_saving(const Document& document) const { return saving_.contains(&document); }

    /// These ask about unsaved edits first; for a tab, only if it is the last of its file.
    void close_tab(TensorPage* page);
    void close_file(const DocumentPtr& document);
    /// Calls `then` once the edits of every file are saved or given up, unless the user cancels or a save fails.
    void settle_all_edits(const Then& then) { settle_edits(nullptr, {}, then); }

signals:
    void saved(const std::shared_ptr<loupe::Document>& document);
    /// To read the file anew and take the unsaved steps on it.
    void rebase_requested(const std::shared_ptr<loupe::Document>& document);
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    enum class Question { None, Cache, Replaced, Changed, Patch };
    struct Attempt {
        DocumentPtr document;
        SaveOptions options;
        Then then;
        bool has_chosen_method = false;
        bool accepts_cache = false;
    };

    /// It does I/O.
    static Question question_before(const Attempt& attempt);
    void start(const Attempt& attempt);
    void ask_copy(const DocumentPtr& document, const Then& then, const std::filesystem::path& folder);
    /// Of one document, or of all for null. `given_up` has the revisions at which the user discarded them.
    void settle_edits(const DocumentPtr& only, std::map<DocumentPtr, std::uint64_t> given_up, const Then& then);
    void ask(Question question, Attempt attempt);

    QWidget& window_;
    Workspace& workspace_;
    TabArea& tabs_;
    Editing& editing_;
    Tasks& tasks_;
    /// For each document that is being saved, the saves that were asked for meanwhile.
    std::map<const Document*, std::vector<Then>> saving_;
};

}  // namespace loupe::ui
