#pragma once

#include <map>

#include "core/document/document.h"
#include "ui/compare/pair_results.h"

namespace loupe::ui {

/// A pair that the user has made, or given views. A view is empty for the tensor itself.
struct ChosenPair {
    std::string a;
    std::string b;
    std::string view_a;
    std::string view_b;
};

/// What is to be compared, and how.
struct ComparisonPlan {
    enum class Kind {
        Files,
        Tensors,  ///< Only the chosen pairs.
        Edits,    ///< Of one document: A has them, and B is the saved file.
    };

    Kind kind = Kind::Files;
    std::shared_ptr<Document> a;
    std::shared_ptr<Document> b;
    compare::Prefixes prefixes;
    /// By the name in A. No name in B occurs twice.
    std::map<std::string, ChosenPair> chosen;
    compare::Tolerance tolerance;
};

/// The pairs of a plan, in natural order.
struct PairList {
    std::shared_ptr<const compare::Side> a;
    std::shared_ptr<const compare::Side> b;
    std::vector<compare::Pair> pairs;
    std::optional<compare::PrefixHint> hint;

    /// It takes the sides from `earlier`, unless that is null. It may do I/O.
    static PairList of(const ComparisonPlan& plan, const PairList* earlier, const std::stop_token& stop);

    /// The position of the pair with this tensor of A.
    std::optional<int> find(const std::string& name_a) const;
    /// The results of `earlier` for the pairs that are the same here.
    PairResults inherit(const PairList& earlier, const PairResults& results) const;
};

}  // namespace loupe::ui
