#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "core/jobs/progress.h"
#include "core/source/chunk_cache.h"
#include "core/tensor/source.h"
#include "core/tensor/tolerance.h"

namespace loupe::compare {

struct Settings {
    Tolerance tolerance;
    /// The budget of the cache that the two sides read through. It decides the order of the reads.
    std::int64_t cache_bytes = ChunkCache::default_budget_bytes;
};

/// An error above 0, where it first occurs in row-major order.
struct Peak {
    double value = 0;
    Dims index;
};

/// How two tensors of one shape differ. No figure depends on the number of threads.
struct Figures {
    /// All elements, readable or not.
    std::int64_t count = 0;
    /// Elements beyond the tolerance.
    std::int64_t mismatches = 0;
    /// Those of them where just one side is NaN.
    std::int64_t nan_mismatches = 0;
    /// Elements that could not be read on either side, and that no other figure covers.
    std::int64_t unreadable = 0;
    /// Why the first of them could not.
    std::string error;

    /// Both are set if there is a mismatch.
    std::optional<Dims> first_mismatch;
    /// The first NaN mismatch, or else the one with the largest absolute error. Those that are 0 ULPs apart come last.
    std::optional<Dims> worst_mismatch;
    /// Its absolute error: infinite for NaN, and 0 for values that are not numbers.
    double worst_error = 0;
    /// Whether there are mismatches, and rounding to `ulp_dtype` explains them all.
    bool is_only_rounding = false;

    /// False for text, times, records and lists, which are only equal or not, and lack all that follows.
    bool has_numbers = false;
    /// Of |a − b| and |a − b| / |b|, within the tolerance or not, leaving out NaN. Nothing if no element has an error.
    /// The relative error is infinite where only b is 0.
    std::optional<Peak> max_abs;
    std::optional<Peak> max_rel;

    // The rest covers the elements that are finite on both sides.
    /// NaN without any.
    double rms = std::numeric_limits<double>::quiet_NaN();
    /// NaN if a side is all zeros.
    double cosine = std::numeric_limits<double>::quiet_NaN();
    /// The largest distance in steps of `ulp_dtype`, once both sides are rounded to that. It saturates.
    std::uint64_t max_ulps = 0;
    /// The float with fewer digits, or an integer if neither side is a float.
    DType ulp_dtype;

    bool is_equal() const { return mismatches == 0 && unreadable == 0; }
};

/// Why values of these dtypes cannot be compared; empty if they can.
std::string obstacle(DType a, DType b);
/// Whether they compare as numbers, as bools do too, and an enum does with a number.
bool are_numbers(DType a, DType b);

/// One pass on all threads, in bounded memory, or on the GPU that holds both. Where both sides are unwritten or filled,
/// it visits nothing. It announces the number of elements to `progress`.
/// Throws Cancelled, or InvalidArgument for an obstacle, different shapes or a bad tolerance.
Figures figures_of(const Source& a, const Source& b, const Settings& settings, Progress& progress);

}  // namespace loupe::compare
