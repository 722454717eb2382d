#include "core/document/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/formats/formats.h"
#include "core/formats/text.h"

namespace loupe {
namespace {

constexpr std::size_t longest_name_bytes = 200;

/// Names that differ only in case or in their separators are the same to a reader.
std::string folded(std::string_view name) {
    std::string result = lower_case(name.substr(0, longest_name_bytes));
    for (char& c : result) {
        if (c == '/' || c == '_' || c == '-') c = '.';
    }
    return result;
}

/// The fewest insertions, deletions and replacements that turn one text into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

}  // namespace

std::vector<Entry> all_tensors(const Container& container, const std::stop_token& stop) {
    std::vector<Entry> tensors;
    // A stack, with the next entry last. A file may nest its groups deeper than recursion could follow.
    std::vector<Entry> pending;
    const auto push_entries_of = [&](const std::string& group) {
        std::vector<Entry> entries;
        container.list(
            group, [&](Entry entry) { entries.push_back(std::move(entry)); }, stop);
        pending.insert(pending.end(), std::move_iterator(entries.rbegin()), std::move_iterator(entries.rend()));
    };
    push_entries_of("");
    while (!pending.empty()) {
        Entry entry = std::move(pending.back());
        pending.pop_back();
        if (entry.is_group && entry.error.empty()) {
            try {
                push_entries_of(entry.name);
                continue;
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Cancelled) throw;
                entry.error = abbreviated(error.what(), 4096);
            }
        }
        tensors.push_back(std::move(entry));
    }
    return tensors;
}

const Entry* only_tensor(std::span<const Entry> all, const Format& format) {
    if (std::ranges::count(all, false, &Entry::is_interpretation) == 1)
        return &*std::ranges::find(all, false, &Entry::is_interpretation);
    // The first of several arrays in a .npy file answers to no name too, as it does in np.load.
    return all.size() == 1 || (!all.empty() && format.extensions == "npy") ? &all.front() : nullptr;
}

std::string some_names(std::span<const Entry> entries) {
    const std::size_t shown = std::min<std::size_t>(entries.size(), 5);
    std::string text;
    for (const Entry& entry : entries.first(shown)) {
        text += fmt::format("{}'{}'", text.empty() ? "" : ", ", abbreviated(entry.name, longest_name_bytes));
    }
    return shown == entries.size() ? text : fmt::format("{} and {} more", text, entries.size() - shown);
}

std::vector<Entry> entries_named_like(std::span<const Entry> entries, const std::string& name) {
    const std::string wanted = folded(name);
    const std::size_t most_typos = (wanted.size() + 1) / 3;
    std::vector<std::pair<std::size_t, const Entry*>> ranked;
    for (const Entry& entry : entries) {
        const std::string candidate = folded(entry.name);
        const std::size_t distance = edit_distance(wanted, candidate);
        const bool is_part = wanted.size() > 1 && candidate.find(wanted) != std::string::npos;
        // Giving only a part of a name ranks just behind a single slip.
        if (is_part || distance <= most_typos)
            ranked.emplace_back(std::min(2 * distance, is_part ? 3 : SIZE_MAX), &entry);
    }
    std::ranges::sort(ranked);
    std::vector<Entry> nearest;
    for (const auto& [rank, entry] : ranked) {
        if (nearest.size() == 3 || rank > ranked.front().first + 1) break;
        nearest.push_back(*entry);
    }
    return nearest;
}

}  // namespace loupe
