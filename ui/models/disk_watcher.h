#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

#include <map>

#include "ui/models/workspace.h"

namespace loupe::ui {

/// Notices what other programs do to the open files. It polls, which also works on network disks.
class DiskWatcher : public QObject {
    Q_OBJECT

public:
    /// A document for which `is_busy` holds is being saved, and is left alone.
    DiskWatcher(Workspace& workspace, std::function<bool(const Document&)> is_busy);

    DiskState state_of(const Document& document) const;

signals:
    /// At each look while a file is not what its document opened, and once when it is again.
    void noticed(const std::shared_ptr<loupe::Document>& document);

private:
    struct Sighting {
        DiskState state = DiskState::Same;
        std::uint64_t revision = 0;
        /// By a second look. A program that replaces a file may delete it first.
        bool is_confirmed = false;
    };
    using Sightings = std::map<std::shared_ptr<Document>, Sighting>;

    static constexpr int file_period_ms = 500;

    void look_soon();
    void look();
    void report(const Sightings& sightings);

    Workspace& workspace_;
    std::function<bool(const Document&)> is_busy_;
    std::map<const Document*, Sighting> last_;
    /// Its own, since a disk that does not answer must hold up nothing else.
    Background background_;
    QTimer timer_;
    QElapsedTimer since_files_;
    Job looking_;
};

}  // namespace loupe::ui
