#pragma once

#include <optional>
#include <string_view>

#include "core/tensor/dtype.h"
#include "core/tensor/int128.h"

namespace loupe::conventions {

/// What units such as "days since 1850-1-1" make of a number.
struct TimeScale {
    TimeUnit unit;
    std::int64_t ticks_per_step = 1;
    Int128 epoch_ticks = 0;

    /// Nothing for other units, and for a calendar whose days are not those of the real one.
    /// The ticks are as coarse as keeps every time, or microseconds unless the numbers `are_whole`.
    static std::optional<TimeScale> parse(std::string_view units, std::string_view calendar, bool are_whole);

    /// NaT for NaN, and for a time out of range.
    std::int64_t ticks(long double steps) const;
    /// Exact, also where a long double is only a double.
    std::int64_t whole_ticks(std::int64_t steps) const;
};

}  // namespace loupe::conventions
