#include "app/stats_command.h"

#include <fmt/core.h>

#include "app/json.h"
#include "app/stats_text.h"
#include "app/terminal.h"
#include "core/io/program.h"

namespace loupe::app {
namespace {

constexpr int json_bins = 64;

std::string index_json(const std::optional<Dims>& index) {
    return index ? "[" + join(*index) + "]" : "null";
}

std::string extreme_json(std::string_view name, const std::optional<Extreme>& extreme) {
    return fmt::format(R"("{0}": {1}, "{0}_index": {2})", name, extreme ? value_text(extreme->value) : "null",
                       extreme ? index_json(extreme->index) : "null");
}

std::string distribution_json(const Distribution& distribution) {
    if (distribution.empty()) return R"(, "percentiles": null, "histogram": null)";
    std::string percentiles;
    for (const double percent : shown_percentiles) {
        percentiles += fmt::format(R"({}{{"percent": {}, "value": {}, "error": {}}})", percentiles.empty() ? "" : ", ",
                                   percent, value_text(distribution.quantile(percent / 100)),
                                   value_text(distribution.quantile_error(percent / 100)));
    }
    const double low = distribution.quantile(0);
    const double high = distribution.quantile(1);
    return fmt::format(R"(, "percentiles": [{}], "histogram": {{"low": {}, "high": {}, "counts": [{}]}})", percentiles,
                       value_text(low), value_text(high), join(whole_counts(distribution, low, high, json_bins)));
}

std::string row_json(const StatsRow& row, bool with_distribution) {
    std::string text = "{\"name\": " + quoted_text(row.name);
    if (row.statistics) {
        const Statistics& all = *row.statistics;
        const auto figure = [&](double value) { return all.finite() > 0 ? value_text(value) : "null"; };
        text += fmt::format(R"(, "dtype": {}, "shape": [{}], "count": {}, "nan": {}, "inf": {}, "zeros": {}, {}, {})",
                            quoted_text(row.dtype_name), join(row.shape.value().dims()), all.count, all.nan, all.inf,
                            all.zeros, extreme_json("min", all.minimum), extreme_json("max", all.maximum));
        text +=
            fmt::format(R"(, "mean": {}, "std": {}, "norm": {}, "first_nan": {}, "first_inf": {}, "unreadable": {})",
                        figure(all.mean), figure(all.deviation), figure(all.norm), index_json(all.first_nan),
                        index_json(all.first_inf), all.unreadable);
        if (with_distribution) text += distribution_json(all.distribution);
    }
    if (!row.remark.empty()) text += ", \"error\": " + quoted_text(row.remark);
    return text + "}";
}

std::string rows_json(std::span<const StatsRow> rows, bool with_distribution) {
    std::string text = "{\"tensors\": [";
    for (const StatsRow& row : rows)
        text += (&row == rows.data() ? "\n  " : ",\n  ") + row_json(row, with_distribution);
    return text + (rows.empty() ? "]}\n" : "\n]}\n");
}

}  // namespace

int run_stats(Subjects subjects, const Options& options) {
    const bool with_distribution =
        options.histogram || (!options.json && platform::is_terminal(platform::Stream::Output));
    std::vector<StatsRow> rows;
    for (const Entry& entry : subjects.entries) rows.push_back({entry.name, entry.dtype_name, entry.shape});
    subjects.scan("Scanning", [&](std::size_t position, const Source& source, Progress& progress) {
        Statistics statistics = statistics_of(source, progress, WithDistribution{with_distribution});
        subjects.note_unreadable(position, statistics.unreadable, statistics.error);
        rows[position] = {rows[position].name, source.dtype().name(), source.shape(), std::move(statistics)};
    });
    for (std::size_t position = 0; position < rows.size(); ++position) {
        rows[position].remark = subjects.problems[position].cause;
    }
    if (options.json) {
        write_output(rows_json(rows, with_distribution));
    } else {
        write_output(rows.size() == 1 ? stats_report(rows.front()) : stats_table(rows));
    }
    return subjects.tell_failures() ? 2 : 0;
}

}  // namespace loupe::app
