#include "ui/compare/comparison.h"

#include <algorithm>
#include <set>

#include "ui/common/text.h"

namespace loupe::ui {
namespace {

using PairSink = std::function<void(int pair, compare::Outcome)>;

void compare_positions(const PairList& list, const std::vector<int>& positions, const compare::Settings& settings,
                       Progress& progress, const PairSink& done) {
    std::vector<compare::Pair> pairs;
    pairs.reserve(positions.size());
    for (const int position : positions) pairs.push_back(list.pairs[position]);
    compare::compare_pairs(
        *list.a, *list.b, pairs, settings, progress,
        [&](std::size_t place, compare::Outcome outcome) { done(positions[place], std::move(outcome)); });
}

/// As far as their entries tell.
std::int64_t element_count_of(const PairList& list, const std::vector<int>& positions) {
    std::int64_t count = 0;
    for (const int position : positions) {
        const compare::Pair& pair = list.pairs[position];
        if (pair.a && pair.b && pair.a->shape) count += std::min(pair.a->shape->num_elements(), std::int64_t{1} << 38);
    }
    return count;
}

}  // namespace

Comparison::Comparison(Services& services, ComparisonPlan plan) : services_(services), plan_(std::move(plan)) {
    collector_.setInterval(150);
    connect(&collector_, &QTimer::timeout, this, [this] {
        collect();
        emit changed();
    });
    relist(Valid::Nothing);
}

Comparison::~Comparison() {
    services_.background.release(std::move(list_));
    services_.background.release(std::move(results_));
    services_.background.release(std::make_shared<ComparisonPlan>(std::move(plan_)));
}

QString Comparison::side_name(bool is_b) const {
    const std::filesystem::path own = (is_b ? plan_.b : plan_.a)->path();
    const std::filesystem::path other = (is_b ? plan_.a : plan_.b)->path();
    const QString name = path_text(own.filename());
    if (plan_.kind == ComparisonPlan::Kind::Edits) return name + (is_b ? ", saved" : ", edited");
    const bool needs_folder = own != other && own.filename() == other.filename();
    return needs_folder ? path_text(own.parent_path().filename()) + "/" + name : name;
}

QString Comparison::name_of(const compare::Pair& pair) const {
    return pair.name().empty() ? path_text((pair.a ? plan_.a : plan_.b)->path().stem()) : text_of(pair.name());
}

void Comparison::set_prefixes(const compare::Prefixes& prefixes) {
    plan_.prefixes = prefixes;
    relist(Valid::Outcomes);
}

void Comparison::choose(const std::vector<ChosenPair>& pairs) {
    std::set<std::string_view> taken;
    for (const ChosenPair& pair : pairs) taken.insert(pair.b);
    std::erase_if(plan_.chosen, [&](const auto& entry) {
        return plan_.kind == ComparisonPlan::Kind::Tensors || taken.contains(entry.second.b);
    });
    for (const ChosenPair& pair : pairs) plan_.chosen[pair.a] = pair;
    relist(Valid::Outcomes);
}

void Comparison::line_up(const std::vector<int>& pairs) {
    std::vector<ChosenPair> lined_up;
    for (const int position : pairs) {
        const compare::Pair& pair = list_->pairs[position];
        const auto& outcome = results_->of(position);
        if (pair.a && pair.b && outcome && !outcome->suggested_view_b.empty())
            lined_up.push_back({pair.a->name, pair.b->name, pair.view_a, outcome->suggested_view_b});
    }
    if (!lined_up.empty()) choose(lined_up);
}

void Comparison::set_tolerance(compare::Tolerance tolerance) {
    if (std::exchange(plan_.tolerance, tolerance) != tolerance) relist(Valid::Sides);
}

void Comparison::swap_sides() {
    std::swap(plan_.a, plan_.b);
    std::swap(plan_.prefixes.a, plan_.prefixes.b);
    for (const auto& [name, pair] : std::exchange(plan_.chosen, {}))
        plan_.chosen[pair.b] = {pair.b, pair.a, pair.view_b, pair.view_a};
    relist(Valid::Nothing);
}

void Comparison::stop() {
    finish(State::Stopped);
}

void Comparison::resume() {
    is_listed_ ? compare_pending() : relist(valid_);
}

void Comparison::follow(const Document& document, const std::shared_ptr<Document>& successor) {
    if (plan_.a.get() != &document && plan_.b.get() != &document) return;
    for (auto* own : {&plan_.a, &plan_.b}) {
        if (own->get() == &document) *own = successor;
    }
    invalidate(Valid::Nothing);
    is_outdated_ = true;
    emit outdated();
}

void Comparison::catch_up() {
    if (is_outdated_) relist(Valid::Nothing);
}

void Comparison::invalidate(Valid valid) {
    scan_.stop();
    collector_.stop();
    collect();
    inbox_ = nullptr;
    valid_ = std::min(valid_, valid);
    is_listed_ = false;
    state_ = State::Listing;
}

void Comparison::relist(Valid valid) {
    using Listed = std::pair<std::shared_ptr<const PairList>, std::shared_ptr<PairResults>>;
    invalidate(valid);
    is_outdated_ = false;
    // Nothing adds to the present results any more, so the job may read them.
    scan_.start(
        "Pairing the tensors", Priority::Scan,
        [plan = plan_, earlier = list_, results = results_, kept = valid_](Progress& progress) {
            const auto list = std::make_shared<PairList>(
                PairList::of(plan, kept == Valid::Nothing ? nullptr : earlier.get(), progress.stop()));
            return Listed(list,
                          std::make_shared<PairResults>(kept == Valid::Outcomes ? list->inherit(*earlier, *results)
                                                                                : PairResults(list->pairs.size())));
        },
        [this](Listed fresh) {
            services_.background.release(std::exchange(list_, std::move(fresh.first)));
            services_.background.release(std::exchange(results_, std::move(fresh.second)));
            valid_ = Valid::Outcomes;
            is_listed_ = true;
            state_ = State::Comparing;
            emit listed();
            compare_pending();
        },
        [this](const Error& error) { fail(error); });
    emit changed();
}

void Comparison::compare_pending() {
    const std::optional<int> watched = watched_ ? list_->find(*watched_) : std::nullopt;
    std::vector<int> first;
    std::vector<int> rest;
    for (int pair = 0; pair < std::ssize(list_->pairs); ++pair) {
        if (!results_->of(pair)) (pair == watched ? first : rest).push_back(pair);
    }
    inbox_ = std::make_shared<Inbox>();
    scan_.start(
        "Comparing " + side_name(false), Priority::Scan,
        [list = list_, first = std::move(first), rest = std::move(rest), inbox = inbox_,
         settings = compare::Settings{plan_.tolerance, services_.chunks->budget_bytes()}](Progress& progress) {
            const auto deliver = [&inbox](int pair, compare::Outcome outcome) {
                auto shared = std::make_shared<const compare::Outcome>(std::move(outcome));
                const std::lock_guard lock(inbox->mutex);
                inbox->arrivals.emplace_back(pair, std::move(shared));
            };
            // The rest announce themselves only when their turn comes.
            const std::int64_t later = element_count_of(*list, rest);
            progress.expect(later);
            compare_positions(*list, first, settings, progress, deliver);
            progress.expect(-later);
            compare_positions(*list, rest, settings, progress, deliver);
            return true;
        },
        [this](bool) { finish(State::Done); }, [this](const Error& error) { fail(error); });
    collector_.start();
    state_ = State::Comparing;
    emit changed();
}

void Comparison::collect() {
    if (!inbox_) return;
    PairResults::Arrivals arrivals;
    {
        const std::lock_guard lock(inbox_->mutex);
        arrivals.swap(inbox_->arrivals);
    }
    results_->add(arrivals);
}

void Comparison::finish(State state) {
    scan_.stop();
    collector_.stop();
    collect();
    inbox_ = nullptr;
    state_ = state;
    emit changed();
}

void Comparison::fail(const Error& error) {
    finish(State::Stopped);
    if (error.kind() != ErrorKind::Cancelled) emit failed(error.what());
}

}  // namespace loupe::ui
