#include "ui/models/tab_model.h"

#include <fmt/core.h>

#include "ui/common/text.h"

namespace loupe::ui {

TabModel::TabModel(Background& background, Editing& editing, std::shared_ptr<Document> document, OpenTensor tensor,
                   const ViewExpression& view)
    : background_(background),
      editing_(editing),
      document_(std::move(document)),
      tensor_(std::move(tensor)),
      plane_(view, tensor_.map) {
    labels_.load(document_->container(), tensor_.name, tensor_.map.shape());
    track_axes();
    replace_sheet();
}

TabModel::~TabModel() {
    background_.release(std::move(sheet_));
    background_.release(std::make_shared<OpenTensor>(std::move(tensor_)));
    background_.release(std::move(document_));
}

QString TabModel::title() const {
    return tensor_.name.empty() ? path_text(document_->path().filename()) : text_of(tensor_.name);
}

void TabModel::set_plane(Plane plane) {
    emit plane_about_to_change();
    const bool same_cells = plane.matrix() == sheet_->map();
    plane_ = std::move(plane);
    track_axes();
    if (!same_cells) replace_sheet();
    emit plane_changed();
}

void TabModel::set_expression(std::string_view text) {
    const ViewExpression expression = ViewExpression::parse(text);
    set_plane({expression, tensor_.map});
    if (expression.apply(tensor_.map).shape().ndim() > 2) emit roles_assigned();
}

void TabModel::reshape(const Dims& dims) {
    set_plane(plane_.reshaped(dims));
    if (dims.size() > 2) emit roles_assigned();
}

void TabModel::set_complex_part(ComplexPart part) {
    Plane plane = plane_;
    plane.set_complex_part(part);
    set_plane(std::move(plane));
}

QString TabModel::line_name(int view_axis, std::int64_t index) {
    const auto track = view_tracks_[view_axis];
    if (track && labels_.has_coordinates(track->axis))
        return text_of(labels_.coordinate(track->axis, track->indices.at(index)));
    return QString(view_axis == 0 ? "row %1" : "column %1").arg(index);
}

void TabModel::track_axes() {
    stack_tracks_ = axis_tracks(plane_.stack(), tensor_.map);
    view_tracks_ = axis_tracks(plane_.expression(), tensor_.map);
}

std::optional<ViewMap> TabModel::cursor_field() const {
    const FieldColumn* field = sheet_->field_at(selection_.cursor.column);
    return field != nullptr ? std::optional(ViewExpression::parse(field->steps).apply(sheet_->map())) : std::nullopt;
}

Cell TabModel::cell_of(std::int64_t row, std::int64_t column) const {
    const std::int64_t width = sheet_->columns_per_element();
    return {row, column * width + selection_.cursor.column % width};
}

Dims TabModel::cursor_in_matrix() const {
    return {selection_.cursor.row, selection_.cursor.column / sheet_->columns_per_element()};
}

void TabModel::select(const CellSelection& selection) {
    const auto inside = [this](const Cell& cell) {
        return Cell{std::max<std::int64_t>(std::min(cell.row, sheet_->rows() - 1), 0),
                    std::max<std::int64_t>(std::min(cell.column, sheet_->columns() - 1), 0)};
    };
    const CellSelection clamped{inside(selection.cursor), inside(selection.corner)};
    if (std::exchange(selection_, clamped) != clamped) emit selection_changed();
}

void TabModel::select_all() {
    select({{0, 0}, {sheet_->rows() - 1, sheet_->columns() - 1}});
}

void TabModel::go_to(const Dims& index) {
    const Shape shape = plane_.map().shape();
    const std::size_t stack_rank = plane_.axes().size();
    Cell cell;
    if (std::ssize(index) <= shape.ndim()) {
        if (!index.empty()) cell.row = resolve_index(index[0], 0, shape[0]);
        if (index.size() > 1) cell.column = resolve_index(index[1], 1, shape[1]);
    } else if (index.size() == stack_rank) {
        Plane moved = plane_;
        const auto place = moved.go_to(index);
        if (!place) throw_invalid("the view's ranges leave that element out; widen them, or enter x as the view");
        set_plane(std::move(moved));
        cell = {place->first, place->second};
    } else {
        const std::string whole =
            std::ssize(plane_.axes()) > shape.ndim() ? fmt::format(", or {} with the sliders", stack_rank) : "";
        throw_invalid(
            fmt::format("{} indices are too many or too few: the view has {}{}", index.size(), shape.ndim(), whole));
    }
    cell = cell_of(cell.row, cell.column);
    select({cell, cell});
    emit jumped();
}

void TabModel::go_to_tensor_index(const Dims& index) {
    const auto cell = turn_to(tensor_.map.base_position(index));
    if (!cell) {
        set_plane({ViewExpression(), tensor_.map});
        return go_to(index);
    }
    select({*cell, *cell});
    emit jumped();
}

Dims TabModel::cursor_in_view() const {
    Dims index = cursor_in_matrix();
    index.resize(static_cast<std::size_t>(plane_.map().shape().ndim()));
    return index;
}

std::optional<std::int64_t> TabModel::cursor_in_storage() const {
    const std::optional<ViewMap> elements = has_cells() ? sheet_->map().stored_elements() : std::nullopt;
    return elements ? std::optional(elements->base_position(cursor_in_matrix())) : std::nullopt;
}

std::optional<Dims> TabModel::cursor_in_tensor() const {
    const auto position = cursor_in_storage();
    return position ? tensor_.map.index_of(*position) : std::nullopt;
}

std::string TabModel::read_only_reason() const {
    return tensor_.read_only_reason.empty() ? sheet_->map().read_only_reason() : tensor_.read_only_reason;
}

void TabModel::fill(const Region& region, std::string_view text) {
    if (has_cells()) editing_.apply(document_, tensor_, selected_cells().with_cells(region).fill(text));
}

void TabModel::zero_selection() {
    const CellTarget target = selected_cells();
    const Range columns = target.cells()[1];
    const std::int64_t count = sheet_->fields()->empty() ? 1 : columns.count;
    std::vector<std::string> zeros;
    for (std::int64_t i = 0; i < count; ++i) {
        const DType dtype = target.with_cells({target.cells()[0], {columns.at(i), 1, 1}}).dtype();
        zeros.push_back(dtype.is_numeric() ? "0" : Tensor::zeros({}, dtype).view().at({}).to_string());
    }
    editing_.apply(document_, tensor_, target.assign({1, count}, zeros));
}

void TabModel::apply(const std::string& statement) {
    editing_.apply(document_, tensor_, {statement});
}

void TabModel::rebind(std::shared_ptr<Document> document, OpenTensor tensor) {
    emit plane_about_to_change();
    // After a save that starts the history anew, another draft still holds the same tensor.
    const bool is_replaced = document == document_ && tensor.draft != tensor_.draft && document->positions().size > 0;
    try {
        plane_ = Plane(is_replaced ? ViewExpression() : plane_.expression(), tensor.map);
    } catch (const Error&) {
        plane_ = Plane({}, tensor.map);
    }
    background_.release(std::exchange(document_, std::move(document)));
    background_.release(std::make_shared<OpenTensor>(std::exchange(tensor_, std::move(tensor))));
    labels_.load(document_->container(), tensor_.name, tensor_.map.shape());
    track_axes();
    replace_sheet();
    emit plane_changed();
    emit rebound();
}

void TabModel::refresh() {
    if (tensor_.draft->snapshot() != sheet_->snapshot()) replace_sheet();
}

void TabModel::replace_sheet() {
    background_.release(std::exchange(sheet_, std::make_shared<Sheet>(tensor_.draft->snapshot(), plane_.matrix())));
    select(selection_);
    emit sheet_changed();
}

std::optional<Cell> TabModel::turn_to(std::int64_t storage_position) {
    const ViewMap stack = plane_.stack_map();
    const auto index = stack.derivation() == nullptr ? stack.index_of(storage_position) : std::nullopt;
    Plane moved = plane_;
    const auto place = index ? moved.go_to(*index) : std::nullopt;
    if (!place) return std::nullopt;
    set_plane(std::move(moved));
    return cell_of(place->first, place->second);
}

void TabModel::reveal(std::int64_t storage_position) {
    const auto cell = turn_to(storage_position);
    if (!cell) return;
    if (!selection_.contains(*cell)) select({*cell, *cell});
    emit jumped();
}

}  // namespace loupe::ui
