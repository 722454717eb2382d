#include "ui/canvas/coloring.h"

#include <algorithm>
#include <cmath>

namespace loupe::ui {

Coloring::Coloring(Services& services, TabModel& model)
    : settings_(services.settings), model_(model), extremes_(services) {
    if (model.is_far()) choices_.pooling = Pooling::Sample;
    connect(&settings_, &Settings::changed, this, &Coloring::update);
    connect(&theme_notifier(), &ThemeNotifier::changed, this, &Coloring::update);
    connect(&extremes_, &StatisticsFeed::changed, this, &Coloring::update);
    connect(&model, &TabModel::sheet_changed, this, &Coloring::follow_extremes);
    update();
}

void Coloring::choose(const Choices& choices) {
    if (std::exchange(choices_, choices).rule != choices.rule) follow_extremes();
    update();
    emit chosen();
}

void Coloring::set_rule(RangeRule rule) {
    choose({choices_.scaling, choices_.pooling, rule, scale_.low(), scale_.high()});
}

void Coloring::set_range(double low, double high) {
    if (!std::isfinite(low) || !std::isfinite(high) || low >= high)
        throw_invalid("a range is two finite numbers, the lower one first");
    choose({choices_.scaling, choices_.pooling, RangeRule::ByHand, low, high});
}

void Coloring::see(const ValueRange& seen, bool afresh) {
    seen_ = seen_ && !afresh ? steady_range(*seen_, seen.with_spread()) : seen.with_spread();
    on_screen_ = seen;
    update();
}

void Coloring::set_use(ColorUse use) {
    if (std::exchange(use_, use) != use) update();
}

void Coloring::set_twin(Coloring* twin) {
    twin_ = twin;
    update();
}

void Coloring::follow_extremes() {
    extremes_.follow(choices_.rule == RangeRule::Extremes && model_.is_drawable()
                         ? model_.numbers_of(model_.plane().map())
                         : nullptr,
                     model_.title(), unasked_scan_bytes(*model_.document()->input()));
}

std::pair<double, double> Coloring::extremes() const {
    // The screen may also hold other channels or slices, and the view's extremes may not be known yet.
    const auto& all = extremes_.statistics();
    if (extremes_.state() != StatisticsFeed::State::Done || !all->minimum)
        return {on_screen_.minimum, on_screen_.maximum};
    return {std::min(on_screen_.minimum, all->minimum->value.to<double>()),
            std::max(on_screen_.maximum, all->maximum->value.to<double>())};
}

ColorScale::Recipe Coloring::recipe() const {
    const Coloring& other = twin_ && twin_->seen_ ? *twin_ : *this;
    const ValueRange others = other.seen_.value_or(ValueRange());
    const ValueRange own = seen_.value_or(others);
    const ValueRange seen{std::min(own.minimum, others.minimum), std::max(own.maximum, others.maximum),
                          std::min(own.low, others.low), std::max(own.high, others.high)};
    ColorScale::Recipe recipe{seen.low, seen.high, true, settings_.get<ColorMap>(), choices_.scaling, use_};
    const auto fix = [&recipe](double low, double high) {
        recipe.low = low;
        recipe.high = high;
        recipe.may_balance = false;
    };
    if (choices_.rule == RangeRule::Locked || choices_.rule == RangeRule::ByHand) {
        fix(choices_.low, choices_.high);
    } else if (choices_.rule == RangeRule::Extremes) {
        fix(std::min(extremes().first, other.extremes().first), std::max(extremes().second, other.extremes().second));
    } else if (use_ == ColorUse::Light && seen.minimum >= 0) {
        // A picture that fills its natural range is shown as it is.
        const DType dtype = model_.sheet()->dtype();
        const double white = dtype == DType::UInt8 ? 255 : 1;
        if (seen.maximum <= white && seen.maximum > white / 2) fix(0, white);
    }
    return recipe;
}

void Coloring::update() {
    adopt_recipe();
    if (twin_) twin_->adopt_recipe();
}

void Coloring::adopt_recipe() {
    const ColorScale::Recipe wanted = recipe();
    if (wanted == scale_.recipe()) return;
    scale_ = ColorScale(wanted);
    emit scale_changed();
}

}  // namespace loupe::ui
