#pragma once

#include <QElapsedTimer>
#include <QObject>

#include <vector>

#include "core/formats/input.h"
#include "core/jobs/current_stop.h"
#include "ui/common/background.h"

namespace loupe::ui {

/// Long reading that the window started by itself, for the status bar to show and cancel.
class Scans : public QObject {
    Q_OBJECT

public:
    struct Entry {
        QString title;
        Progress progress;
        QElapsedTimer age;
        bool is_over = false;
    };

    std::shared_ptr<Entry> add(const QString& title);
    /// Null if none is running.
    std::shared_ptr<Entry> oldest();

signals:
    void started();

private:
    std::vector<std::shared_ptr<Entry>> entries_;
};

/// A Job that is listed in Scans. Unlike a Task, it is dropped without a word when its owner moves on.
class Scan {
public:
    Scan(Background& background, Scans& scans) : background_(background), scans_(scans) {}
    ~Scan() { stop(); }
    Scan(const Scan&) = delete;
    Scan& operator=(const Scan&) = delete;

    /// As Background::run, in place of any earlier work. If the user cancels it, `failed` gets Cancelled.
    template <class Work, class Done>
    void start(const QString& title, Priority priority, Work work, Done done,
               std::function<void(const Error&)> failed) {
        stop();
        entry_ = scans_.add(title);
        job_ = background_.run(
            priority,
            [entry = entry_, work = std::move(work)](Progress&) {
                const StopScope scope(entry->progress.stop());
                throw_if_stopped(entry->progress.stop());
                return work(entry->progress);
            },
            [this, done = std::move(done)](auto result) {
                stop();
                done(std::move(result));
            },
            [this, failed = std::move(failed)](const Error& error) {
                stop();
                failed(error);
            });
    }

    void stop();
    bool is_running() const { return entry_ != nullptr; }

private:
    Background& background_;
    Scans& scans_;
    std::shared_ptr<Scans::Entry> entry_;
    Job job_;
};

/// How long a picture may stay on screen, against flicker, after its values have changed.
constexpr int outdated_picture_ms = 150;

/// Reading more than this, for anything but the picture, waits for a click.
constexpr double most_unasked_scan_bytes = 2.0 * (1 << 30);
/// The same for the values of this input.
inline double unasked_scan_bytes(const Input& input) {
    return input.is_far() ? 0 : most_unasked_scan_bytes;
}

}  // namespace loupe::ui
