#include "core/compute/parallel.h"

#ifndef LOUPE_PLAIN_THREADS
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/jobs/current_stop.h"
#include "core/jobs/machine.h"
#include "core/jobs/priority.h"

namespace loupe {
namespace {

/// Enough parts to even out uneven work, and few enough that each stays a long run.
constexpr std::int64_t parts_per_thread = 16;

/// 0 stands for all cores.
std::atomic<int> thread_limit = 0;

#ifdef LOUPE_PLAIN_THREADS

void run_on_threads(int threads, const std::function<void()>& work) {
    std::vector<std::jthread> helpers;
    for (int helper = 1; helper < threads; ++helper) helpers.emplace_back(work);
    work();
}

#else

/// Keeps oneTBB's pool within the limit however many loops run at once.
void apply_thread_limit() {
    static std::mutex mutex;
    static std::unique_ptr<tbb::global_control> control;
    static int applied = 0;
    const std::scoped_lock lock(mutex);
    const int limit = thread_limit;
    if (limit == applied) return;
    applied = limit;
    control.reset();
    if (limit > 0) control = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, limit);
}

void run_on_threads(int threads, const std::function<void()>& work) {
    apply_thread_limit();
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(
            0, threads, [&](int) { work(); }, tbb::simple_partitioner());
    });
}

#endif

}  // namespace

int thread_count() {
    static const int cores = platform::usable_cores();
    const int limit = thread_limit;
    return limit > 0 ? limit : cores;
}

void set_thread_count(int count) {
    thread_limit = std::max(count, 0);
}

void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& body) {
    if (count <= 0) return;
    const std::int64_t whole_grains = count / std::max<std::int64_t>(grain, 1);
    const int threads = whole_grains < 2 ? 1 : static_cast<int>(std::min<std::int64_t>(thread_count(), whole_grains));
    if (threads == 1) {
        body(0, count);
        return;
    }

    const std::int64_t parts = std::min(whole_grains, threads * parts_per_thread);
    const auto start_of = [&](std::int64_t part) { return part * (count / parts) + std::min(part, count % parts); };
    std::atomic<std::int64_t> next_part = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    // No exception reaches oneTBB: it would cancel the loops nested in other parts, which would return half done.
    run_on_threads(threads, [&, priority = current_priority(), stop = current_stop()] {
        const PriorityScope scope(priority);
        const StopScope stop_scope(stop);
        try {
            for (std::int64_t part = next_part++; part < parts && !failed; part = next_part++) {
                body(start_of(part), start_of(part + 1));
            }
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace loupe
