#include "core/analysis/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "core/analysis/scan_blocks.h"
#include "core/analysis/scan_worker.h"
#include "core/compute/parallel.h"
#include "core/jobs/current_stop.h"

namespace loupe::scan {
namespace {

/// The threads start once this many blocks are known.
constexpr std::int64_t batch_blocks = 256;
/// The chunks that are decoded at once take no more than this, unless one alone does.
constexpr double most_chunk_bytes = 256 << 20;
/// Fewer elements than this are not worth another thread.
constexpr std::int64_t elements_per_thread = 1 << 16;

/// Runs commits in the order of their numbers, whichever order they come in.
class Committer {
public:
    void add(std::int64_t number, std::vector<Job::Commit> commits) {
        const std::lock_guard lock(mutex_);
        waiting_.emplace(number, std::move(commits));
        while (!waiting_.empty() && waiting_.begin()->first == next_) {
            const auto ready = waiting_.extract(waiting_.begin());
            for (const Job::Commit& commit : ready.mapped()) commit();
            ++next_;
        }
    }

private:
    std::mutex mutex_;
    std::map<std::int64_t, std::vector<Job::Commit>> waiting_;
    std::int64_t next_ = 0;
};

/// Collects stored parts, and has threads take their blocks.
class Scan {
public:
    Scan(Job& job, Progress& progress) : context_{job, progress} {
        for (int number = 0; number < thread_count(); ++number) workers_.emplace_back(context_);
    }

    void add(const Part& part) {
        const bool is_wanted = context_.job.wants(part.places);
        if (is_wanted && !part.constant) {
            if (!context_.job.take_in_place(part, context_.progress)) enqueue(part);
            return;
        }
        if (is_wanted) context_.job.take_constant(part);
        context_.progress.advance(part.places.num_elements());
    }

    Losses finish() {
        run_batch();
        return context_.losses;
    }

private:
    void enqueue(const Part& part) {
        ends_.push_back(block_count() + parts_.emplace_back(part).size());
        element_count_ += part.places.num_elements();
        context_.stored_count += part.places.num_elements();
        largest_chunk_bytes_ = std::max(largest_chunk_bytes_, chunk_bytes_of(*part.source));
        if (block_count() >= batch_blocks) run_batch();
    }

    std::int64_t block_count() const { return ends_.empty() ? 0 : ends_.back(); }

    Part block(std::int64_t number) const {
        const auto part = static_cast<std::size_t>(std::ranges::upper_bound(ends_, number) - ends_.begin());
        return parts_[part][number - (ends_[part] - parts_[part].size())];
    }

    void run_batch() {
        Committer committer;
        std::atomic<std::int64_t> next = 0;
        const auto take_next = [&](Worker& worker) {
            const std::int64_t number = next++;
            if (number < block_count()) committer.add(number, worker.take(block(number)));
            return number < block_count();
        };
        if (context_.job.is_undecided()) take_next(workers_.front());
        const std::int64_t threads = std::min<std::int64_t>(
            {std::ssize(workers_), block_count() - next, divide_up(element_count_, elements_per_thread),
             std::max<std::int64_t>(static_cast<std::int64_t>(most_chunk_bytes / largest_chunk_bytes_), 1)});
        parallel_for(threads, 1, [&](std::int64_t worker, std::int64_t /*end*/) {
            try {
                while (take_next(workers_[worker])) {
                }
            } catch (...) {
                next = block_count();
                throw;
            }
        });
        parts_.clear();
        ends_.clear();
        element_count_ = 0;
    }

    Context context_;
    std::deque<Worker> workers_;
    std::deque<PartBlocks> parts_;
    /// The number of blocks up to and with each part.
    std::vector<std::int64_t> ends_;
    std::int64_t element_count_ = 0;
    double largest_chunk_bytes_ = 1;
};

}  // namespace

Losses run(const Source& source, const Region& region, const Layout& places, Job& job, Progress& progress) {
    if (places.num_elements() == 0) return {};
    const StopScope scope(progress.stop());
    Scan scan(job, progress);
    const auto add = [&](const Part& part) {
        scan.add(part);
        return true;
    };
    for_each_part(source, region, places, add, progress.stop());
    return scan.finish();
}

void require_numbers(DType dtype, std::string_view for_what) {
    if (dtype.is_numeric()) return;
    throw Error(ErrorKind::NotImplemented,
                fmt::format("{} needs numbers, and these values are {}", for_what, dtype.name()));
}

}  // namespace loupe::scan
