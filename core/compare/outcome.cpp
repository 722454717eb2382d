#include "core/compare/outcome.h"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <vector>

#include "core/compare/elements.h"
#include "core/compare/pass.h"
#include "core/compute/parallel.h"
#include "core/formats/text.h"

namespace loupe::compare {
namespace {

/// A pair with more elements keeps every thread busy by itself.
constexpr std::int64_t most_small_elements = 1 << 20;

int severity_of(const Outcome& outcome) {
    switch (outcome.verdict) {
        case Verdict::Unreadable: return 9;
        case Verdict::Incomparable: return 8;
        case Verdict::ShapesDiffer: return 7;
        case Verdict::Differs:
            if (!outcome.figures) return 5;
            if (outcome.figures->is_only_rounding) return 2;
            return outcome.figures->nan_mismatches > 0 ? 6 : 5;
        case Verdict::OnlyInA: return 4;
        case Verdict::OnlyInB: return 3;
        case Verdict::DTypesDiffer: return 1;
        case Verdict::Equal: break;
    }
    return 0;
}

/// What the listing tells of the work on a pair. Its views may change that.
std::int64_t listed_elements(const Pair& pair) {
    if (!pair.a || !pair.b || !pair.a->shape || !pair.b->shape) return 0;
    return std::max(pair.a->shape->num_elements(), pair.b->shape->num_elements());
}

/// Its errors start with the file's name.
SourcePtr open_entry(const Side& side, const Entry& entry, const std::string& view) {
    try {
        // Nothing can be opened of an entry without a shape, and its listing knows best why.
        if (!entry.error.empty() && !entry.shape) throw Error(ErrorKind::BadFile, entry.error);
        return side.open(entry.name, view);
    } catch (...) {
        throw Error::from(std::current_exception()).about(side.file_name);
    }
}

void compare_sources(const Source& a, const Source& b, const Pair& pair, const Settings& settings, Progress& progress,
                     Outcome& outcome) {
    if (outcome.reason = obstacle(a.dtype(), b.dtype()); !outcome.reason.empty()) {
        outcome.verdict = Verdict::Incomparable;
    } else if (a.shape() != b.shape()) {
        outcome.verdict = Verdict::ShapesDiffer;
        outcome.suggested_view_b = suggested_view(pair.view_b, b.shape(), a.shape()).value_or("");
    } else {
        const Figures& figures = outcome.figures.emplace(figures_from(run_pass(a, b, settings, progress), a, b));
        outcome.verdict = a.dtype() == b.dtype() ? Verdict::Equal : Verdict::DTypesDiffer;
        if (figures.mismatches > 0) outcome.verdict = Verdict::Differs;
        if (figures.unreadable == 0) return;
        outcome.verdict = Verdict::Unreadable;
        outcome.reason = figures.error + " (" + counted(figures.unreadable, "value") + " left out)";
    }
}

Outcome outcome_of(const Side& a, const Side& b, const Pair& pair, const Settings& settings, Progress& progress) {
    if (!pair.a || !pair.b) return {pair.a ? Verdict::OnlyInA : Verdict::OnlyInB};
    Outcome outcome;
    try {
        const SourcePtr one = open_entry(a, *pair.a, pair.view_a);
        outcome.a = {one->shape(), one->dtype()};
        const SourcePtr other = open_entry(b, *pair.b, pair.view_b);
        outcome.b = {other->shape(), other->dtype()};
        compare_sources(*one, *other, pair, settings, progress, outcome);
    } catch (...) {
        const Error error = Error::from(std::current_exception());
        if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Device) throw;
        outcome.verdict = Verdict::Unreadable;
        outcome.reason = error.what();
    }
    progress.expect((outcome.figures ? outcome.figures->count : 0) - listed_elements(pair));
    return outcome;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
    switch (verdict) {
        case Verdict::Equal: return "equal";
        case Verdict::DTypesDiffer: return "dtypes differ";
        case Verdict::Differs: return "differs";
        case Verdict::ShapesDiffer: return "shapes differ";
        case Verdict::OnlyInA: return "only in A";
        case Verdict::OnlyInB: return "only in B";
        case Verdict::Incomparable: return "incomparable";
        case Verdict::Unreadable: break;
    }
    return "unreadable";
}

bool is_worse(const Outcome& one, const Outcome& other) {
    const auto rank = [](const Outcome& outcome) {
        const auto& figures = outcome.figures;
        return std::tuple(severity_of(outcome), figures ? figures->worst_error : 0, figures ? figures->mismatches : 0);
    };
    return rank(one) > rank(other);
}

void compare_pairs(const Side& a, const Side& b, std::span<const Pair> pairs, const Settings& settings,
                   Progress& progress, const OutcomeSink& done) {
    require_valid(settings.tolerance);
    std::vector<std::size_t> small;
    std::vector<std::size_t> large;
    for (std::size_t position = 0; position < pairs.size(); ++position) {
        const std::int64_t elements = listed_elements(pairs[position]);
        progress.expect(elements);
        (elements <= most_small_elements ? small : large).push_back(position);
    }
    std::mutex mutex;
    const auto take = [&](std::size_t position) {
        throw_if_stopped(progress.stop());
        Outcome outcome = outcome_of(a, b, pairs[position], settings, progress);
        const std::lock_guard lock(mutex);
        done(position, std::move(outcome));
    };
    parallel_for(std::ssize(small), 1, [&](std::int64_t next, std::int64_t end) {
        for (; next < end; ++next) take(small[next]);
    });
    for (const std::size_t position : large) take(position);
}

}  // namespace loupe::compare
