#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/compare/outcome.h"

namespace loupe::ui {

/// The outcomes of a list of pairs, as far as they are known, kept in order and counted.
class PairResults {
public:
    using OutcomePtr = std::shared_ptr<const compare::Outcome>;
    /// Each with the position of its pair.
    using Arrivals = std::vector<std::pair<int, OutcomePtr>>;

    explicit PairResults(std::size_t pair_count = 0) : outcomes_(pair_count) {}

    /// For pairs that have none yet. It sorts only these.
    void add(const Arrivals& arrivals);

    /// Null while it is to come.
    const OutcomePtr& of(int pair) const { return outcomes_[pair]; }
    /// The positions of the pairs that have an outcome, worst first.
    const std::vector<int>& ranked() const { return ranked_; }

    std::int64_t count(compare::Verdict verdict) const { return counts_[static_cast<std::size_t>(verdict)]; }
    std::int64_t equal_count() const { return count(compare::Verdict::Equal) + count(compare::Verdict::DTypesDiffer); }
    std::int64_t pending_count() const { return std::ssize(outcomes_) - std::ssize(ranked_); }
    /// Of those that differ.
    std::int64_t rounded_count() const { return rounded_count_; }
    /// Of those whose shapes differ.
    std::int64_t transposed_count() const { return transposed_count_; }

private:
    std::vector<OutcomePtr> outcomes_;
    std::vector<int> ranked_;
    std::array<std::int64_t, static_cast<std::size_t>(compare::Verdict::Unreadable) + 1> counts_{};
    std::int64_t rounded_count_ = 0;
    std::int64_t transposed_count_ = 0;
};

}  // namespace loupe::ui
