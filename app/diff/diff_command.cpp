#include "app/diff/diff_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/diff/compared_file.h"
#include "app/diff/diff_report.h"
#include "app/terminal.h"
#include "app/watch.h"
#include "core/formats/text.h"
#include "core/view/expression.h"

namespace loupe::app {
namespace {

using compare::Verdict;

/// A mistake in its form would be that of every pair.
std::string checked_view(const std::optional<std::string>& own, const char* flag, const Options& options) {
    std::string view = own.value_or(options.view);
    try {
        ViewExpression::parse(view);
    } catch (const Error& error) {
        throw TypedTextError(error.about(own ? flag : "-v"), view);
    }
    return view;
}

/// `name` may leave out the group that was chosen.
std::string full_name(const ComparedFile& file, const std::string& name) {
    const compare::Side& side = file.side();
    for (const std::string& full : {file.group_prefix() + name, name}) {
        if (std::ranges::find(side.entries, full, &Entry::name) != side.entries.end()) return full;
    }
    throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}' for --pair", side.file_name, name));
}

std::vector<compare::Pair> pairs_of(const ComparedFile& a, const ComparedFile& b, const DiffOptions& options) {
    compare::Pairing pairing{{a.group_prefix() + options.prefixes.first, b.group_prefix() + options.prefixes.second}};
    for (const auto& [one, other] : options.pairs) pairing.by_hand.emplace_back(full_name(a, one), full_name(b, other));
    const auto pair_up = [&] { return compare::pair_up(a.side().entries, b.side().entries, pairing); };
    std::vector<compare::Pair> pairs = pair_up();
    const auto hint = compare::detect_prefixes(pairs);
    if (!hint) return pairs;
    const std::string found = fmt::format("'{}' in A as '{}' in B", hint->prefixes.a, hint->prefixes.b);
    if (!options.detects_prefixes) {
        tell(fmt::format("--prefix auto would read {}, and make {}", found, counted(hint->pair_count, "more pair")));
        return pairs;
    }
    tell("reading " + found);
    // What is paired already stays so.
    for (const compare::Pair& pair : pairs) {
        if (pair.a && pair.b) pairing.by_hand.emplace_back(pair.a->name, pair.b->name);
    }
    pairing.prefixes = hint->prefixes;
    return pair_up();
}

}  // namespace

int run_diff(const Options& options) {
    const std::string view_a = checked_view(options.diff.view_a, "--view-a", options);
    const std::string view_b = checked_view(options.diff.view_b, "--view-b", options);
    const auto files = ComparedFile::open_both(options);
    const ComparedFile& a = *files.first;
    const ComparedFile& b = *files.second;
    std::vector<compare::Pair> pairs = pairs_of(a, b, options.diff);
    std::vector<ComparedPair> rows;
    rows.reserve(pairs.size());
    for (compare::Pair& pair : pairs) {
        pair.view_a = view_a;
        pair.view_b = view_b;
        rows.push_back({&pair});
    }
    run_watched("Comparing", [&](Progress& progress) {
        compare::compare_pairs(
            a.side(), b.side(), pairs, {options.diff.tolerance, options.resources.memory_bytes}, progress,
            [&](std::size_t position, compare::Outcome outcome) { rows[position].outcome = std::move(outcome); });
    });
    std::ranges::stable_sort(rows, compare::is_worse, &ComparedPair::outcome);

    int status = 0;
    std::int64_t retyped = 0;
    for (const auto& [pair, outcome] : rows) {
        if (!outcome.is_equal()) status = std::max(status, 1);
        retyped += outcome.verdict == Verdict::DTypesDiffer ? 1 : 0;
        if (outcome.verdict != Verdict::Unreadable) continue;
        tell(pair->name().empty() ? outcome.reason : pair->name() + ": " + outcome.reason);
        status = 2;
    }
    if (retyped > 0 && status == 0 && !options.json && !options.diff.lists_equal)
        tell(fmt::format("the values match, but the dtypes differ in {}", counted(retyped, "pair")));
    try {
        options.json ? print_diff_json(rows) : write_output(diff_table(rows, options.diff.lists_equal));
    } catch (const OutputClosed&) {
        // The status is the answer, also for a reader that has seen enough.
    }
    return status;
}

}  // namespace loupe::app
