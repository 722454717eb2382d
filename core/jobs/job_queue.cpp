#include "core/jobs/job_queue.h"

#include <algorithm>

#include "core/jobs/current_stop.h"
#include "core/jobs/screen_work.h"

namespace loupe {

JobQueue::JobQueue(int width) : width_(static_cast<std::size_t>(std::max(width, 1))) {}

JobQueue::~JobQueue() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
        for (Lane& lane : lanes_) {
            for (Entry& entry : lane.waiting) entry.progress->cancel();
            for (const auto& progress : lane.running) progress->cancel();
        }
    }
    work_ready_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

std::shared_ptr<Progress> JobQueue::submit(Priority priority, Job job) {
    auto progress = std::make_shared<Progress>();
    {
        const std::lock_guard lock(mutex_);
        lanes_[static_cast<std::size_t>(priority)].waiting.push_back({std::move(job), progress});
        if (closing_) {
            progress->cancel();
        } else {
            start_thread_if_needed();
        }
    }
    work_ready_.notify_one();
    return progress;
}

void JobQueue::wait_until_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return is_idle(); });
}

JobQueue::Lane* JobQueue::next_lane() {
    const Lane& visible = lanes_[static_cast<std::size_t>(Priority::Visible)];
    const Lane& nearby = lanes_[static_cast<std::size_t>(Priority::Nearby)];
    for (Lane& lane : lanes_) {
        const bool must_yield = &lane == &nearby && !visible.waiting.empty();
        if (!lane.waiting.empty() && lane.running.size() < width_ && !must_yield) return &lane;
    }
    return nullptr;
}

bool JobQueue::is_idle() const {
    return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.waiting.empty() && lane.running.empty(); });
}

void JobQueue::start_thread_if_needed() {
    std::size_t needed = 0;
    for (const Lane& lane : lanes_) needed += std::min(width_, lane.waiting.size() + lane.running.size());
    if (threads_.size() < needed) threads_.emplace_back([this] { work(); });
}

void JobQueue::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        Lane* lane = nullptr;
        work_ready_.wait(lock, [&] { return (lane = next_lane()) != nullptr || closing_; });
        if (lane == nullptr) return;
        Entry entry = std::move(lane->waiting.front());
        lane->waiting.pop_front();
        lane->running.push_back(entry.progress);
        if (next_lane() != nullptr) work_ready_.notify_one();

        lock.unlock();
        const PriorityScope priority(static_cast<Priority>(lane - lanes_.data()));
        const bool is_for_screen = current_priority() <= Priority::Nearby;
        if (is_for_screen) note_screen_work();
        if (const StopScope stop(entry.progress->stop()); !entry.progress->is_cancelled()) entry.job(*entry.progress);
        if (is_for_screen) note_screen_work();
        entry.job = nullptr;
        lock.lock();

        std::erase(lane->running, entry.progress);
        if (is_idle()) idle_.notify_all();
    }
}

}  // namespace loupe
