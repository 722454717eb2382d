#include "ui/compare/pair_list.h"

#include <algorithm>
#include <set>

#include "ui/common/text.h"

namespace loupe::ui {
namespace {

using compare::Pair;

auto identity_of(const Pair& pair) {
    const auto name_of = [](const std::optional<Entry>& entry) {
        return entry ? std::optional<std::string_view>(entry->name) : std::nullopt;
    };
    return std::tuple(name_of(pair.a), name_of(pair.b), std::string_view(pair.view_a), std::string_view(pair.view_b));
}

std::vector<Pair> planned_pairs(const ComparisonPlan& plan, const PairList& list, const std::stop_token& stop) {
    compare::Pairing pairing{.prefixes = plan.prefixes};
    std::set<std::string> chosen_in_b;
    for (const auto& [name, chosen] : plan.chosen) {
        pairing.by_hand.emplace_back(chosen.a, chosen.b);
        chosen_in_b.insert(chosen.b);
    }
    std::vector<Pair> pairs;
    for (Pair& pair : compare::pair_up(list.a->entries, list.b->entries, pairing)) {
        const auto found = pair.a && pair.b ? plan.chosen.find(pair.a->name) : plan.chosen.end();
        const bool is_chosen = found != plan.chosen.end() && found->second.b == pair.b->name;
        if (is_chosen) std::tie(pair.view_a, pair.view_b) = std::tie(found->second.view_a, found->second.view_b);
        if (is_chosen || plan.kind == ComparisonPlan::Kind::Files) pairs.push_back(std::move(pair));
    }
    if (plan.kind != ComparisonPlan::Kind::Edits) return pairs;
    for (Pair& pair : compare::unsaved_pairs(*plan.a, *list.a, *list.b, stop)) {
        if (pair.a ? !plan.chosen.contains(pair.a->name) : !chosen_in_b.contains(pair.b->name))
            pairs.push_back(std::move(pair));
    }
    return pairs;
}

}  // namespace

PairList PairList::of(const ComparisonPlan& plan, const PairList* earlier, const std::stop_token& stop) {
    using compare::Side;
    PairList list;
    if (earlier != nullptr) {
        list.a = earlier->a;
        list.b = earlier->b;
    } else {
        list.a = std::make_shared<Side>(compare::present_side(plan.a, stop));
        list.b = std::make_shared<Side>(plan.kind == ComparisonPlan::Kind::Edits ? compare::saved_side(*plan.a, stop)
                                                                                 : compare::present_side(plan.b, stop));
    }
    std::vector<Pair> pairs = planned_pairs(plan, list, stop);
    // Pairs are too large to be moved about by a sort.
    std::vector<Pair*> order;
    order.reserve(pairs.size());
    for (Pair& pair : pairs) order.push_back(&pair);
    std::ranges::stable_sort(order, naturally_before, [](const Pair* pair) { return std::string_view(pair->name()); });
    list.pairs.reserve(pairs.size());
    for (Pair* pair : order) list.pairs.push_back(std::move(*pair));
    if (plan.kind == ComparisonPlan::Kind::Files && plan.prefixes == compare::Prefixes())
        list.hint = compare::detect_prefixes(list.pairs);
    return list;
}

std::optional<int> PairList::find(const std::string& name_a) const {
    const auto found = std::ranges::find_if(pairs, [&](const Pair& pair) { return pair.a && pair.a->name == name_a; });
    return found != pairs.end() ? std::optional(static_cast<int>(found - pairs.begin())) : std::nullopt;
}

PairResults PairList::inherit(const PairList& earlier, const PairResults& results) const {
    std::map<decltype(identity_of(Pair())), int> known;
    for (const int pair : results.ranked()) known.emplace(identity_of(earlier.pairs[pair]), pair);
    PairResults::Arrivals kept;
    for (int pair = 0; pair < std::ssize(pairs); ++pair) {
        if (const auto found = known.find(identity_of(pairs[pair])); found != known.end())
            kept.emplace_back(pair, results.of(found->second));
    }
    PairResults inherited(pairs.size());
    inherited.add(kept);
    return inherited;
}

}  // namespace loupe::ui
