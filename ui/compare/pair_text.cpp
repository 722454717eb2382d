#include "ui/compare/pair_text.h"

#include <QStringList>

#include <array>
#include <cmath>
#include <limits>

#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace loupe::ui {

using compare::Verdict;

QString figure_title(Figure figure) {
    constexpr std::array titles{"Mismatches", "Max abs", "Max rel", "RMS", "Cosine", "ULPs", "NaN"};
    return titles.at(static_cast<std::size_t>(figure));
}

QString figure_meaning(Figure figure) {
    constexpr std::array meanings{"Elements beyond the tolerance. A click goes to the worst.",
                                  "The largest |a − b|. A click goes there.",
                                  "The largest |a − b| / |b|. A click goes there.",
                                  "The root of the mean of (a − b)²",
                                  "The cosine similarity of A and B",
                                  "The largest distance, in steps of the type with fewer digits",
                                  "Elements where just one side is NaN"};
    return meanings.at(static_cast<std::size_t>(figure));
}

double figure_value(Figure figure, const compare::Figures& figures) {
    if (figure != Figure::Mismatches && !figures.has_numbers) return std::numeric_limits<double>::quiet_NaN();
    switch (figure) {
        case Figure::Mismatches: return static_cast<double>(figures.mismatches);
        case Figure::MaxAbs: return figures.max_abs ? figures.max_abs->value : 0;
        case Figure::MaxRel: return figures.max_rel ? figures.max_rel->value : 0;
        case Figure::Rms: return figures.rms;
        case Figure::Cosine: return figures.cosine;
        case Figure::Ulps: return static_cast<double>(figures.max_ulps);
        default: return static_cast<double>(figures.nan_mismatches);
    }
}

QString figure_text(Figure figure, const compare::Figures& figures) {
    const double value = figure_value(figure, figures);
    if (std::isnan(value)) return {};
    switch (figure) {
        case Figure::Mismatches: return count_text(figures.mismatches);
        case Figure::Nans: return count_text(figures.nan_mismatches);
        case Figure::Ulps:
            return value < 1e6 ? count_text(static_cast<std::int64_t>(value)) : QString::number(value, 'g', 2);
        case Figure::Cosine: return std::abs(value) < 1e-3 ? number_text(value, 3) : QString::number(value, 'f', 7);
        default: return number_text(value, 3);
    }
}

std::optional<Dims> figure_place(Figure figure, const compare::Figures& figures) {
    if (figure == Figure::MaxAbs && figures.max_abs) return figures.max_abs->index;
    if (figure == Figure::MaxRel && figures.max_rel) return figures.max_rel->index;
    const bool is_worst = figure == Figure::Mismatches || (figure == Figure::Nans && figures.nan_mismatches > 0);
    return is_worst ? figures.worst_mismatch : std::nullopt;
}

QColor result_color(const compare::Outcome& outcome) {
    if (outcome.is_equal() || outcome.is_only_rounding()) return theme().muted;
    if (outcome.verdict == Verdict::OnlyInA || outcome.verdict == Verdict::OnlyInB) return theme().accent;
    if (outcome.verdict == Verdict::ShapesDiffer) return theme().unsaved;
    return outcome.figures && outcome.figures->nan_mismatches > 0 ? theme().alarm : theme().error;
}

QString note_of(const compare::Outcome& outcome) {
    if (outcome.verdict == Verdict::OnlyInA || outcome.verdict == Verdict::OnlyInB) return "Pair it by hand ›";
    if (outcome.verdict != Verdict::ShapesDiffer || !outcome.b) return text_of(outcome.reason);
    const QString shape = "B is " + shape_text(outcome.b->shape) + ". ";
    return shape + (outcome.suggested_view_b.empty() ? "Give each side a view ›"
                                                     : "Line it up as " + text_of(outcome.suggested_view_b) + " ›");
}

QString summary_of(const Comparison& comparison) {
    using State = Comparison::State;
    if (comparison.state() == State::Listing) return "Pairing the tensors…";
    const PairResults& results = comparison.results();
    const auto total = std::ssize(comparison.list()->pairs);
    if (total == 0 && comparison.state() == State::Stopped) return "Nothing is compared yet";
    if (total == 0)
        return comparison.plan().kind == ComparisonPlan::Kind::Edits ? "No tensor has unsaved edits" : "No tensors";
    QStringList parts;
    const auto add = [&parts](std::int64_t count, const QString& words) {
        if (count > 0) parts << count_text(count) + " " + words;
    };
    const std::int64_t differing = results.count(Verdict::Differs) - results.rounded_count();
    add(results.count(Verdict::Unreadable), "unreadable");
    add(results.count(Verdict::Incomparable), "incomparable");
    add(results.count(Verdict::ShapesDiffer), "with other shapes");
    add(differing, differing == 1 ? "differs" : "differ");
    add(results.count(Verdict::OnlyInA), "only in A");
    add(results.count(Verdict::OnlyInB), "only in B");
    add(results.rounded_count(), "only by rounding");
    add(results.equal_count(), comparison.plan().tolerance == compare::Tolerance() ? "equal" : "within the tolerance");
    add(results.pending_count(), comparison.state() == State::Stopped ? "not compared" : "to come…");
    return parts.join("  ·  ");
}

QString offer_text(const compare::PrefixHint& hint) {
    const auto& [a, b] = hint.prefixes;
    const QString gain = counted(hint.pair_count, "more pair");
    if (!a.empty() && !b.empty())
        return QString("Reading “%1” in A as “%2” in B makes %3.").arg(text_of(a), text_of(b), gain);
    return QString("Leaving “%1” off the names in %2 makes %3.")
        .arg(text_of(a + b), QString(a.empty() ? "B" : "A"), gain);
}

}  // namespace loupe::ui
