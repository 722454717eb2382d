#pragma once

#include <QWidget>

#include "ui/models/editing.h"
#include "ui/models/tab_model.h"
#include "ui/panels/form_dialog.h"

namespace loupe::ui {

/// Changes to what a file holds, and edits that take values from another file.
class StructureCommands : public QObject {
    Q_OBJECT

public:
    using DocumentPtr = std::shared_ptr<Document>;

    StructureCommands(QWidget& window, Services& services, Editing& editing, Tasks& tasks)
        : window_(window), services_(services), editing_(editing), tasks_(tasks) {}

    // `name` is that of a tensor or group. Each of these says so if the format cannot hold the change.
    void ask_rename(const DocumentPtr& document, const std::string& name);
    void ask_duplicate(const DocumentPtr& document, const std::string& name);
    void remove(const DocumentPtr& document, const std::string& name);
    /// `group` may be "".
    void ask_add(const DocumentPtr& document, const std::string& group);
    void ask_add_from_file(const DocumentPtr& document, const std::string& group);
    void show_attributes(const DocumentPtr& document, const std::string& name);

    /// Proposes the tab's view as the tensor.
    void ask_make_permanent(const TabModel& model);
    /// The selection if it has several cells, or else the whole tensor.
    void ask_replace_from_file(const TabModel& model);

signals:
    /// The document's format cannot hold a change, but another could.
    void refused(const std::shared_ptr<loupe::Document>& document, const QString& message);
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    bool allows(const DocumentPtr& document, Step::Kind kind, const std::string& name);
    /// Calls `then` with the path and the tensors' names of a file that the user picks.
    void ask_source(const Document& document, const std::function<void(const QString&, const QStringList&)>& then);

    QWidget& window_;
    Services& services_;
    Editing& editing_;
    Tasks& tasks_;
};

}  // namespace loupe::ui
