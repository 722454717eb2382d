#pragma once

#include "core/jobs/progress.h"
#include "core/tensor/scan_kernels.h"

namespace loupe::scan {

/// A source that can sum up its elements where they are, such as on a cluster, so that they need not travel.
class Summarizer {
public:
    virtual ~Summarizer() = default;

    virtual bool summarizes() const = 0;
    /// As Kernels::summarize, for an ascending region. It advances `progress` by the number of elements.
    virtual Summary summarize(const Region& region, const Layout& places, Tally* tally, Progress& progress) const = 0;
};

}  // namespace loupe::scan
