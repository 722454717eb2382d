#pragma once

#include <QObject>
#include <QTimer>

#include <mutex>

#include "ui/common/services.h"
#include "ui/compare/pair_list.h"

namespace loupe::ui {

/// The pairs of two files and their outcomes, filled in the background. Its tabs share it. No call does I/O.
class Comparison : public QObject {
    Q_OBJECT

public:
    /// Stopped: the user cancelled, or it failed.
    enum class State { Listing, Comparing, Stopped, Done };

    Comparison(Services& services, ComparisonPlan plan);
    ~Comparison() override;

    const ComparisonPlan& plan() const { return plan_; }
    State state() const { return state_; }
    /// While it is listing, these two are as they were before.
    const std::shared_ptr<const PairList>& list() const { return list_; }
    const PairResults& results() const { return *results_; }

    /// What tells the side from the other: the file's name, its folder, or that it is edited.
    QString side_name(bool is_b) const;
    /// The pair's name, or the file's if it has none.
    QString name_of(const compare::Pair& pair) const;

    // These keep the outcomes that still hold.
    void set_prefixes(const compare::Prefixes& prefixes);
    /// In place of the pairs that their tensors were in.
    void choose(const std::vector<ChosenPair>& pairs);
    /// The view of B that is suggested for these pairs.
    void line_up(const std::vector<int>& pairs);
    void set_tolerance(compare::Tolerance tolerance);
    /// Not for edits.
    void swap_sides();

    /// When comparing starts anew, the pair with this tensor of A comes first.
    void set_watched(const std::string& name_a) { watched_ = name_a; }
    void stop();
    void resume();

    /// After an edit, a save or a reload. If the document is one of its own, it stops until `catch_up`.
    void follow(const Document& document, const std::shared_ptr<Document>& successor);
    void catch_up();

signals:
    /// Positions of pairs from before no longer hold.
    void listed();
    void changed();
    void outdated();
    void failed(const QString& message);

private:
    /// What of the present list and results still holds.
    enum class Valid { Nothing, Sides, Outcomes };

    struct Inbox {
        std::mutex mutex;
        PairResults::Arrivals arrivals;
    };

    void invalidate(Valid valid);
    void relist(Valid valid);
    void compare_pending();
    void collect();
    void finish(State state);
    void fail(const Error& error);

    Services& services_;
    ComparisonPlan plan_;
    State state_ = State::Listing;
    std::shared_ptr<const PairList> list_ = std::make_shared<PairList>();
    std::shared_ptr<PairResults> results_ = std::make_shared<PairResults>();
    Valid valid_ = Valid::Nothing;
    bool is_listed_ = false;
    bool is_outdated_ = false;
    std::optional<std::string> watched_;
    /// The scan leaves its outcomes here, and `collector_` fetches them.
    std::shared_ptr<Inbox> inbox_;
    QTimer collector_;
    Scan scan_{services_.background, services_.scans};
};

}  // namespace loupe::ui
