#include "core/analysis/cell_statements.h"

#include <algorithm>
#include <array>

#include "core/tensor/literal.h"

namespace loupe {
namespace {

using AxisRole = PlaneAxis::Role;

void set_indices(IndexItem& item, const Range& indices, std::int64_t size) {
    item.value = indices.start;
    if (indices.count == 1) return;
    Slice slice{.step = indices.step};
    const bool ascends = indices.step > 0;
    if (indices.start != (ascends ? 0 : size - 1)) slice.start = indices.start;
    if (const std::int64_t next = indices.last() + indices.step; next >= 0 && next < size)
        slice.stop = indices.last() + (ascends ? 1 : -1);
    item.value = slice;
}

void append_index(ViewExpression& view, ViewStep index) {
    const auto is_whole = [](const IndexItem& item) {
        return std::holds_alternative<Slice>(item.value) && std::get<Slice>(item.value) == Slice();
    };
    while (!index.items.empty() && is_whole(index.items.back())) index.items.pop_back();
    if (!index.items.empty()) view.steps.push_back(std::move(index));
}

/// The shape of a block for a view that lacks the axes of one cell.
Shape block_shape_for(const Shape& block, const Shape& cells) {
    Dims sizes;
    for (const int axis : {0, 1}) {
        if (cells[axis] > 1) sizes.push_back(block[axis]);
    }
    return sizes;
}

}  // namespace

CellTarget::CellTarget(Plane plane, std::shared_ptr<const Sheet> sheet, Region cells)
    : plane_(std::move(plane)), sheet_(std::move(sheet)), cells_(std::move(cells)) {}

ViewExpression CellTarget::view() const {
    return view_of(sheet_->elements_of(cells_), cells_[1].count == 1 ? sheet_->field_at(cells_[1].start) : nullptr);
}

DType CellTarget::dtype() const {
    const FieldColumn* field = cells_[1].count == 1 ? sheet_->field_at(cells_[1].start) : nullptr;
    return field != nullptr ? field->dtype : sheet_->dtype();
}

ViewExpression CellTarget::view_of(const Region& elements, const FieldColumn* field) const {
    ViewStep index;
    for (const PlaneAxis& axis : plane_.axes()) {
        if (axis.role == AxisRole::Index) {
            index.items.emplace_back().value = axis.index;
            continue;
        }
        const Region part = Region{axis.slice.resolve(axis.size)}.part({elements[axis.role == AxisRole::Rows ? 0 : 1]});
        set_indices(index.items.emplace_back(), part[0], axis.size);
    }
    ViewExpression view = plane_.stack();
    append_index(view, std::move(index));
    const bool is_matrix = elements[0].count > 1 && elements[1].count > 1;
    if (is_matrix && plane_.axis_of(AxisRole::Columns) < plane_.axis_of(AxisRole::Rows))
        view.steps.push_back({.kind = ViewStep::Kind::T});
    if (field != nullptr) std::ranges::move(ViewExpression::parse(field->steps).steps, std::back_inserter(view.steps));
    return view;
}

template <class Visit>
void CellTarget::for_each_field(const Visit& visit) const {
    const std::int64_t width = sheet_->columns_per_element();
    for (std::int64_t first = 0; first < std::min(width, cells_[1].count); ++first) {
        const Range columns{first, divide_up(cells_[1].count - first, width), width};
        const FieldColumn* field = sheet_->field_at(cells_[1].at(first));
        const Region elements{cells_[0], {cells_[1].at(first) / width, columns.count, 1}};
        visit(view_of(elements, field), field != nullptr ? field->dtype : sheet_->dtype(), columns);
    }
}

std::vector<std::string> CellTarget::fill(std::string_view typed) const {
    constexpr std::array<std::pair<std::string_view, Operator>, 4> operators{
        {{"+=", Operator::Add}, {"-=", Operator::Subtract}, {"*=", Operator::Multiply}, {"/=", Operator::Divide}}};
    const auto named = std::ranges::find(operators, trimmed(typed).substr(0, 2), [](auto one) { return one.first; });
    bool calculates = false;
    for_each_field([&](const ViewExpression&, DType dtype, const Range&) {
        calculates = calculates || (named != operators.end() && dtype.is_numeric());
    });
    std::vector<std::string> statements;
    for_each_field([&](const ViewExpression& view, DType dtype, const Range& /*columns*/) {
        if (calculates && (!dtype.is_numeric() || (dtype == DType::Bool && !sheet_->fields()->empty()))) return;
        statements.push_back(calculates
                                 ? Statement::write(view, named->second, trimmed(trimmed(typed).substr(2)), dtype)
                                 : Statement::write(view, Operator::Assign, typed, dtype));
    });
    return statements;
}

std::vector<std::string> CellTarget::assign(const Shape& shape, const std::vector<std::string>& values) const {
    std::vector<std::string> statements;
    for_each_field([&](const ViewExpression& view, DType dtype, const Range& columns) {
        const Range own = shape[1] == 1 ? Range{0, 1, 1} : columns;
        std::vector<std::string> picked;
        for (std::int64_t row = 0; row < shape[0]; ++row) {
            for (std::int64_t i = 0; i < own.count; ++i) picked.push_back(values[row * shape[1] + own.at(i)]);
        }
        const Shape block =
            picked.size() == 1 ? Shape{} : block_shape_for({shape[0], own.count}, {cells_[0].count, columns.count});
        statements.push_back(Statement::write(view, Operator::Assign, block, picked, dtype));
    });
    return statements;
}

std::string CellTarget::assign_from_file(const Shape& shape, const std::string& path) const {
    const std::string target = view().to_string();
    const Shape block = block_shape_for(shape, cells_.shape());
    return (target == "x" ? "x[...]" : target) + " = load(" + quoted_utf8(path) + ")" +
           (block == shape ? "" : ".reshape(" + block.to_string() + ")");
}

ViewExpression all_slices_of(const Plane& plane) {
    ViewStep index;
    for (const PlaneAxis& axis : plane.axes())
        index.items.emplace_back().value = axis.role == AxisRole::Index ? Slice() : axis.slice;
    ViewExpression view = plane.stack();
    append_index(view, std::move(index));
    return view;
}

}  // namespace loupe
