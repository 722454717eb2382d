#pragma once

#include <optional>
#include <vector>

#include "core/view/expression.h"

namespace loupe {

/// An axis of a view that runs along one axis of its tensor, so that the names and coordinates of that one fit it.
struct AxisTrack {
    int axis = 0;
    /// The tensor's index for each of the view's.
    Range indices;
};

/// One for each axis of the view. An axis that a reshape split or merged has nothing.
std::vector<std::optional<AxisTrack>> axis_tracks(const ViewExpression& view, const ViewMap& x);

}  // namespace loupe
