#include "ui/canvas/header.h"

#include <algorithm>

#include "ui/common/text.h"

namespace loupe::ui {
namespace {

Header header_along(TabModel& model, int view_axis, bool uses_coordinates) {
    const auto& tracks = model.view_tracks();
    if (view_axis >= std::ssize(tracks)) return {};
    AxisLabels& labels = model.labels();
    if (const auto track = tracks[view_axis]; uses_coordinates && track && labels.has_coordinates(track->axis)) {
        return {
            [&labels, track](std::int64_t index) { return labels.coordinate(track->axis, track->indices.at(index)); },
            labels.longest_characters(track->axis)};
    }
    const std::int64_t last = std::max<std::int64_t>(model.sheet()->map().shape()[view_axis] - 1, 0);
    return {[](std::int64_t index) { return std::to_string(index); }, static_cast<int>(std::to_string(last).size())};
}

}  // namespace

Header Header::of_rows(TabModel& model, bool uses_coordinates) {
    return header_along(model, 0, uses_coordinates);
}

Header Header::of_columns(TabModel& model, bool uses_coordinates) {
    Header records = header_along(model, 1, uses_coordinates);
    const auto fields = model.sheet()->fields();
    if (fields->empty()) return records;
    const auto longest = std::ranges::max_element(*fields, {}, [](const FieldColumn& one) { return one.label.size(); });
    return {[fields, record = records.label](std::int64_t column) {
                return (record ? record(column / std::ssize(*fields)) + " · " : "") +
                       (*fields)[column % std::ssize(*fields)].label;
            },
            static_cast<int>(text_of(longest->label).size()) + (records.label ? records.characters + 3 : 0)};
}

}  // namespace loupe::ui
