#pragma once

#include <QWidget>

#include "core/document/export.h"
#include "ui/models/tasks.h"
#include "ui/models/workspace.h"

namespace loupe::ui {

/// Writes views, files and new tensors in any format that can be exported.
class ExportCommands : public QObject {
    Q_OBJECT

public:
    ExportCommands(QWidget& window, Workspace& workspace, Tasks& tasks)
        : window_(window), workspace_(workspace), tasks_(tasks) {}

    void ask_export(const TabModel& model, const ViewExpression& view);
    /// A group, or the whole file for nothing.
    void ask_export_all(const std::shared_ptr<Document>& document, const std::optional<std::string>& group);
    /// Makes a file of one constant tensor, and opens it.
    void ask_new_file();

signals:
    void succeeded(const QString& news);
    /// Of what the target holds in another form, or not at all.
    void noted(const QString& notes);
    void failed(const QString& message);

private:
    void start(const std::shared_ptr<Document>& document, const ExportRequest& request);
    void report(const Error& error);

    QWidget& window_;
    Workspace& workspace_;
    Tasks& tasks_;
    QString last_suffix_ = "npy";
};

}  // namespace loupe::ui
