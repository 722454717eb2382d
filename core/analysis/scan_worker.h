#pragma once

#include <atomic>
#include <vector>

#include "core/analysis/scan.h"

namespace loupe::scan {

/// What a scan's threads share.
struct Context {
    Job& job;
    Progress& progress;
    /// The elements of the stored parts so far.
    std::int64_t stored_count = 0;
    /// Only commits change it.
    Losses losses;
    /// Over all threads.
    std::atomic<int> refusals_in_a_row = 0;
};

/// One thread of a scan: it fetches blocks, and hands them to the job.
class Worker {
public:
    explicit Worker(Context& context) : context_(context) {}

    /// Takes all of a stored part that can be read, and returns what is to be committed.
    std::vector<Job::Commit> take(const Part& block);

private:
    void fetch(const Part& block);
    bool borrow(const Part& block);
    void read(const Part& block);
    void hand_over(const ConstTensorView& values, const Layout& places);
    void salvage(const Part& block, const Error& error);

    Context& context_;
    Tensor room_;
    std::vector<Job::Commit> commits_;
};

}  // namespace loupe::scan
