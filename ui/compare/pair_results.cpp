#include "ui/compare/pair_results.h"

#include <algorithm>

namespace loupe::ui {

void PairResults::add(const Arrivals& arrivals) {
    const auto known_count = std::ssize(ranked_);
    for (const auto& [pair, outcome] : arrivals) {
        outcomes_[pair] = outcome;
        ranked_.push_back(pair);
        ++counts_[static_cast<std::size_t>(outcome->verdict)];
        rounded_count_ += outcome->is_only_rounding() ? 1 : 0;
        transposed_count_ += outcome->suggested_view_b.empty() ? 0 : 1;
    }
    const auto comes_before = [this](int one, int other) {
        return one < other ? !compare::is_worse(*of(other), *of(one)) : compare::is_worse(*of(one), *of(other));
    };
    std::sort(ranked_.begin() + known_count, ranked_.end(), comes_before);
    std::inplace_merge(ranked_.begin(), ranked_.begin() + known_count, ranked_.end(), comes_before);
}

}  // namespace loupe::ui
