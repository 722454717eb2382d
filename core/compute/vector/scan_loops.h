#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace loupe::scan {

/// Meaningless if a value is not finite, and then `sum` is not finite either.
struct RunSums {
    double minimum = 0;
    double maximum = 0;
    /// Of the differences from the first value, and of their squares.
    double sum = 0;
    double squares = 0;
    std::int64_t zeros = 0;
};

/// What a loop fetches to the cache as it goes: for each value, an item from here on. It need not be there.
struct Upcoming {
    /// A number, since it may run past the values, where a pointer must not go.
    std::uintptr_t address = 0;
    std::size_t item_bytes = 0;
};

/// The extremes and the sum of the values in each of some columns. They have room for 16 more than are in use.
struct ColumnSums {
    double* minimum;
    double* maximum;
    double* sum;
};

/// The inner loops over a run of floats or doubles, which is not empty and has fewer than 2^31 values.
template <class Real>
struct RealLoops {
    RunSums (*sums)(std::span<const Real> values, Upcoming upcoming);
    /// Only the extremes, and the sum of the values themselves.
    RunSums (*range)(std::span<const Real> values, Upcoming upcoming);
    /// Copies the finite values to `kept`, which has room for all, and counts them.
    std::int64_t (*keep_finite)(std::span<const Real> values, Real* kept);
    std::int64_t (*count_between)(std::span<const Real> values, Real lowest, Real highest, bool is_absolute,
                                  Upcoming upcoming);
    /// Of `row_count` rows that follow each other. A column with a value that is not finite has no finite sum.
    void (*sum_columns)(const Real* rows, std::size_t row_count, std::size_t column_count, ColumnSums sums);
    /// As Tally describes. Returns whether it rounded.
    bool (*tally)(std::span<const Real> values, Real centre, Real scale, std::int64_t* counts, Upcoming upcoming);
};

/// Compiled for one instruction set.
struct Loops {
    RealLoops<float> floats;
    RealLoops<double> doubles;
    /// Joins each two neighbours, which leaves `pair_count` columns at the start.
    void (*join_pairs)(ColumnSums sums, std::size_t pair_count);

    template <class Real>
    const RealLoops<Real>& of() const {
        if constexpr (sizeof(Real) == sizeof(float)) {
            return floats;
        } else {
            return doubles;
        }
    }
};

/// The loops that this processor can run, best first.
std::span<const Loops> supported_loops();

}  // namespace loupe::scan
