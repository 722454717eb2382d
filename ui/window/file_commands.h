#pragma once

#include <QWidget>

#include "ui/common/offer.h"
#include "ui/models/tasks.h"
#include "ui/models/workspace.h"

namespace loupe::ui {

/// The ways to open a file.
class FileCommands : public QObject {
    Q_OBJECT

public:
    FileCommands(QWidget& window, Services& services, Workspace& workspace, Tasks& tasks);

    void open(const QStringList& paths);
    void ask_open();
    void ask_open_folder();
    void ask_open_url();
    void ask_open_raw();
    /// Opens the file of the samples, on the one for this mode.
    void open_sample(Mode mode);

    /// Tells why a file did not open, and offers to read it as raw bytes.
    void offer_raw(const std::filesystem::path& path, const QString& message);
    /// For a document that has named a file outside its folder; nothing for any other.
    Offers external_offers(const std::shared_ptr<Document>& document);

protected:
    /// The Finder and the Dock ask for files with events.
    bool eventFilter(QObject* watched, QEvent* event) override;

signals:
    void noted(const QString& note);
    /// To read it anew, with these options.
    void reopening_requested(const std::shared_ptr<loupe::Document>& document, const loupe::OpenOptions& options);
    void failed(const QString& message, const loupe::ui::Offers& offers = {});

private:
    void offer_download(const std::filesystem::path& url, const QString& message);
    QString last_folder() const;
    void ask_layout(const std::filesystem::path& path);

    QWidget& window_;
    Services& services_;
    Workspace& workspace_;
    Tasks& tasks_;
    RawLayout last_layout_;
};

}  // namespace loupe::ui
