#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/compute/vector/scan_loops.h"
#include "core/tensor/compare_data.h"

namespace loupe::compare {

/// So many pairs stay in the processor's first cache, with their errors.
constexpr std::int64_t longest_run = 1024;

/// For each element of a run.
struct RunErrors {
    using Column = std::array<double, longest_run>;

    alignas(64) Column absolute;
    alignas(64) Column relative;
    /// 0 for a match, and otherwise the absolute error: negated, if the two are 0 steps apart.
    alignas(64) Column mismatch;
};

/// What a run adds to a Discrepancy, but for the places.
struct RunFigures {
    std::int64_t mismatches = 0;
    std::int64_t finite = 0;
    double absolute = 0;
    double relative = 0;
    double beyond_rounding = 0;
    double within_rounding = 0;
    std::uint64_t ulps = 0;
    double squared_errors = 0;
    double squares_of_a = 0;
    double squares_of_b = 0;
    double products = 0;
};

/// Two runs of floats or doubles, of one length from 1 to `longest_run`, aligned to their items.
struct RealRuns {
    const std::byte* a;
    const std::byte* b;
    std::size_t count;
    scan::Upcoming after_a;
    scan::Upcoming after_b;
};

/// They give nothing for runs that need more care than a double takes: where the square of a value or of an error
/// leaves its range.
struct RealLoops {
    /// Also nothing, unless the runs have the same bits and are finite.
    std::optional<RunFigures> (*measure_same)(const RealRuns& runs);
    /// Also nothing for a mismatch that is not finite.
    std::optional<RunFigures> (*measure)(const RealRuns& runs, Tolerance tolerance, const Steps& steps,
                                         RunErrors& errors);
};

/// Compiled for one instruction set.
struct Loops {
    RealLoops floats;
    RealLoops doubles;
};

/// The loops that this processor can run, best first.
std::span<const Loops> supported_loops();

}  // namespace loupe::compare
