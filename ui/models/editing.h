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

    void undo(const DocumentPtr& document) { follow(document, document->undo(), Cause::Move); }
    void redo(const DocumentPtr& document) { follow(document, document->redo(), Cause::Move); }
    void go_to(const DocumentPtr& document, std::int64_t position);
    void revert(const DocumentPtr& document) { follow(document, document->revert(), Cause::Leap); }

    /// For a document that comes with unsaved steps.
    void check_soon(const DocumentPtr& document);
    void forget(const Document& document) { checks_.erase(&document); }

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
    struct Check {
        Check(Services& services, std::function<void()> start)
            : scan(services.background, services.scans), lull(services.background, std::move(start)) {}

        Scan scan;
        Lull lull;
    };

    void start(const DocumentPtr& document, const QString& title, std::function<StepEffect(Progress&)> work,
               Ended ended);
    void follow(const DocumentPtr& document, const StepEffect& effect, Cause cause);

    Services& services_;
    Tasks& tasks_;
    std::map<const Document*, Check> checks_;
};

}  // namespace loupe::ui
