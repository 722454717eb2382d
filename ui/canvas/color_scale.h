#pragma once

#include <QColor>

#include <array>
#include <vector>

#include "core/analysis/tile.h"
#include "ui/common/settings.h"
#include "ui/common/theme.h"

namespace loupe::ui {

enum class Scaling { Linear, Log, SymmetricLog };
/// Behind numbers, in a heat map, or as the brightness of an image.
enum class ColorUse { Tint, Map, Light };

/// Turns numbers into colours.
class ColorScale {
public:
    struct Recipe {
        double low = 0;
        double high = 0;
        /// Whether a diverging map may widen the range, so that both signs reach equally far.
        bool may_balance = true;
        ColorMap map = ColorMap::Automatic;
        Scaling scaling = Scaling::Linear;
        ColorUse use = ColorUse::Tint;
        const Theme* colors = &theme();

        friend bool operator==(const Recipe&, const Recipe&) = default;
    };

    explicit ColorScale(const Recipe& recipe);

    const Recipe& recipe() const { return recipe_; }
    const Theme& colors() const { return *recipe_.colors; }
    /// No other scale has it.
    int id() const { return id_; }

    /// The numbers at the two ends. A log scale that would reach zero spans four decades.
    double low() const { return low_; }
    double high() const { return high_; }
    /// A log scale with nothing above zero turns symmetric.
    Scaling scaling() const { return scaling_; }
    /// From 0 at the low end to 1 at the high end.
    double position_of(double finite) const;

    QRgb at(double position) const { return ramp_[static_cast<std::size_t>(position * (steps - 0.001))]; }
    /// NaN and each infinity have a colour of their own.
    QRgb color_of(double number) const;
    /// A tile with more channels is red, green, blue and alpha.
    std::vector<QRgb> colors_of(const Tile& tile) const;

private:
    static constexpr int steps = 511;

    void settle_range(bool diverges);
    double warped(double number) const;
    /// `color_of` each, in a loop without calls: a step through a volume colours a whole screen.
    template <class Real>
    std::vector<QRgb> linear_colors(const Real* numbers, std::int64_t count) const;
    std::vector<QRgb> mixed_channels(const Tile& tile) const;

    Recipe recipe_;
    int id_;
    double low_;
    double high_;
    Scaling scaling_;
    /// A symmetric log scale is about linear below this.
    double linear_reach_ = 1;
    double warped_low_ = 0;
    double warped_span_ = 1;
    std::array<QRgb, steps> ramp_{};
};

/// The range to colour by when `seen` is on screen. It stays `current` while that still serves, so that scrolling and
/// stepping through slices do not make the colours swim.
ValueRange steady_range(const ValueRange& current, const ValueRange& seen);

}  // namespace loupe::ui
