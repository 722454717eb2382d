#include "time_text.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "int128.h"
#include "literal.h"

namespace loupe {
namespace {

/// Ticks times a unit's multiple outgrow 64 bits.
using Wide = Int128;

constexpr Wide second = 1'000'000'000'000'000'000;
constexpr Wide day = 86400 * second;
/// After 400 years the calendar repeats.
constexpr int days_per_era = 146097;

struct Unit {
    std::string_view symbol;
    std::string_view plural;
    /// In months for the calendar's units, and in attoseconds for the others.
    Wide length;
};

// In the order of TimeUnit::Base.
constexpr std::array<Unit, TimeUnit::Attosecond + 1> units{{
    {"", "generic time units", 1},
    {"Y", "years", 12},
    {"M", "months", 1},
    {"W", "weeks", 7 * day},
    {"D", "days", day},
    {"h", "hours", 3600 * second},
    {"m", "minutes", 60 * second},
    {"s", "seconds", second},
    {"ms", "milliseconds", second / 1'000},
    {"us", "microseconds", second / 1'000'000},
    {"ns", "nanoseconds", 1'000'000'000},
    {"ps", "picoseconds", 1'000'000},
    {"fs", "femtoseconds", 1'000},
    {"as", "attoseconds", 1},
}};

bool is_calendar(TimeUnit::Base base) {
    return base == TimeUnit::Year || base == TimeUnit::Month;
}

/// The quotient rounded down, and a remainder that is not negative.
std::pair<Wide, Wide> divided(Wide a, Wide b) {
    const Wide remainder = (a % b + b) % b;
    return {(a - remainder) / b, remainder};
}

/// `width` counts the sign, as NumPy does.
std::string digits_of(Wide number, std::size_t width = 1) {
    std::string text;
    for (Wide rest = number < 0 ? -number : number; rest > 0; rest /= 10) text += static_cast<char>('0' + rest % 10);
    text.resize(std::max(text.size(), width - (number < 0 ? 1 : 0)), '0');
    if (number < 0) text += '-';
    return {text.rbegin(), text.rend()};
}

std::string date_text(Wide days) {
    const auto [era, day_of_era] = divided(days, days_per_era);
    const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(static_cast<int>(day_of_era))));
    return digits_of(400 * era + static_cast<int>(date.year()), 4) + "-" +
           digits_of(static_cast<unsigned>(date.month()), 2) + "-" + digits_of(static_cast<unsigned>(date.day()), 2);
}

[[noreturn]] void refuse_range() {
    throw_invalid("it is out of range");
}

Wide product(Wide a, Wide b) {
    // Half the range is left for what is added afterwards.
    constexpr Wide limit = Wide{1} << 126;
    constexpr Wide always_safe = Wide{1} << 62;
    const Wide size_a = a < 0 ? -a : a;
    const Wide size_b = b < 0 ? -b : b;
    if (std::max(size_a, size_b) > always_safe && size_b != 0 && size_a > (limit - 1) / size_b) refuse_range();
    return a * b;
}

Wide whole_quotient(Wide a, Wide b) {
    if (a % b != 0) throw_invalid("it is not a whole number of its unit");
    return a / b;
}

/// Of two lengths, the longer is a multiple of the shorter.
Wide recounted(Wide count, Wide from_length, Wide to_length) {
    return from_length >= to_length ? product(count, from_length / to_length)
                                    : whole_quotient(count, to_length / from_length);
}

std::int64_t ticks_of(Wide count, TimeUnit unit) {
    const Wide ticks = whole_quotient(count, unit.multiple);
    if (ticks <= not_a_time || ticks > std::numeric_limits<std::int64_t>::max()) refuse_range();
    return static_cast<std::int64_t>(ticks);
}

class Scanner {
public:
    Scanner(std::string_view text, std::string_view expected) : rest_(trimmed(text)), expected_(expected) {
        if (rest_.size() > 1 && is_quoted(rest_) && rest_.back() == rest_.front())
            rest_ = rest_.substr(1, rest_.size() - 2);
    }

    std::string_view rest() const { return rest_; }
    bool is_not_a_time() const { return rest_ == "NaT" || rest_ == "nat" || rest_ == "NAT"; }
    void require(bool holds) const {
        if (!holds) throw_invalid("write " + std::string(expected_));
    }

    /// Takes one of `marks` if it is next.
    bool take(std::string_view marks) {
        if (rest_.empty() || marks.find(rest_.front()) == std::string_view::npos) return false;
        rest_.remove_prefix(1);
        return true;
    }

    std::size_t digit_count() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }

    Wide take_digits(std::size_t count) {
        require(count > 0 && count == digit_count());
        Wide number = 0;
        for (const char digit : rest_.substr(0, count)) number = product(number, 10) + (digit - '0');
        rest_.remove_prefix(count);
        return number;
    }

    Wide take_integer() {
        const int sign = rest_.starts_with('-') ? -1 : 1;
        take("+-");
        return sign * take_digits(digit_count());
    }

private:
    std::string_view rest_;
    std::string_view expected_;
};

/// Attoseconds since midnight.
Wide take_time_of_day(Scanner& scanner) {
    if (!scanner.take("T ")) return 0;
    const Wide hours = scanner.take_digits(2);
    const Wide minutes = scanner.take(":") ? scanner.take_digits(2) : 0;
    const bool has_seconds = scanner.take(":");
    const Wide seconds = has_seconds ? scanner.take_digits(2) : 0;
    scanner.require(hours < 24 && minutes < 60 && seconds < 60);
    Wide fraction = 0;
    if (has_seconds && scanner.take(".")) {
        const std::size_t count = scanner.digit_count();
        scanner.require(count <= 18);
        fraction = scanner.take_digits(count);
        for (std::size_t place = count; place < 18; ++place) fraction *= 10;
    }
    scanner.take("Z");
    return ((hours * 60 + minutes) * 60 + seconds) * second + fraction;
}

}  // namespace

std::string unit_suffix(TimeUnit unit) {
    if (unit.base > TimeUnit::Attosecond || unit.multiple < 1 || (unit.base == TimeUnit::Generic && unit.multiple > 1))
        throw_invalid("a time unit is a positive multiple of a base");
    if (unit.base == TimeUnit::Generic) return "";
    return "[" + (unit.multiple > 1 ? std::to_string(unit.multiple) : "") + std::string(units[unit.base].symbol) + "]";
}

TimeUnit parse_unit_suffix(std::string_view suffix) {
    if (suffix.empty()) return {};
    Scanner scanner(suffix, "a unit such as [ns] or [25s]");
    scanner.require(scanner.take("[") && scanner.rest().ends_with(']'));
    const Wide multiple = scanner.digit_count() > 0 ? scanner.take_integer() : 1;
    const auto unit = std::ranges::find(units, scanner.rest().substr(0, scanner.rest().size() - 1), &Unit::symbol);
    scanner.require(unit != units.end() && multiple <= std::numeric_limits<std::int32_t>::max());
    return {static_cast<TimeUnit::Base>(unit - units.begin()), static_cast<std::int32_t>(multiple)};
}

std::string datetime_text(std::int64_t ticks, TimeUnit unit) {
    if (ticks == not_a_time) return "NaT";
    const Wide count = Wide{ticks} * unit.multiple;
    const Wide length = units[unit.base].length;
    if (unit.base == TimeUnit::Generic) return digits_of(count);
    if (is_calendar(unit.base)) {
        const auto [years, month] = divided(count * length, 12);
        return digits_of(1970 + years, 4) + (unit.base == TimeUnit::Month ? "-" + digits_of(month + 1, 2) : "");
    }
    if (length >= day) return date_text(count * (length / day));

    const auto [days, within_day] = divided(count, day / length);
    const auto [seconds, fraction] = divided(within_day * length, second);
    std::string text = date_text(days) + "T" + digits_of(seconds / 3600, 2);
    if (unit.base >= TimeUnit::Minute) text += ":" + digits_of(seconds / 60 % 60, 2);
    if (unit.base >= TimeUnit::Second) text += ":" + digits_of(seconds % 60, 2);
    if (unit.base > TimeUnit::Second) text += "." + digits_of(fraction / length, 3 * (unit.base - TimeUnit::Second));
    return text;
}

std::int64_t parse_datetime(std::string_view text, TimeUnit unit) {
    const bool is_generic = unit.base == TimeUnit::Generic;
    Scanner scanner(text, is_generic ? "NaT, or give the dtype a unit" : "a date such as 2024-02-29T12:30:00, or NaT");
    if (scanner.is_not_a_time()) return not_a_time;
    const Wide year = scanner.take_integer();
    if (is_generic) {
        scanner.require(scanner.rest().empty());
        return ticks_of(year, unit);
    }
    const auto month = static_cast<unsigned>(scanner.take("-") ? scanner.take_digits(2) : 1);
    const bool has_day = scanner.take("-");
    const auto day_of_month = static_cast<unsigned>(has_day ? scanner.take_digits(2) : 1);
    const Wide time = has_day ? take_time_of_day(scanner) : 0;
    const auto [era, year_of_era] = divided(year, 400);
    const auto date =
        std::chrono::year(static_cast<int>(year_of_era)) / std::chrono::month(month) / std::chrono::day(day_of_month);
    scanner.require(scanner.rest().empty() && date.ok());

    const Wide length = units[unit.base].length;
    if (is_calendar(unit.base)) {
        if (day_of_month != 1 || time != 0) throw_invalid("it is not a whole number of its unit");
        return ticks_of(whole_quotient(product(year - 1970, 12) + month - 1, length), unit);
    }
    const Wide days = product(era, days_per_era) + std::chrono::sys_days(date).time_since_epoch().count();
    return ticks_of(recounted(days, day, length) + whole_quotient(time, length), unit);
}

std::string timedelta_text(std::int64_t ticks, TimeUnit unit) {
    if (ticks == not_a_time) return "NaT";
    return digits_of(Wide{ticks} * unit.multiple) + " " + std::string(units[unit.base].plural);
}

std::int64_t parse_timedelta(std::string_view text, TimeUnit unit) {
    Scanner scanner(text, "a whole number and a unit, such as 90 seconds, or NaT");
    if (scanner.is_not_a_time()) return not_a_time;
    const Wide count = scanner.take_integer();
    const std::string word(trimmed(scanner.rest()));
    const auto given = std::ranges::find_if(
        units, [&](const Unit& one) { return word == one.symbol || word == one.plural || word + "s" == one.plural; });
    scanner.require(given != units.end());
    const auto base = static_cast<TimeUnit::Base>(given - units.begin());
    if (base == TimeUnit::Generic) return ticks_of(count, {});
    if (unit.base == TimeUnit::Generic) throw_invalid("it has no unit");
    if (is_calendar(base) != is_calendar(unit.base)) throw_invalid("months and years have no fixed length");
    return ticks_of(recounted(count, given->length, units[unit.base].length), unit);
}

}  // namespace loupe
