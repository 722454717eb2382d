#include "app/stats_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/table.h"
#include "app/terminal.h"

namespace loupe::app {
namespace {

constexpr int sparkline_bins = 16;
constexpr int report_bins = 20;
constexpr int longest_bar = 40;

/// With at least `digits` digits, and enough to tell values apart that differ by `spread`.
std::string rounded(double value, double spread, int digits) {
    if (std::isnan(value)) return "-";
    if (spread > 0 && std::isfinite(value) && std::abs(value) > spread) {
        digits = std::clamp(static_cast<int>(std::log10(std::abs(value)) - std::log10(spread)) + 3, digits, 17);
    }
    return fmt::format("{:.{}g}", value, digits);
}

std::string brief(const std::optional<Extreme>& extreme, double spread) {
    if (!extreme) return "-";
    const Scalar& value = extreme->value;
    return value.dtype().kind() == DType::Kind::Float ? rounded(value.to<double>(), spread, 4) : value.to_string();
}

/// On a square-root scale, where a bin that holds anything shows.
std::string sparkline(const Distribution& distribution) {
    if (distribution.empty()) return "";
    constexpr std::array levels{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const double low = distribution.quantile(0);
    const double high = distribution.quantile(1);
    const bool has_few_values = distribution.is_integral() && high - low < sparkline_bins;
    const auto counts =
        distribution.counts(low, high, has_few_values ? static_cast<int>(high - low) + 1 : sparkline_bins);
    const double most = std::ranges::max(counts);
    std::string line;
    for (const double count : counts) line += levels[static_cast<std::size_t>(std::ceil(8 * std::sqrt(count / most)))];
    return line;
}

std::string bar(std::int64_t count, std::int64_t most) {
    constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const double share = static_cast<double>(count) / static_cast<double>(most);
    auto eighths = static_cast<std::size_t>(std::ceil(8 * longest_bar * share));
    std::string text;
    for (; eighths >= 8; eighths -= 8) text += "█";
    return text + parts[eighths];
}

std::string histogram(const Distribution& distribution) {
    const double low = distribution.quantile(0);
    double high = distribution.quantile(1);
    if (low == high) return "";
    int bins = report_bins;
    double width = high / bins - low / bins;
    if (distribution.is_integral() && high - low < 0x1p32 && std::abs(high) < 0x1p52) {
        width = std::ceil((high - low + 1) / bins);
        bins = static_cast<int>(std::ceil((high - low + 1) / width));
        high = low + bins * width;
    }
    const Dims counts = whole_counts(distribution, low, high, bins);
    const std::int64_t most = std::ranges::max(counts);
    std::vector<Cells> rows{{"FROM", "COUNT", ""}};
    for (int bin = 0; bin < bins; ++bin) {
        const double edge = std::lerp(low, high, static_cast<double>(bin) / bins);
        rows.push_back({rounded(edge, width, distribution.is_integral() ? 10 : 4), std::to_string(counts[bin]),
                        bar(counts[bin], most)});
    }
    return "\n" + aligned(rows, ">>");
}

std::string located(const std::string& text, const Dims& index) {
    return fmt::format("{} at [{}]", text, index.empty() ? "()" : join(index));
}

}  // namespace

Dims whole_counts(const Distribution& distribution, double low, double high, int bins) {
    Dims counts;
    double sum = 0;
    std::int64_t given = 0;
    for (const double count : distribution.counts(low, high, bins)) {
        sum += count;
        const bool is_all = sum >= static_cast<double>(distribution.count());
        counts.push_back((is_all ? distribution.count() : std::llround(sum)) - given);
        given += counts.back();
    }
    return counts;
}

std::string stats_table(std::span<const StatsRow> rows) {
    if (rows.empty()) return "no tensors\n";
    std::vector<Cells> table{{"NAME", "DTYPE", "SHAPE", "MIN", "MAX", "MEAN", "STD", "ZEROS", "NAN", "INF", ""}};
    std::int64_t with_nan = 0;
    std::int64_t with_inf = 0;
    for (const StatsRow& row : rows) {
        Cells& cells = table.emplace_back(
            Cells{printable(row.name), printable(row.dtype_name), row.shape ? row.shape->to_string() : ""});
        if (!row.statistics) {
            cells.push_back(printable(row.remark));
            continue;
        }
        const Statistics& all = *row.statistics;
        cells.insert(cells.end(), {brief(all.minimum, all.deviation), brief(all.maximum, all.deviation),
                                   rounded(all.mean, all.deviation, 4), rounded(all.deviation, 0, 4),
                                   std::to_string(all.zeros), std::to_string(all.nan), std::to_string(all.inf),
                                   all.unreadable > 0 ? "incomplete" : sparkline(all.distribution)});
        with_nan += all.nan > 0 ? 1 : 0;
        with_inf += all.inf > 0 ? 1 : 0;
    }
    return aligned(table, "<<<>>>>>>>") +
           fmt::format("{} tensors, {} with NaN, {} with Inf\n", rows.size(), with_nan, with_inf);
}

std::string stats_report(const StatsRow& row) {
    const Statistics& all = row.statistics.value();
    std::vector<Cells> lines{{"count", std::to_string(all.count)}};
    if (all.unreadable > 0) lines.push_back({"unreadable", std::to_string(all.unreadable)});
    if (all.minimum && all.maximum) {
        lines.push_back({"min", located(all.minimum->value.to_string(), all.minimum->index)});
        lines.push_back({"max", located(all.maximum->value.to_string(), all.maximum->index)});
        lines.push_back({"mean", rounded(all.mean, all.deviation, 7)});
        lines.push_back({"std", rounded(all.deviation, 0, 7)});
        lines.push_back({"norm", rounded(all.norm, 0, 7)});
    }
    lines.push_back({"zeros", std::to_string(all.zeros)});
    lines.push_back({"nan", all.first_nan ? located(fmt::format("{}, the first", all.nan), *all.first_nan) : "0"});
    lines.push_back({"inf", all.first_inf ? located(fmt::format("{}, the first", all.inf), *all.first_inf) : "0"});
    const std::string title = fmt::format("{}{}{} {}\n", printable(row.name), row.name.empty() ? "" : ": ",
                                          row.dtype_name, row.shape.value().to_string());
    if (all.distribution.empty()) return title + aligned(lines, "<");

    for (const double percent : shown_percentiles) {
        const double error = all.distribution.quantile_error(percent / 100);
        const std::string value = rounded(all.distribution.quantile(percent / 100), 10 * error, error > 0 ? 3 : 7);
        lines.push_back({fmt::format("{}%", percent), error > 0 ? fmt::format("{} ± {:.2g}", value, error) : value});
    }
    return title + aligned(lines, "<") + histogram(all.distribution);
}

}  // namespace loupe::app
