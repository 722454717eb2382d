#pragma once

#include "core/analysis/scan.h"
#include "core/compare/figures.h"
#include "core/tensor/compare_data.h"

namespace loupe::compare {

/// A place is a row-major position.
struct Findings {
    Discrepancy discrepancy;
    scan::Losses losses;

    void merge(const Findings& other);
};

/// The pass of `figures_of`, for sources that compare. It advances `progress`, and announces nothing.
Findings run_pass(const Source& a, const Source& b, const Settings& settings, Progress& progress);

/// What a pass over these sources has found.
Figures figures_from(const Findings& findings, const Source& a, const Source& b);

}  // namespace loupe::compare
