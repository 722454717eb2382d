#include "app/diff/diff_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/json.h"
#include "app/table.h"
#include "app/terminal.h"

namespace loupe::app {
namespace {

using compare::Outcome;
using compare::Verdict;

std::string label_of(const compare::Pair& pair) {
    const bool has_two_names = pair.a && pair.b && !pair.b->name.empty() && pair.b->name != pair.name();
    const std::string label = has_two_names ? pair.name() + " = " + pair.b->name : pair.name();
    return label.empty() ? "x" : printable(label);
}

std::string dtypes_of(const ComparedPair& row) {
    const auto name = [](const std::optional<Outcome::Seen>& seen, const std::optional<Entry>& entry) {
        return seen ? seen->dtype.name() : entry ? entry->dtype_name : "";
    };
    const std::string a = name(row.outcome.a, row.pair->a);
    const std::string b = name(row.outcome.b, row.pair->b);
    return printable(a == b || b.empty() ? a : a.empty() ? b : a + "/" + b);
}

/// Why there are no figures.
std::string remark_on(const ComparedPair& row) {
    const Outcome& outcome = row.outcome;
    if (outcome.verdict != Verdict::ShapesDiffer) return printable(outcome.reason);
    std::string shapes = outcome.a.value().shape.to_string() + " and " + outcome.b.value().shape.to_string();
    if (outcome.suggested_view_b.empty()) return shapes;
    return fmt::format("{}; --view-b '{}' lines them up", shapes, printable(outcome.suggested_view_b));
}

Cells figure_cells(const compare::Figures& figures) {
    const auto brief = [](double value, int digits = 3) {
        return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
    };
    const auto& worst = figures.worst_mismatch;
    Cells cells{fmt::format("{}/{}", figures.mismatches, figures.count),
                worst ? "[" + (worst->empty() ? "()" : join(*worst)) + "]" : "-"};
    if (figures.has_numbers) {
        cells.insert(cells.end(),
                     {brief(figures.max_abs ? figures.max_abs->value : 0),
                      brief(figures.max_rel ? figures.max_rel->value : 0), brief(figures.rms), brief(figures.cosine, 7),
                      std::to_string(figures.max_ulps), std::to_string(figures.nan_mismatches)});
    }
    cells.emplace_back();
    return cells;
}

/// "1 differs, 159 equal", in the order of the rows.
std::string totals_of(std::span<const ComparedPair> rows) {
    std::vector<std::pair<std::string_view, std::int64_t>> counts;
    for (const ComparedPair& row : rows) {
        const std::string_view word = row.outcome.word();
        auto found = std::ranges::find(counts, word, &decltype(counts)::value_type::first);
        if (found == counts.end()) found = counts.emplace(found, word, 0);
        ++found->second;
    }
    std::string text;
    for (auto [word, count] : counts) {
        if (word == "differs" && count > 1) word = "differ";
        if (word == "rounding") word = "only by rounding";
        if (word == "shapes differ") word = "with other shapes";
        if (word == "dtypes differ") word = "equal in other dtypes";
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, word);
    }
    return (text.empty() ? "no tensors" : text) + "\n";
}

std::string index_json(const std::optional<Dims>& index) {
    return index ? "[" + join(*index) + "]" : "null";
}

std::string figures_json(const std::optional<compare::Figures>& figures) {
    const bool has_numbers = figures && figures->has_numbers;
    const compare::Figures known = figures.value_or(compare::Figures());
    const auto number = [&](double value) { return has_numbers && !std::isnan(value) ? value_text(value) : "null"; };
    const auto whole = [](bool is_known, auto value) { return is_known ? std::to_string(value) : "null"; };
    const auto peak = [&](const char* key, const std::optional<compare::Peak>& found) {
        return fmt::format(R"("{0}": {1}, "{0}_index": {2})", key, number(found ? found->value : 0),
                           index_json(found ? std::optional(found->index) : std::nullopt));
    };
    return fmt::format(R"("count": {}, "mismatches": {}, "nan_mismatches": {}, "first_index": {}, "worst_index": {}, )"
                       R"({}, {}, "rms": {}, "cosine": {}, "max_ulps": {})",
                       whole(figures.has_value(), known.count), whole(figures.has_value(), known.mismatches),
                       whole(has_numbers, known.nan_mismatches), index_json(known.first_mismatch),
                       index_json(known.worst_mismatch), peak("max_abs", known.max_abs), peak("max_rel", known.max_rel),
                       number(known.rms), number(known.cosine), whole(has_numbers, known.max_ulps));
}

std::string side_json(const Entry& entry, const std::optional<Outcome::Seen>& seen) {
    return fmt::format(R"({{"name": {}, "dtype": {}, "shape": {}}})", quoted_text(entry.name),
                       seen ? quoted_text(seen->dtype.name()) : "null",
                       seen ? "[" + join(seen->shape.dims()) + "]" : "null");
}

std::string pair_json(const ComparedPair& row) {
    const auto& [pair, outcome] = row;
    std::string text =
        fmt::format(R"({{"name": {}, "equal": {}, "result": "{}", {}, "a": {}, "b": {})", quoted_text(pair->name()),
                    outcome.is_equal(), outcome.word(), figures_json(outcome.figures),
                    side_json(pair->a.value(), outcome.a), side_json(pair->b.value(), outcome.b));
    if (!outcome.reason.empty()) text += R"(, "error": )" + quoted_text(outcome.reason);
    if (!outcome.suggested_view_b.empty()) text += R"(, "suggested_view_b": )" + quoted_text(outcome.suggested_view_b);
    return text + "}";
}

}  // namespace

std::string diff_table(std::span<const ComparedPair> rows, bool lists_equal) {
    std::vector<Cells> table{
        {"NAME", "RESULT", "DTYPE", "MISMATCHES", "WORST", "MAX ABS", "MAX REL", "RMS", "COSINE", "ULPS", "NAN", ""}};
    bool has_figures = false;
    for (const ComparedPair& row : rows) {
        if (row.outcome.is_equal() && !lists_equal) continue;
        Cells& cells = table.emplace_back(Cells{label_of(*row.pair), std::string(row.outcome.word()), dtypes_of(row)});
        const bool is_whole = row.outcome.figures && row.outcome.verdict != Verdict::Unreadable;
        const Cells rest = is_whole ? figure_cells(*row.outcome.figures) : Cells{remark_on(row)};
        cells.insert(cells.end(), rest.begin(), rest.end());
        has_figures |= is_whole;
    }
    if (table.size() == 1) return lists_equal ? totals_of(rows) : "";
    if (!has_figures) table.front() = {"NAME", "RESULT", "DTYPE", ""};
    return aligned(table, "<<<><>>>>>>") + totals_of(rows);
}

void print_diff_json(std::span<const ComparedPair> rows) {
    const auto names_with = [&](Verdict verdict) {
        std::string names;
        for (const auto& [pair, outcome] : rows) {
            if (outcome.verdict == verdict) names += (names.empty() ? "" : ", ") + quoted_text(pair->name());
        }
        return names;
    };
    std::string text = fmt::format(R"({{"equal": {}, "only_in_a": [{}], "only_in_b": [{}], "tensors": [)",
                                   std::ranges::all_of(rows, &Outcome::is_equal, &ComparedPair::outcome),
                                   names_with(Verdict::OnlyInA), names_with(Verdict::OnlyInB));
    bool is_first = true;
    for (const ComparedPair& row : rows) {
        if (!row.pair->a || !row.pair->b) continue;
        text += (std::exchange(is_first, false) ? "\n  " : ",\n  ") + pair_json(row);
        if (text.size() >= 1 << 16) write_output(std::exchange(text, ""));
    }
    write_output(text + (is_first ? "]}\n" : "\n]}\n"));
}

}  // namespace loupe::app
