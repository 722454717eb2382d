#pragma once

#include <optional>
#include <string_view>

#include "core/tensor/dtype.h"

namespace loupe::conventions {

/// What units such as "days since 1850-1-1" make of a number.
struct TimeScale {
    TimeUnit unit;
    long double ticks_per_step = 1;
    long double epoch_ticks = 0;

    /// Nothing for other units, and for a calendar whose days are not those of the real one.
    /// The ticks are as coarse as keeps every time, or microseconds unless the numbers `are_whole`.
    static std::optional<TimeScale> parse(std::string_view units, std::string_view calendar, bool are_whole);

    /// NaT for NaN, and for a time out of range.
    std::int64_t ticks(long double steps) const;
};

}  // namespace loupe::conventions
