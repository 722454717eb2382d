#pragma once

#include <QObject>

#include <functional>
#include <list>

#include "ui/common/background.h"

namespace loupe::ui {

/// Long work that the user asked for, such as a save. The status bar shows it and can cancel it.
class Tasks : public QObject {
    Q_OBJECT

public:
    /// Work that changes a file where it lies runs Alone: after the tasks before it, and before those after it.
    enum class Company { Any, Alone };

    struct Task {
        QString title;
        std::shared_ptr<Progress> progress;
        Company company;
        /// Null once it is under way.
        std::function<Job()> launch;
        Job job;
    };

    explicit Tasks(Background& background) : background_(background) {}
    ~Tasks() override;

    /// `ended` is called once on the window's thread, with null for success. A cancel that comes too late to stop
    /// the work ends in success.
    void start(const QString& title, std::function<void(Progress&)> work, std::function<void(const Error*)> ended,
               Company company = Company::Any);

    /// The oldest first.
    const std::list<Task>& running() const { return running_; }

signals:
    void changed();

private:
    void launch_those_ready();

    Background& background_;
    std::list<Task> running_;
};

}  // namespace loupe::ui
