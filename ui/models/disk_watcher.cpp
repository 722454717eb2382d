#include "ui/models/disk_watcher.h"

#include <algorithm>

namespace loupe::ui {

DiskWatcher::DiskWatcher(Workspace& workspace, std::function<bool(const Document&)> is_busy)
    : workspace_(workspace), is_busy_(std::move(is_busy)) {
    timer_.setSingleShot(true);
    timer_.setInterval(500);
    connect(&timer_, &QTimer::timeout, this, &DiskWatcher::look);
    connect(&workspace, &Workspace::document_added, &timer_, qOverload<>(&QTimer::start));
    connect(&workspace, &Workspace::document_closed, this, [this](const Document& gone) { last_.erase(&gone); });
    connect(&workspace, &Workspace::document_replaced, this, [this](const Document& gone) { last_.erase(&gone); });
}

DiskState DiskWatcher::state_of(const Document& document) const {
    const auto found = last_.find(&document);
    return found != last_.end() && found->second.is_confirmed ? found->second.state : DiskState::Same;
}

void DiskWatcher::look() {
    if (workspace_.documents().empty()) return;
    looking_ = background_.run(
        Priority::Bulk,
        [documents = workspace_.documents()](Progress&) {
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
            timer_.start();
        },
        [this](const Error&) { timer_.start(); });
}

void DiskWatcher::report(const Sightings& sightings) {
    for (auto [document, sighting] : sightings) {
        if (std::ranges::count(workspace_.documents(), document) == 0) continue;
        // Our own save changes the file too.
        if (is_busy_(*document) || document->positions().revision != sighting.revision) continue;
        const Sighting before = last_[document.get()];
        sighting.is_confirmed = sighting.state != DiskState::Same && before.state != DiskState::Same;
        last_[document.get()] = sighting;
        if (sighting.is_confirmed || before.is_confirmed) emit noticed(document);
    }
}

}  // namespace loupe::ui
