#include "ui/models/recovery_keeper.h"

#include <QStandardPaths>
#include <QUuid>

#include "ui/common/text.h"

namespace loupe::ui {
namespace {

namespace fs = std::filesystem;

void remove_files(RecoveryFile& file, const std::vector<fs::path>& spools) {
    file.discard();
    std::error_code ignored;
    for (const fs::path& spool : spools) fs::remove(spool, ignored);
}

/// Those of a run that died, once its steps are restored or given up. Another window may be using recent ones.
void remove_old_spools(const fs::path& folder) {
    constexpr std::chrono::days age_limit(30);
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const bool is_old = entry.last_write_time(ignored) < fs::file_time_type::clock::now() - age_limit;
        if (is_old && entry.path().extension() == ".npy") fs::remove(entry.path(), ignored);
    }
}

}  // namespace

RecoveryKeeper::RecoveryKeeper() {
    timer_.setSingleShot(true);
    timer_.setInterval(200);
    connect(&timer_, &QTimer::timeout, this, [this] {
        for (const auto& [document, kept] : kept_) {
            if (kept->is_behind && !kept->writing) write(kept);
        }
    });
}

fs::path RecoveryKeeper::folder() {
    return path_of(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/tensorloupe/recovery");
}

RecoveryKeeper::Kept& RecoveryKeeper::kept_for(const std::shared_ptr<Document>& document) {
    std::shared_ptr<Kept>& kept = kept_[document.get()];
    if (!kept) kept = std::make_shared<Kept>(Kept{document});
    return *kept;
}

void RecoveryKeeper::update(const std::shared_ptr<Document>& document, std::function<void()> then) {
    Kept& kept = kept_for(document);
    kept.is_behind = true;
    if (then) kept.waiting.push_back(std::move(then));
    // Later steps do not put it off.
    if (!timer_.isActive()) timer_.start();
}

void RecoveryKeeper::write(const std::shared_ptr<Kept>& kept) {
    kept->is_behind = false;
    // The job goes with its owner.
    const auto finish = [this, own = kept.get()](bool has_failed) {
        own->writing.reset();
        own->has_failed = has_failed;
        if (own->is_behind && !timer_.isActive()) timer_.start();
    };
    kept->writing = background_.run(
        Priority::Task,
        [file = kept->file, document = kept->document](Progress&) {
            file->update(*document);
            return true;
        },
        [finish, waiting = std::exchange(kept->waiting, {})](bool) {
            finish(false);
            for (const auto& then : waiting) then();
        },
        [this, finish, had_failed = kept->has_failed](const Error& error) {
            finish(true);
            if (!had_failed)
                emit failed(QString("The edits would not survive a crash, so save them soon: ") + error.what());
        });
}

fs::path RecoveryKeeper::new_spool(const std::shared_ptr<Document>& document) {
    const QString name = "pasted-" + QUuid::createUuid().toString(QUuid::Id128).left(12) + ".npy";
    return kept_for(document).spools.emplace_back(folder() / path_of(name));
}

void RecoveryKeeper::hand_over(const Document& document, const std::shared_ptr<Document>& successor) {
    auto node = kept_.extract(&document);
    if (!node) return;
    background_.release(std::exchange(node.mapped()->document, successor));
    node.key() = successor.get();
    kept_.insert(std::move(node));
    update(successor);
}

void RecoveryKeeper::discard(const Document& document) {
    auto node = kept_.extract(&document);
    if (!node) return;
    const std::shared_ptr<Kept> kept = std::move(node.mapped());
    kept->writing.reset();
    background_.release(std::move(kept->document));
    discarding_[kept] = background_.run(
        Priority::Task,
        [file = kept->file, spools = kept->spools](Progress&) {
            remove_files(*file, spools);
            return true;
        },
        [this, kept](bool) { discarding_.erase(kept); }, [this, kept](const Error&) { discarding_.erase(kept); });
}

void RecoveryKeeper::discard_all() {
    for (const auto& [document, kept] : kept_) remove_files(*kept->file, kept->spools);
    for (const auto& [kept, job] : discarding_) remove_files(*kept->file, kept->spools);
}

void RecoveryKeeper::list_left_over(std::function<void(std::vector<Recoverable>)> found) {
    listing_ = background_.run(
        Priority::Task,
        [place = folder()](Progress&) {
            std::vector<Recoverable> left = list_recoverable(place);
            if (left.empty()) remove_old_spools(place);
            return left;
        },
        std::move(found), [this](const Error& error) { emit failed(error.what()); });
}

}  // namespace loupe::ui
