#pragma once

#include <array>

#include "ui/compare/pair_list.h"

namespace loupe::ui {

/// The ways to look at a pair.
enum class Lens { SideBySide, Flip, Difference, Relative, Mask };
constexpr int lens_count = 5;

/// A pair's two sides and what is computed from them, as the tensors of a document.
struct OpenPair {
    compare::Pair pair;
    compare::Tolerance tolerance;
    SourcePtr a;
    SourcePtr b;
    /// Null unless the sides compare as numbers.
    SourcePtr difference;

    std::shared_ptr<Document> document;
    /// What each lens shows, and of the first two their A; nothing where that needs numbers.
    std::array<std::optional<OpenTensor>, lens_count> tensors;
    OpenTensor tensor_b;

    /// It may do I/O. Throws unless the sides open, have one shape and compare.
    static std::shared_ptr<const OpenPair> of(const ComparisonPlan& plan, const PairList& list, int position);

    bool has(Lens lens) const { return tensors[static_cast<std::size_t>(lens)].has_value(); }
    const OpenTensor& tensor(Lens lens) const { return tensors[static_cast<std::size_t>(lens)].value(); }
};

}  // namespace loupe::ui
