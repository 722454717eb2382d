#include "core/analysis/axis_tracks.h"

#include <algorithm>

namespace loupe {
namespace {

using Tracks = std::vector<std::optional<AxisTrack>>;

Tracks after_index(const ViewStep& step, const Tracks& before, const Shape& shape) {
    const auto takes_axis = [](const IndexItem& item) {
        return std::holds_alternative<std::int64_t>(item.value) || std::holds_alternative<Slice>(item.value);
    };
    Tracks after;
    std::size_t axis = 0;
    for (const IndexItem& item : step.items) {
        if (std::holds_alternative<NewAxis>(item.value)) after.emplace_back();
        if (std::holds_alternative<Ellipsis>(item.value)) {
            for (auto left = std::ssize(before) - std::ranges::count_if(step.items, takes_axis); left > 0; --left) {
                after.push_back(before[axis++]);
            }
        }
        if (const auto* slice = std::get_if<Slice>(&item.value)) {
            if (auto& track = after.emplace_back(before[axis])) {
                const Range part = slice->resolve(shape[static_cast<int>(axis)]);
                track->indices = {part.count > 0 ? track->indices.at(part.start) : 0, part.count,
                                  part.count > 1 ? track->indices.step * part.step : 1};
            }
        }
        axis += takes_axis(item) ? 1 : 0;
    }
    after.insert(after.end(), before.begin() + static_cast<std::ptrdiff_t>(axis), before.end());
    return after;
}

Tracks after_reduction(const ViewStep& step, const Tracks& before) {
    Tracks after;
    for (std::int64_t axis = 0; axis < std::ssize(before); ++axis) {
        const bool is_reduced = step.reduces_all || std::ranges::count(step.arguments, axis) > 0 ||
                                std::ranges::count(step.arguments, axis - std::ssize(before)) > 0;
        if (!is_reduced || step.keeps_axes) after.push_back(is_reduced ? std::nullopt : before[axis]);
    }
    return after;
}

/// An axis stays what it was if it has the same size, and as many elements lie before it.
Tracks after_reshape(const Tracks& before, const Shape& from, const Shape& to) {
    Tracks after(static_cast<std::size_t>(to.ndim()));
    if (from.num_elements() == 0) return after;
    std::int64_t outer_before = 1;
    std::int64_t outer_after = 1;
    for (int old_axis = 0, axis = 0; old_axis < from.ndim() && axis < to.ndim();) {
        if (outer_before == outer_after && from[old_axis] == to[axis]) after[axis] = before[old_axis];
        const std::int64_t next_before = outer_before * from[old_axis];
        const std::int64_t next_after = outer_after * to[axis];
        if (next_before <= next_after) outer_before *= from[old_axis++];
        if (next_after <= next_before) outer_after *= to[axis++];
    }
    return after;
}

}  // namespace

Tracks axis_tracks(const ViewExpression& view, const ViewMap& x) {
    Tracks tracks;
    for (int axis = 0; axis < x.shape().ndim(); ++axis) tracks.emplace_back(AxisTrack{axis, {0, x.shape()[axis], 1}});
    ViewMap map = x;
    for (const ViewStep& step : view.steps) {
        const Shape before = map.shape();
        map = step.apply(map);
        if (step.kind == ViewStep::Kind::Index) {
            tracks = after_index(step, tracks, before);
        } else if (step.kind == ViewStep::Kind::Reduce) {
            tracks = after_reduction(step, tracks);
        } else if (step.reorders_axes()) {
            const Tracks old = tracks;
            std::ranges::transform(step.axis_order(before.ndim()), tracks.begin(), [&](int axis) { return old[axis]; });
        } else {
            tracks = after_reshape(tracks, before, map.shape());
        }
        // A field that is an array adds its axes.
        tracks.resize(static_cast<std::size_t>(map.shape().ndim()));
    }
    return tracks;
}

}  // namespace loupe
