#include "ui/compare/open_pair.h"

#include <algorithm>

#include "core/compare/difference.h"
#include "core/document/computed_document.h"

namespace loupe::ui {
namespace {

std::string warning_about(const ComparisonPlan& plan, const compare::Pair& pair) {
    const std::string of_a = plan.a->read_tensor(pair.a.value().name).warning;
    const std::string of_b =
        plan.kind == ComparisonPlan::Kind::Edits ? "" : plan.b->read_tensor(pair.b.value().name).warning;
    return (of_a.empty() ? "" : "A: " + of_a + " ") + (of_b.empty() ? "" : "B: " + of_b);
}

std::vector<AxisInfo> axes_of_a(const ComparisonPlan& plan, const compare::Pair& pair) {
    try {
        return pair.view_a.empty() ? plan.a->container()->axes(pair.a.value().name) : std::vector<AxisInfo>();
    } catch (const Error&) {
        return {};  // Indices will do.
    }
}

}  // namespace

std::shared_ptr<const OpenPair> OpenPair::of(const ComparisonPlan& plan, const PairList& list, int position) {
    const compare::Pair& pair = list.pairs[position];
    if (!pair.a || !pair.b) throw Error(ErrorKind::NotFound, "'" + pair.name() + "' is on one side only");
    const SourcePtr a = list.a->open(pair.a->name, pair.view_a);
    const SourcePtr b = list.b->open(pair.b->name, pair.view_b);
    const SourcePtr mask = compare::make_mismatch_mask(a, b, plan.tolerance);
    const bool has_numbers = compare::are_numbers(a->dtype(), b->dtype());
    const SourcePtr difference = has_numbers ? compare::make_difference(a, b) : nullptr;

    std::string stem = pair.name().empty() ? "" : pair.name() + ".";
    std::ranges::replace(stem, '/', '.');
    const std::vector<AxisInfo> axes = axes_of_a(plan, pair);
    const std::string warning = warning_about(plan, pair);
    std::vector<ComputedTensor> computed{{stem + "a", a, "side A", axes, warning},
                                         {stem + "b", b, "side B", axes, warning},
                                         {stem + "mismatches", mask, "true beyond the tolerance", axes, warning}};
    if (has_numbers) {
        computed.push_back({stem + "difference", difference, "A − B", axes, warning});
        computed.push_back(
            {stem + "relative_error", compare::make_relative_error(a, b), "|A − B| / |B|", axes, warning});
    }
    const auto document = computed_document(plan.a->input(), std::move(computed), "it is part of a comparison");
    const auto tensor = [&](const char* part) { return document->open_tensor(stem + part); };
    const auto of_numbers = [&](const char* part) { return has_numbers ? std::optional(tensor(part)) : std::nullopt; };
    return std::make_shared<OpenPair>(OpenPair{
        pair,
        plan.tolerance,
        a,
        b,
        difference,
        document,
        {tensor("a"), tensor("a"), of_numbers("difference"), of_numbers("relative_error"), tensor("mismatches")},
        tensor("b")});
}

}  // namespace loupe::ui
