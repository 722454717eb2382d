#include "ui/models/disk_watcher.h"

#include <algorithm>

namespace loupe::ui {

DiskWatcher::DiskWatcher(Workspace& workspace, std::function<bool(const Document&)> is_busy)
    : workspace_(workspace), is_busy_(std::move(is_busy)) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &DiskWatcher::look);
    connect(&workspace, &Workspace::document_added, this, &DiskWatcher::look_soon);
    connect(&workspace, &Workspace::document_closed, this, [this](const Document& gone) { last_.erase(&gone); });
    connect(&workspace, &Workspace::document_replaced, this, [this](const Document& gone) { last_.erase(&gone); });
}

DiskState DiskWatcher::state_of(const Document& document) const {
    const auto found = last_.find(&document);
    return found != last_.end() && found->second.is_confirmed ? found->second.state : DiskState::Same;
}

void DiskWatcher::look_soon() {
    // A training loop's updates should look live, and asking about them costs no I/O.
    const auto is_live = [](const auto& document) { return document->input()->live() != nullptr; };
    timer_.start(std::ranges::any_of(workspace_.documents(), is_live) ? 100 : file_period_ms);
}

void DiskWatcher::look() {
    if (workspace_.documents().empty()) return;
    std::vector<std::shared_ptr<Document>> due = workspace_.documents();
    if (timer_.interval() < file_period_ms && since_files_.isValid() && !since_files_.hasExpired(file_period_ms)) {
        std::erase_if(due, [](const auto& document) { return !document->input()->live(); });
    } else {
        since_files_.start();
    }
    looking_ = background_.run(
        Priority::Bulk,
        [documents = std::move(due)](Progress&) {
            Sightings sightings;
            for (const auto& document : documents) {
                Sighting& sighting = sightings[document] = {.revision = document->positions().revision};
                try {
                    sighting.state = document->disk_state();
                } catch (const Error&) {
                    // A network disk says so of a file that another machine replaced.
                    sighting.state = DiskState::Changed;
                }
            }
            return sightings;
        },
        [this](Sightings sightings) {
            report(sightings);
            background_.release(std::make_shared<Sightings>(std::move(sightings)));
            look_soon();
        },
        [this](const Error&) { look_soon(); });
}

void DiskWatcher::report(const Sightings& sightings) {
    for (auto [document, sighting] : sightings) {
        if (std::ranges::count(workspace_.documents(), document) == 0) continue;
        // Our own save changes the file too.
        if (is_busy_(*document) || document->positions().revision != sighting.revision) continue;
        const Sighting before = last_[document.get()];
        sighting.is_confirmed =
            sighting.state != DiskState::Same && (before.state != DiskState::Same || document->input()->live());
        last_[document.get()] = sighting;
        if (sighting.is_confirmed || before.is_confirmed) emit noticed(document);
    }
}

}  // namespace loupe::ui
