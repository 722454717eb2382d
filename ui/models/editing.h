#pragma once

#include <QObject>

#include <map>

#include "core/document/document.h"
#include "ui/common/lull.h"
#include "ui/common/services.h"
#include "ui/models/tasks.h"

namespace loupe::ui {

/// Every change to a document's history passes here, so that the window can follow it. Steps whose results depend on
/// the data are checked in the background.
class Editing : public QObject {
    Q_OBJECT

public:
    using DocumentPtr = std::shared_ptr<Document>;
    /// Gets null for success.
    using Ended = std::function<void(const Error*)>;

    Editing(Services& services, Tasks& tasks) : services_(services), tasks_(tasks) {}

    /// All of them or none, each as a step. A mistake is thrown, except in one that loads: that runs in the background.
    void apply(const DocumentPtr& document, const OpenTensor& tensor, const std::vector<std::string>& statements);
    /// In the background. Without `ended`, a failure is signalled.
    void apply(const DocumentPtr& document, const OpenTensor& tensor, const QString& title,
               std::function<std::vector<std::string>(Progress&)> write_statements, Ended ended = {});
    void take(const DocumentPtr& document, const Step& step, Ended ended = {});

    // These signal a failure. The statements of one `apply` are undone and redone together.
    void undo(const DocumentPtr& document);
    void redo(const DocumentPtr& document);
    void go_to(const DocumentPtr& document, std::int64_t position);
    void revert(const DocumentPtr& document);

    /// Whether a step is being taken in the background.
    bool is_busy() const { return busy_count_ > 0; }
    /// For a document that comes with unsaved steps.
    void check_soon(const DocumentPtr& document);
    void forget(const Document& document);

    /// A Move undoes or redoes one step, and a Leap any number.
    enum class Cause { NewStep, Move, Leap };

signals:
    void stepped(const std::shared_ptr<loupe::Document>& document, const loupe::StepEffect& effect,
                 loupe::ui::Editing::Cause cause);
    /// An unsaved step has a result that does not fit, so the document cannot be saved.
    void check_failed(const std::shared_ptr<loupe::Document>& document, const QString& message);
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    /// What some statements have done, and how many steps they took.
    struct Taken {
        StepEffect effect;
        std::int64_t count = 1;
    };
    struct Check {
        Check(Services& services, std::function<void()> start)
            : scan(services.background, services.scans), lull(services.background, std::move(start)) {}

        Scan scan;
        Lull lull;
    };

    void start(const DocumentPtr& document, const QString& title, std::function<Taken(Progress&)> work, Ended ended);
    static Taken apply_all(Document& document, const OpenTensor& tensor, const std::vector<Statement>& statements);
    void follow_new(const DocumentPtr& document, const Taken& taken);
    void move(const DocumentPtr& document, const std::function<StepEffect()>& step, Cause cause);
    void follow(const DocumentPtr& document, const StepEffect& effect, Cause cause);

    Services& services_;
    Tasks& tasks_;
    std::map<const Document*, Check> checks_;
    /// The first and the last position of steps that belong together.
    std::map<const Document*, std::map<std::int64_t, std::int64_t>> groups_;
    int busy_count_ = 0;
};

}  // namespace loupe::ui
