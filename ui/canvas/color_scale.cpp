#include "ui/canvas/color_scale.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ui/canvas/color_maps.h"

namespace loupe::ui {
namespace {

/// Leaves the numbers the strongest thing in their cells.
constexpr double tint_strength = 0.78;

ColorMap map_for(const ColorScale::Recipe& recipe) {
    if (recipe.use == ColorUse::Light) return ColorMap::Grey;
    if (recipe.map != ColorMap::Automatic) return recipe.map;
    const bool has_both_signs = recipe.low < 0 && recipe.high > 0 && recipe.scaling != Scaling::Log;
    const bool diverges = recipe.use == ColorUse::Tint || has_both_signs || recipe.low == recipe.high;
    return diverges ? ColorMap::Diverging : ColorMap::Viridis;
}

}  // namespace

ColorScale::ColorScale(const Recipe& recipe)
    : recipe_(recipe), low_(recipe.low), high_(recipe.high), scaling_(recipe.scaling) {
    static int last_id = 0;
    id_ = ++last_id;
    const ColorMap map = map_for(recipe);
    settle_range(map == ColorMap::Diverging);

    // Zero is neutral; in a range of one sign, the end nearest zero is.
    const double zero = position_of(0);
    for (int i = 0; i < steps; ++i) {
        const double position = static_cast<double>(i) / (steps - 1);
        const QColor color = map == ColorMap::Diverging
                                 ? diverging_color(colors(), (position - zero) / std::max(zero, 1 - zero))
                                 : sequential_color(map, position);
        ramp_[i] = (recipe.use == ColorUse::Tint ? mixed(colors().neutral, color, tint_strength) : color).rgb();
    }
}

void ColorScale::settle_range(bool diverges) {
    if (scaling_ == Scaling::Log && high_ <= 0) scaling_ = Scaling::SymmetricLog;
    if (low_ == high_) {
        // A constant gets a gentle tint of its sign.
        const double reach = std::min(std::abs(low_), 4e307) * 4;
        std::tie(low_, high_) = low_ < 0 ? std::pair(-reach, 0.0) : std::pair(0.0, reach > 0 ? reach : 1);
    }
    if (scaling_ == Scaling::Log && low_ <= 0) low_ = high_ / 1e4;
    if (diverges && recipe_.may_balance && low_ < 0 && high_ > 0) {
        high_ = std::max(-low_, high_);
        low_ = -high_;
    }
    linear_reach_ = std::max(std::max(-low_, high_) / 300, std::numeric_limits<double>::min());
    warped_low_ = warped(low_);
    warped_span_ = warped(high_) - warped_low_;
}

double ColorScale::warped(double number) const {
    switch (scaling_) {
        case Scaling::Log: return std::log(number);
        case Scaling::SymmetricLog: return std::asinh(number / linear_reach_);
        // Halving keeps the differences of the largest doubles finite.
        default: return number / 2;
    }
}

double ColorScale::position_of(double finite) const {
    const double position = (warped(finite) - warped_low_) / warped_span_;
    return position > 0 ? std::min(position, 1.0) : 0;
}

QRgb ColorScale::color_of(double number) const {
    if (std::isfinite(number)) return at(position_of(number));
    if (std::isnan(number)) return colors().nan.rgb();
    return (number > 0 ? colors().positive_infinity : colors().negative_infinity).rgb();
}

template <class Real>
std::vector<QRgb> ColorScale::linear_colors(const Real* numbers, std::int64_t count) const {
    std::vector<QRgb> colors(static_cast<std::size_t>(count));
    const double low = warped_low_;
    const double span = warped_span_;
    for (std::int64_t i = 0; i < count; ++i) {
        const double number = numbers[i];
        const double position = std::min(std::max(0.0, (number / 2 - low) / span), 1.0);
        colors[i] = std::isfinite(number) ? ramp_[static_cast<int>(position * (steps - 0.001))] : color_of(number);
    }
    return colors;
}

std::vector<QRgb> ColorScale::colors_of(const Tile& tile) const {
    if (!tile.more_channels.empty()) return mixed_channels(tile);
    if (scaling_ == Scaling::Linear && tile.values.dtype() == DType::Float64)
        return linear_colors(tile.values.view().as<double>(), tile.values.view().size());
    if (scaling_ == Scaling::Linear && tile.values.dtype() == DType::Float32)
        return linear_colors(tile.values.view().as<float>(), tile.values.view().size());
    const std::vector<double> numbers = tile.numbers();
    if (scaling_ == Scaling::Linear && is_drawable(tile.values.dtype()))
        return linear_colors(numbers.data(), std::ssize(numbers));
    const bool is_plain = !is_drawable(tile.values.dtype());
    const QRgb plain = this->colors().neutral.rgb();
    std::vector<QRgb> colors(numbers.size());
    std::ranges::transform(numbers, colors.begin(),
                           [&](double number) { return is_plain && std::isfinite(number) ? plain : color_of(number); });
    return colors;
}

std::vector<QRgb> ColorScale::mixed_channels(const Tile& tile) const {
    std::vector<std::vector<double>> channels{tile.numbers()};
    for (const Tile& channel : tile.more_channels) channels.push_back(channel.numbers());
    const QRgb ground = colors().well.rgb();
    std::vector<QRgb> pixels(channels.front().size());
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const double alpha = channels.size() > 3 ? position_of(channels[3][i]) : 1;
        const auto level = [&](int channel, int behind) {
            return qRound(behind + (255 * position_of(channels[channel][i]) - behind) * alpha);
        };
        pixels[i] = qRgb(level(0, qRed(ground)), level(1, qGreen(ground)), level(2, qBlue(ground)));
        for (const std::vector<double>& channel : channels) {
            if (!std::isfinite(channel[i])) pixels[i] = color_of(channel[i]);
        }
    }
    return pixels;
}

ValueRange steady_range(const ValueRange& current, const ValueRange& seen) {
    const double half_span = current.high / 2 - current.low / 2;
    const bool too_narrow = seen.low < current.low - half_span / 2 || seen.high > current.high + half_span / 2;
    const bool too_wide = seen.high / 2 - seen.low / 2 < half_span / 4;
    if (too_narrow || too_wide) return seen;
    return {std::min(current.minimum, seen.minimum), std::max(current.maximum, seen.maximum), current.low,
            current.high};
}

}  // namespace loupe::ui
