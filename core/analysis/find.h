#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/jobs/progress.h"
#include "core/tensor/source.h"
#include "core/view/condition.h"

// Both searches use all threads and bounded memory, and read in the order of the storage. They test unwritten chunks
// and fills without visiting them, and announce the number of elements to `progress`. They throw Cancelled,
// NotImplemented if the values are not numbers, and InvalidArgument if they lack the comparison.
namespace loupe {

struct Match {
    Dims index;
    Scalar value;
};

struct Matches {
    /// Of all matches.
    std::int64_t count = 0;
    /// The first ones, in row-major order.
    std::vector<Match> first;
    /// Elements that could not be read, and so were not tested.
    std::int64_t unreadable = 0;
    /// Why the first of them could not.
    std::string error;
};

/// Counts the elements that meet a condition, and lists at most `limit`.
Matches find_matches(const Source& source, const Condition& condition, std::int64_t limit, Progress& progress);

/// The nearest match after `from` in row-major order, or before it. It wraps round, so `from` itself comes last.
/// Its cost follows the distance to the match. It passes over what cannot be read.
std::optional<Match> find_next(const Source& source, const Condition& condition, const Dims& from, bool backward,
                               Progress& progress);

}  // namespace loupe
