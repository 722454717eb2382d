#include "ui/models/tasks.h"

namespace loupe::ui {

Tasks::~Tasks() {
    for (const Task& task : running_) task.progress->cancel();
}

void Tasks::start(const QString& title, std::function<void(Progress&)> work, std::function<void(const Error*)> ended,
                  Company company) {
    // The task has a Progress of its own, since cancelling the job's would also drop the news of its end.
    const auto task = running_.insert(running_.end(), {title, std::make_shared<Progress>(), company});
    const auto end = [this, task, ended = std::move(ended)](const Error* error) {
        running_.erase(task);
        launch_those_ready();
        ended(error);
        emit changed();
    };
    const auto run = [work = std::move(work), progress = task->progress](Progress&) {
        throw_if_stopped(progress->stop());
        work(*progress);
        return true;
    };
    task->launch = [this, run, end] {
        return background_.run(
            Priority::Task, run, [end](bool) { end(nullptr); }, [end](const Error& error) { end(&error); });
    };
    launch_those_ready();
    emit changed();
}

void Tasks::launch_those_ready() {
    for (Task& task : running_) {
        const bool is_alone = task.company == Company::Alone;
        if (is_alone && &task != &running_.front()) return;
        if (task.launch) task.job = std::exchange(task.launch, nullptr)();
        if (is_alone) return;
    }
}

}  // namespace loupe::ui
