#include "ui/models/presentation.h"

#include <algorithm>
#include <array>

#include "ui/common/byte_size.h"

namespace loupe::ui {
namespace {

using Role = PlaneAxis::Role;

constexpr std::array mode_names{"values", "heatmap", "image", "lines", "tiles"};
constexpr std::int64_t most_values_at_a_glance = 1024;
constexpr std::int64_t widest_table = 16;
constexpr std::int64_t smallest_photo_side = 17;
constexpr std::int64_t most_signals = 3;
constexpr std::int64_t shortest_signal = 2048;

bool may_be_channels(std::int64_t size) {
    return size == 3 || size == 4;
}

}  // namespace

std::optional<Mode> mode_named(std::string_view name) {
    const auto found = std::ranges::find(mode_names, name) - mode_names.begin();
    return found == std::ssize(mode_names) ? std::nullopt : std::optional(static_cast<Mode>(found));
}

const char* name_of(Mode mode) {
    return mode_names.at(static_cast<std::size_t>(mode));
}

Channels channels_of(const Sheet& sheet, Plane plane, std::optional<int> channel_axis) {
    if (!channel_axis) return {sheet.with_map(plane.matrix())};
    Channels channels;
    for (std::int64_t index = 0; index < plane.axes()[*channel_axis].size; ++index) {
        plane.set_index(*channel_axis, index);
        channels.push_back(sheet.with_map(plane.matrix()));
    }
    return channels;
}

Presentation::Presentation(TabModel& model) : model_(model) {
    connect(&model, &TabModel::roles_assigned, this, &Presentation::free_channel_axis);
    connect(&model, &TabModel::sheet_changed, this, [this] { set_mode(mode_); });
}

loupe::Shape Presentation::stack_shape() const {
    Dims sizes;
    for (const PlaneAxis& axis : model_.plane().axes()) sizes.push_back(axis.size);
    return sizes;
}

Presentation::Choices Presentation::choices() const {
    const loupe::Shape shape = stack_shape();
    return choices_.shape == shape ? choices_ : Choices{shape};
}

Mode Presentation::suited_mode() const {
    const loupe::Shape shape = stack_shape();
    const Sheet& sheet = *model_.sheet();
    const DType dtype = sheet.dtype();
    if (!model_.has_cells() || !model_.is_drawable()) return Mode::Values;
    // Any other mode shows, and so fetches, all of a plane.
    constexpr double most_far_bytes = 1 << 20;
    if (model_.is_far() && byte_size(model_.tensor().map.shape(), dtype) > most_far_bytes) return Mode::Values;
    const int rank = shape.ndim();
    const std::int64_t shorter = std::min(sheet.rows(), sheet.columns());
    const std::int64_t longer = std::max(sheet.rows(), sheet.columns());
    if (const auto axis = guessed_channel_axis(); axis && (shape[*axis] == 3 || dtype == DType::UInt8)) {
        const int first = *axis == rank - 1 ? rank - 3 : rank - 2;
        if (std::min(shape[first], shape[first + 1]) >= smallest_photo_side) return Mode::Image;
    }
    const bool are_filters = rank == 4 && shape[0] >= 8 && shape[2] == shape[3] && sheet.rows() == shape[2] &&
                             shorter > 1 && longer < smallest_photo_side;
    if (are_filters) return Mode::Tiles;
    if (shorter == 1) return longer > 48 && rank <= 3 ? Mode::Lines : Mode::Values;
    if (rank == 2 && sheet.rows() <= most_signals && longer >= shortest_signal) return Mode::Lines;
    if (shorter * longer <= most_values_at_a_glance || sheet.columns() <= widest_table) return Mode::Values;
    return dtype == DType::UInt8 ? Mode::Image : Mode::HeatMap;
}

void Presentation::set_mode(Mode mode) {
    if (!model_.is_drawable()) mode = Mode::Values;
    if (std::exchange(mode_, mode) == mode) return;
    free_channel_axis();
    emit changed();
}

void Presentation::look_as(const Presentation& other) {
    mode_ = model_.is_drawable() ? other.mode_ : Mode::Values;
    choices_ = other.choices_;
    emit changed();
}

std::optional<int> Presentation::guessed_channel_axis() const {
    const loupe::Shape shape = stack_shape();
    const int rank = shape.ndim();
    if (rank < 3) return std::nullopt;
    if (may_be_channels(shape[rank - 1]) && std::min(shape[rank - 2], shape[rank - 3]) > 4) return rank - 1;
    return may_be_channels(shape[rank - 3]) ? std::optional(rank - 3) : std::nullopt;
}

std::optional<int> Presentation::wanted_channel_axis() const {
    const loupe::Shape shape = stack_shape();
    if (mode_ != Mode::Image && mode_ != Mode::Tiles) return std::nullopt;
    if (choices().has_chosen_channels) return choices().channel_axis;
    const auto axis = guessed_channel_axis();
    // Among tiles, four are more often heads than colours, and a lone indexed axis is the one to spread out.
    const bool is_doubtful = mode_ == Mode::Tiles && axis && (shape.ndim() == 3 || shape[*axis] == 4);
    return is_doubtful ? std::nullopt : axis;
}

std::optional<int> Presentation::channel_axis() const {
    const auto axis = wanted_channel_axis();
    const auto& axes = model_.plane().axes();
    return axis && *axis < std::ssize(axes) && axes[*axis].role == Role::Index ? axis : std::nullopt;
}

std::vector<int> Presentation::possible_channel_axes() const {
    const loupe::Shape shape = stack_shape();
    std::vector<int> axes;
    for (int axis = 0; axis < shape.ndim() && shape.ndim() >= 3; ++axis) {
        if (may_be_channels(shape[axis])) axes.push_back(axis);
    }
    return axes;
}

void Presentation::set_channel_axis(std::optional<int> axis) {
    own_choices().has_chosen_channels = true;
    own_choices().channel_axis = axis;
    free_channel_axis();
    emit changed();
}

void Presentation::free_channel_axis() {
    const loupe::Shape shape = stack_shape();
    const auto channels = wanted_channel_axis();
    if (!channels || channel_axis() || shape.num_elements() == 0) return;
    std::vector<int> others;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        if (axis != *channels) others.push_back(axis);
    }
    Plane plane = model_.plane();
    plane.set_role(others[others.size() - 2], Role::Rows);
    plane.set_role(others.back(), Role::Columns);
    model_.set_plane(std::move(plane));
}

std::vector<int> Presentation::possible_tile_axes() const {
    std::vector<int> found;
    const auto& axes = model_.plane().axes();
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
        if (axes[axis].role == Role::Index && axes[axis].size > 1 && axis != channel_axis()) found.push_back(axis);
    }
    return found;
}

std::vector<int> Presentation::tile_axes() const {
    std::vector<int> possible = possible_tile_axes();
    if (std::vector<int> chosen = choices().tile_axes; !chosen.empty() && std::ranges::includes(possible, chosen))
        return chosen;
    if (possible.size() > 2) possible.erase(possible.begin(), possible.end() - 2);
    return possible;
}

void Presentation::set_tile_axes(std::vector<int> axes) {
    own_choices().tile_axes = std::move(axes);
    emit changed();
}

std::vector<int> Presentation::spread_axes() const {
    std::vector<int> spread = mode_ == Mode::Tiles ? tile_axes() : std::vector<int>();
    if (const auto channels = channel_axis()) spread.push_back(*channels);
    return spread;
}

ViewExpression Presentation::shown_view() const {
    const Plane& plane = model_.plane();
    const std::vector<int> spread = spread_axes();
    if (spread.empty()) return plane.expression();
    ViewStep index;
    std::int64_t kept = 0;
    Dims row_and_column;
    for (int axis = 0; axis < std::ssize(plane.axes()); ++axis) {
        const PlaneAxis& own = plane.axes()[axis];
        const bool is_kept = own.role != Role::Index || std::ranges::count(spread, axis) > 0;
        index.items.push_back(is_kept ? IndexItem{own.role == Role::Index ? Slice() : own.slice}
                                      : IndexItem{own.index});
        if (own.role != Role::Index) row_and_column.push_back(kept);
        kept += is_kept ? 1 : 0;
    }
    ViewExpression view = plane.stack();
    view.steps.push_back(std::move(index));
    if (const auto columns = plane.axis_of(Role::Columns); columns && columns < plane.axis_of(Role::Rows))
        view.steps.push_back({.kind = ViewStep::Kind::SwapAxes, .arguments = row_and_column});
    return view;
}

std::optional<Region> Presentation::covered_slices() const {
    const std::vector<int> spread = spread_axes();
    if (spread.empty()) return std::nullopt;
    Region region = Region::all(model_.plane().all_slices().shape());
    for (int axis = 0; axis < region.ndim(); ++axis) {
        const PlaneAxis& own = model_.plane().axes()[axis];
        if (own.role == Role::Index && std::ranges::count(spread, axis) == 0) region[axis] = {own.index, 1, 1};
    }
    return region;
}

bool Presentation::lines_are_rows() const {
    return choices().lines_are_rows.value_or(model_.sheet()->columns() >= model_.sheet()->rows());
}

void Presentation::set_lines_are_rows(bool rows) {
    own_choices().lines_are_rows = rows;
    emit changed();
}

}  // namespace loupe::ui
