#pragma once

#include "core/tensor/scan_kernels.h"
#include "gpu/partial_results.h"

namespace loupe::gpu {

/// The calls of scan::Kernels for one block of values on a GPU, whose contracts hold here.
class Scanner {
public:
    /// The values must outlive this.
    Scanner(const ConstTensorView& values, RunPlan run)
        : values_(values), format_(format_of(values.dtype())), run_(std::move(run)) {}

    scan::Summary summarize(const Layout& places, scan::Tally* tally) const;
    scan::Hits find(const Layout& places, const scan::Test& test, std::int64_t limit, std::int64_t before) const;
    std::vector<scan::PoolCell> pool(const scan::PoolAxis& rows, const scan::PoolAxis& columns) const;

private:
    template <class Fold>
    typename Fold::Partial reduce(const Layout& places, const Fold& fold) const;

    scan::Moments moments(const Layout& places, const SurveyFold::Partial& survey, scan::Tally* tally) const;
    std::vector<scan::Hit> list(const Layout& places, MatchFold fold, std::int64_t count) const;

    const ConstTensorView& values_;
    NumberFormat format_;
    RunPlan run_;
};

}  // namespace loupe::gpu
