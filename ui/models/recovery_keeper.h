#pragma once

#include <QObject>
#include <QTimer>

#include <map>

#include "core/document/recovery.h"
#include "ui/common/background.h"

namespace loupe::ui {

/// Keeps the unsaved steps of each open document in a recovery file. What is not discarded outlives it.
class RecoveryKeeper : public QObject {
    Q_OBJECT

public:
    RecoveryKeeper();

    static std::filesystem::path folder();

    /// After a step or a save. `then` is called once the file holds the present state.
    void update(const std::shared_ptr<Document>& document, std::function<void()> then = {});
    /// A new path for values that the document's steps load. The file goes with the recovery file.
    std::filesystem::path new_spool(const std::shared_ptr<Document>& document);
    /// For a document that was opened again, with or without its steps.
    void hand_over(const Document& document, const std::shared_ptr<Document>& successor);
    /// For a document whose edits are saved or given up.
    void discard(const Document& document);
    /// The same for all. It waits for the disk, so it is for the window's end.
    void discard_all();

    /// Those that earlier runs left.
    void list_left_over(std::function<void(std::vector<Recoverable>)> found);

    bool is_idle() const { return !timer_.isActive() && background_.is_idle(); }

signals:
    void failed(const QString& message);

private:
    struct Kept {
        std::shared_ptr<Document> document;
        std::shared_ptr<RecoveryFile> file = std::make_shared<RecoveryFile>(folder());
        std::vector<std::filesystem::path> spools;
        bool is_behind = false;
        bool has_failed = false;
        std::vector<std::function<void()>> waiting;
        std::optional<Job> writing;
    };

    Kept& kept_for(const std::shared_ptr<Document>& document);
    void write(const std::shared_ptr<Kept>& kept);

    /// Its own, so that neither a save nor a scan can hold it up.
    Background background_;
    std::map<const Document*, std::shared_ptr<Kept>> kept_;
    std::map<std::shared_ptr<Kept>, Job> discarding_;
    QTimer timer_;
    Job listing_;
};

}  // namespace loupe::ui
