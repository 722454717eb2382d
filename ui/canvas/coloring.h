#pragma once

#include <QObject>
#include <QPointer>

#include "ui/canvas/color_scale.h"
#include "ui/models/statistics_feed.h"
#include "ui/models/tab_model.h"

namespace loupe::ui {

/// Locked and ByHand both hold the range still; Locked takes it from the screen.
enum class RangeRule { Percentile, Extremes, Locked, ByHand };

/// A tab's colour scale: what the user chose, applied to what is on screen.
class Coloring : public QObject {
    Q_OBJECT

public:
    struct Choices {
        Scaling scaling = Scaling::Linear;
        Pooling pooling = Pooling::Mean;
        RangeRule rule = RangeRule::Percentile;
        double low = 0;
        double high = 1;
    };

    Coloring(Services& services, TabModel& model);

    const Choices& choices() const { return choices_; }
    void choose(const Choices& choices);
    void set_rule(RangeRule rule);
    /// By hand. Throws InvalidArgument unless both are finite and `low` is below `high`.
    void set_range(double low, double high);

    /// Tells what is on screen. `afresh` forgets what was there before.
    void see(const ValueRange& seen, bool afresh);
    bool has_seen() const { return seen_.has_value(); }
    void set_use(ColorUse use);
    /// The range then also covers what the twin sees. It may be null.
    void set_twin(Coloring* twin);

    const ColorScale& scale() const { return scale_; }

signals:
    void scale_changed();
    void chosen();

private:
    void follow_extremes();
    /// Of the screen, and of the view once they are known.
    std::pair<double, double> extremes() const;
    ColorScale::Recipe recipe() const;
    void update();
    void adopt_recipe();

    Settings& settings_;
    TabModel& model_;
    Choices choices_;
    ColorUse use_ = ColorUse::Tint;
    /// Steadied, and as it is.
    std::optional<ValueRange> seen_;
    ValueRange on_screen_;
    StatisticsFeed extremes_;
    QPointer<Coloring> twin_;
    ColorScale scale_{ColorScale::Recipe()};
};

}  // namespace loupe::ui
