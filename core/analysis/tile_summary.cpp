#include "core/analysis/tile_summary.h"

#include <algorithm>
#include <cmath>

#include "core/compute/vector/scan_loops.h"

namespace loupe {
namespace {

constexpr std::size_t percentile_samples = 1024;
constexpr std::size_t most_non_finite = 100;
constexpr std::size_t most_outliers = 8;

using Numbers = std::span<const double>;

/// About the 1st percentile in this order.
template <class Order>
double edge_of_bulk(Numbers numbers, Order order) {
    // An odd step does not keep to a few columns.
    const std::size_t step = (numbers.size() / percentile_samples) | 1;
    std::vector<double> some;
    some.reserve(numbers.size() / step + 1);
    for (std::size_t i = 0; i < numbers.size(); i += step) some.push_back(numbers[i]);
    const auto edge = some.begin() + std::ssize(some) / 100;
    std::ranges::partial_sort(some, edge + 1, order);
    return *edge;
}

/// Those that lie farther from the bulk than the bulk is wide, the largest first.
std::vector<Oddity> outliers(Numbers lowest, Numbers highest, const ValueRange& range) {
    const bool are_shown = lowest.data() == highest.data();
    const double low = are_shown ? range.low : edge_of_bulk(lowest, std::less());
    const double high = are_shown ? range.high : edge_of_bulk(highest, std::greater());
    const auto is_above = [&](double number) { return number - high > high - low; };
    const auto is_below = [&](double number) { return low - number > high - low; };
    std::vector<Oddity> found;
    if (!is_above(range.maximum) && !is_below(range.minimum)) return found;
    for (std::int64_t i = 0; i < std::ssize(lowest); ++i) {
        if (is_above(highest[i]) || is_below(lowest[i]))
            found.push_back({i, is_above(highest[i]) ? highest[i] : lowest[i]});
    }
    std::ranges::sort(found, std::greater(), [](const Oddity& odd) { return std::abs(odd.number); });
    found.resize(std::min(found.size(), most_outliers));
    return found;
}

scan::RunSums extremes_of(Numbers numbers) {
    return scan::supported_loops().front().doubles.range(numbers, {reinterpret_cast<std::uintptr_t>(numbers.data())});
}

/// For numbers that are all finite. `seen` has the extremes of those that are shown.
std::vector<Oddity> summarize_finite(Tile& tile, const scan::RunSums& seen, Numbers shown, Numbers lowest,
                                     Numbers highest) {
    const bool are_shown = lowest.data() == shown.data();
    tile.range = ValueRange{are_shown ? seen.minimum : extremes_of(lowest).minimum,
                            are_shown ? seen.maximum : extremes_of(highest).maximum,
                            edge_of_bulk(shown, std::less()),
                            edge_of_bulk(shown, std::greater()),
                            seen.minimum,
                            seen.maximum};
    return outliers(lowest, highest, *tile.range);
}

}  // namespace

void summarize(Tile& tile, Numbers shown, Numbers lowest, Numbers highest) {
    if (shown.empty()) return;
    if (const scan::RunSums seen = extremes_of(shown); tile.states.empty() && std::isfinite(seen.sum)) {
        tile.oddities = summarize_finite(tile, seen, shown, lowest, highest);
        return;
    }

    std::vector<std::int64_t> finite;
    finite.reserve(shown.size());
    for (std::int64_t i = 0; i < std::ssize(shown); ++i) {
        if (tile.state(i) > CellState::Unsaved) continue;
        if (std::isfinite(shown[i])) {
            finite.push_back(i);
        } else if (tile.oddities.size() <= most_non_finite) {
            tile.oddities.push_back({i, shown[i]});
        }
    }
    if (tile.oddities.size() > most_non_finite) tile.oddities.clear();
    if (finite.empty()) return;

    const auto finite_of = [&finite](Numbers numbers) {
        std::vector<double> kept(finite.size());
        std::ranges::transform(finite, kept.begin(), [numbers](std::int64_t i) { return numbers[i]; });
        return kept;
    };
    const std::vector<double> kept = finite_of(shown);
    const std::vector<Oddity> found =
        lowest.data() == shown.data()
            ? summarize_finite(tile, extremes_of(kept), kept, kept, kept)
            : summarize_finite(tile, extremes_of(kept), kept, finite_of(lowest), finite_of(highest));
    for (const Oddity& odd : found) tile.oddities.push_back({finite[odd.sample], odd.number});
}

}  // namespace loupe
