#include "core/compare/pairing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <unordered_map>

#include "core/view/expression.h"

namespace loupe::compare {
namespace {

/// Only so many of each side's commonest prefixes are tried, of at most so many parts.
constexpr std::size_t most_prefixes = 64;
constexpr int most_prefix_parts = 8;

/// The entries of one side, and which of them have found a partner.
class Candidates {
public:
    explicit Candidates(std::span<const Entry> entries) : entries_(entries), is_taken_(entries.size()) {
        positions_.reserve(entries.size());
        for (std::size_t position = 0; position < entries.size(); ++position)
            positions_.emplace(entries[position].name, position);
    }

    /// Whether it is stored and has no partner yet.
    bool is_free(std::size_t position) const { return !is_taken_[position] && !entries_[position].is_interpretation; }

    std::optional<std::size_t> find_untaken(std::string_view name) const {
        const auto found = positions_.find(name);
        return found != positions_.end() && !is_taken_[found->second] ? std::optional(found->second) : std::nullopt;
    }

    /// The one stored tensor, if there is no other and it is free.
    std::optional<std::size_t> only() const {
        if (std::ranges::count(entries_, false, &Entry::is_interpretation) != 1) return std::nullopt;
        const auto position =
            static_cast<std::size_t>(std::ranges::find(entries_, false, &Entry::is_interpretation) - entries_.begin());
        return is_free(position) ? std::optional(position) : std::nullopt;
    }

    void take(std::size_t position) { is_taken_[position] = true; }

private:
    std::span<const Entry> entries_;
    std::vector<bool> is_taken_;
    std::unordered_map<std::string_view, std::size_t> positions_;
};

/// Calls `visit(prefix, rest)`, first with an empty prefix.
template <class Visit>
void for_each_prefix(std::string_view name, Visit visit) {
    std::size_t length = 0;
    for (int parts = 0; parts <= most_prefix_parts && length < name.size(); ++parts) {
        visit(name.substr(0, length), name.substr(length));
        length = std::min(name.find_first_of("./", length), name.size()) + 1;
    }
}

/// The names that are on one side only, under their commonest prefixes.
struct LoneNames {
    std::vector<std::string_view> prefixes;
    /// For the rest of a name: a bit for each of those that it follows.
    std::unordered_map<std::string_view, std::uint64_t> rests;

    explicit LoneNames(const std::vector<std::string_view>& names) {
        std::unordered_map<std::string_view, std::int64_t> counts;
        for (const std::string_view name : names)
            for_each_prefix(name, [&](std::string_view prefix, std::string_view /*rest*/) { ++counts[prefix]; });
        std::vector<std::pair<std::int64_t, std::string_view>> ranked;
        ranked.reserve(counts.size());
        for (const auto& [prefix, count] : counts) ranked.emplace_back(-count, prefix);
        const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(ranked.size(), most_prefixes));
        std::ranges::partial_sort(ranked, end);

        std::unordered_map<std::string_view, std::uint64_t> bits;
        for (auto kept = ranked.begin(); kept != end; ++kept) {
            bits.emplace(kept->second, std::uint64_t{1} << prefixes.size());
            prefixes.push_back(kept->second);
        }
        for (const std::string_view name : names) {
            for_each_prefix(name, [&](std::string_view prefix, std::string_view rest) {
                if (const auto bit = bits.find(prefix); bit != bits.end()) rests[rest] |= bit->second;
            });
        }
    }
};

}  // namespace

std::vector<Pair> pair_up(std::span<const Entry> a, std::span<const Entry> b, const Pairing& pairing) {
    Candidates in_a(a);
    Candidates in_b(b);
    std::vector<std::optional<std::size_t>> partners(a.size());
    const auto join_up = [&](std::optional<std::size_t> one, std::optional<std::size_t> other) {
        if (!one || !other) return;
        partners[*one] = other;
        in_a.take(*one);
        in_b.take(*other);
    };
    const auto join_by = [&](const Prefixes& prefixes) {
        for (std::size_t position = 0; position < a.size(); ++position) {
            const std::string& name = a[position].name;
            if (!in_a.is_free(position) || !name.starts_with(prefixes.a)) continue;
            const auto other = in_b.find_untaken(prefixes.b + name.substr(prefixes.a.size()));
            if (other && in_b.is_free(*other)) join_up(position, other);
        }
    };
    for (const auto& [one, other] : pairing.by_hand) join_up(in_a.find_untaken(one), in_b.find_untaken(other));
    if (pairing.prefixes != Prefixes()) join_by(pairing.prefixes);
    join_by({});
    join_up(in_a.only(), in_b.only());

    std::vector<Pair> pairs;
    pairs.reserve(std::max(a.size(), b.size()));
    for (std::size_t position = 0; position < a.size(); ++position) {
        if (const std::optional<std::size_t> partner = partners[position]) pairs.push_back({a[position], b[*partner]});
        if (in_a.is_free(position)) pairs.push_back({a[position]});
    }
    for (std::size_t position = 0; position < b.size(); ++position) {
        if (in_b.is_free(position)) pairs.push_back({.b = b[position]});
    }
    return pairs;
}

std::optional<PrefixHint> detect_prefixes(std::span<const Pair> pairs) {
    std::vector<std::string_view> only_in_a;
    std::vector<std::string_view> only_in_b;
    for (const Pair& pair : pairs) {
        if (!pair.a || !pair.b) (pair.a ? only_in_a : only_in_b).emplace_back(pair.name());
    }
    if (only_in_a.empty() || only_in_b.empty()) return std::nullopt;
    const LoneNames a(only_in_a);
    const LoneNames b(only_in_b);

    std::vector<std::array<std::int64_t, most_prefixes>> counts(a.prefixes.size());
    for (const auto& [rest, a_bits] : a.rests) {
        const auto found = b.rests.find(rest);
        if (found == b.rests.end()) continue;
        for (std::uint64_t one = a_bits; one != 0; one &= one - 1) {
            for (std::uint64_t other = found->second; other != 0; other &= other - 1)
                ++counts[std::countr_zero(one)][std::countr_zero(other)];
        }
    }
    // A prefix comes before those that continue it, so of equally good ones the shortest stays.
    PrefixHint best;
    for (std::size_t one = 0; one < a.prefixes.size(); ++one) {
        for (std::size_t other = 0; other < b.prefixes.size(); ++other) {
            if (counts[one][other] > best.pair_count && a.prefixes[one] != b.prefixes[other])
                best = {{std::string(a.prefixes[one]), std::string(b.prefixes[other])}, counts[one][other]};
        }
    }
    return best.pair_count > 0 ? std::optional(best) : std::nullopt;
}

std::optional<std::string> suggested_view(const std::string& view, const Shape& shape, const Shape& wanted) {
    if (shape == wanted || !std::ranges::is_permutation(shape, wanted)) return std::nullopt;
    const std::string operand = ViewExpression::parse(view).to_string();
    const int rank = shape.ndim();
    if (rank == 2) return operand + ".T";

    // An axis that has the right size stays where it is, and the others keep their order.
    Dims moved;
    for (int axis = 0; axis < rank; ++axis) {
        if (shape[axis] != wanted[axis]) moved.push_back(axis);
    }
    Dims axes;
    for (int axis = 0; axis < rank; ++axis) {
        const auto fitting =
            std::ranges::find(moved, wanted[axis], [&](std::int64_t from) { return shape.dims()[from]; });
        axes.push_back(shape[axis] == wanted[axis] ? axis : *fitting);
        if (shape[axis] != wanted[axis]) moved.erase(fitting);
    }
    return operand + (std::ranges::is_sorted(axes, std::greater{}) ? ".T" : ".transpose(" + join(axes) + ")");
}

}  // namespace loupe::compare
