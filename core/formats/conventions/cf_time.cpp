#include "core/formats/conventions/cf_time.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/formats/text.h"
#include "core/tensor/literal.h"
#include "core/tensor/time_text.h"

namespace loupe::conventions {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

/// Months and years are left out: CF gives them a fixed length that hardly any file means.
std::optional<std::int64_t> nanoseconds_in(std::string_view unit) {
    constexpr std::int64_t second = nanoseconds_per_second;
    constexpr auto steps = std::to_array<std::pair<std::string_view, std::int64_t>>({
        {" weeks week ", 604'800 * second},
        {" days day d ", 86'400 * second},
        {" hours hour hrs hr h ", 3600 * second},
        {" minutes minute mins min ", 60 * second},
        {" seconds second secs sec s ", second},
        {" milliseconds millisecond millisecs millisec msecs msec ms ", 1'000'000},
        {" microseconds microsecond microsecs microsec usec us ", 1000},
        {" nanoseconds nanosecond ns ", 1},
    });
    for (const auto& [names, nanoseconds] : steps) {
        if (names.find(" " + std::string(unit) + " ") != std::string_view::npos) return nanoseconds;
    }
    return std::nullopt;
}

/// The rest of a date and time, in lower case.
struct DateText {
    std::string_view rest;

    bool take(std::string_view start) {
        if (!rest.starts_with(start)) return false;
        rest.remove_prefix(start.size());
        return true;
    }
    bool at_digit() const { return !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; }
    /// -1 if no digit follows.
    std::int64_t number(int most_digits) {
        std::int64_t value = at_digit() ? 0 : -1;
        for (; most_digits > 0 && at_digit(); --most_digits, rest.remove_prefix(1)) value = 10 * value + rest[0] - '0';
        return value;
    }
};

/// Since 1970-01-01, by way of the Julian day number.
std::int64_t days_since_1970(std::int64_t year, std::int64_t month, std::int64_t day, bool is_julian) {
    const std::int64_t years = year + 4800 - (month <= 2 ? 1 : 0);
    const std::int64_t days = day + (153 * ((month + 9) % 12) + 2) / 5 + 365 * years + years / 4;
    return days - (is_julian ? 32'083 : years / 100 - years / 400 + 32'045) - 2'440'588;
}

struct Epoch {
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
};

/// As UDUNITS spells it: "1992-10-8 15:15:42.5 -6:00", where all but the year may be missing.
std::optional<Epoch> parse_epoch(DateText text, bool is_proleptic) {
    const std::int64_t year = text.number(4);
    const std::int64_t month = text.take("-") ? text.number(2) : 1;
    const std::int64_t day = text.take("-") ? text.number(2) : 1;
    if (year < 0 || month < 1 || month > 12 || day < 1 || day > 31 || text.at_digit()) return std::nullopt;
    const bool is_julian = !is_proleptic && std::tuple(year, month, day) < std::tuple(1582, 10, 15);
    Epoch epoch{86'400 * days_since_1970(year, month, day, is_julian)};

    text.take("t");
    text.rest = trimmed(text.rest);
    for (const std::int64_t seconds : {3600, 60, 1}) {
        if (!text.at_digit()) break;
        epoch.seconds += seconds * text.number(2);
        if (!text.take(":")) break;
    }
    if (text.take(".")) {
        for (std::int64_t place = nanoseconds_per_second / 10; text.at_digit(); place /= 10) {
            epoch.nanoseconds += place * text.number(1);
        }
    }
    text.rest = trimmed(text.rest);
    if (!text.take("z") && !text.take("utc")) text.take("gmt");
    const int sign = text.take("-") ? -1 : 1;
    text.take("+");
    for (const std::int64_t seconds : {3600, 60}) {
        if (text.at_digit()) epoch.seconds -= sign * seconds * text.number(2);
        text.take(":");
    }
    return trimmed(text.rest).empty() ? std::optional(epoch) : std::nullopt;
}

}  // namespace

std::optional<TimeScale> TimeScale::parse(std::string_view units, std::string_view calendar, bool are_whole) {
    constexpr std::string_view since = " since ";
    const std::string lowered = lower_case(units);
    const std::string system = lower_case(calendar);
    const std::string_view text = lowered;
    const std::size_t middle = text.find(since);
    const bool is_proleptic = system == "proleptic_gregorian";
    const bool is_real = is_proleptic || system.empty() || system == "standard" || system == "gregorian";
    if (middle == std::string_view::npos || !is_real) return std::nullopt;
    const std::optional<std::int64_t> step = nanoseconds_in(trimmed(text.substr(0, middle)));
    const std::optional<Epoch> epoch = parse_epoch({trimmed(text.substr(middle + since.size()))}, is_proleptic);
    if (!step || !epoch) return std::nullopt;

    int base = are_whole ? TimeUnit::Second : TimeUnit::Microsecond;
    std::int64_t tick = are_whole ? nanoseconds_per_second : 1000;
    for (; *step % tick != 0 || epoch->nanoseconds % tick != 0; tick /= 1000) ++base;
    return TimeScale{{static_cast<TimeUnit::Base>(base)},
                     *step / tick,
                     Int128{epoch->seconds} * (nanoseconds_per_second / tick) + epoch->nanoseconds / tick};
}

std::int64_t TimeScale::ticks(long double steps) const {
    const long double offset = std::round(steps * static_cast<long double>(ticks_per_step));
    if (std::isnan(offset) || std::abs(offset) >= 0x1p94L) return not_a_time;
    // In two parts, since a far epoch can bring an offset of more than 64 bits back into range.
    const long double high = std::trunc(offset / 0x1p32L);
    const Int128 exact = Int128{static_cast<std::int64_t>(high)} * (std::int64_t{1} << 32) +
                         static_cast<std::int64_t>(offset - high * 0x1p32L);
    std::int64_t time = 0;
    return narrowing_overflows(exact + epoch_ticks, time) ? not_a_time : time;
}

std::int64_t TimeScale::whole_ticks(std::int64_t steps) const {
    std::int64_t time = 0;
    return narrowing_overflows(Int128{steps} * ticks_per_step + epoch_ticks, time) ? not_a_time : time;
}

}  // namespace loupe::conventions
