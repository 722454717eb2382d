#include "core/edit/edit.h"

#include <fmt/core.h>

#include "core/edit/checked_cast.h"
#include "core/edit/operation.h"

namespace loupe {
namespace {

void require_editable(const ViewMap& view, const Shape& storage_shape, DType storage_dtype) {
    if (const std::string reason = view.read_only_reason(); !reason.empty())
        throw Error(ErrorKind::NotImplemented, "the view is read-only: " + reason);
    const ViewMap* root = &view;
    while (root->derivation() != nullptr) root = &root->derivation()->input;
    if (root->base_shape() != storage_shape || root->base_dtype().value_or(storage_dtype) != storage_dtype) {
        throw_invalid(fmt::format("a view of the shape {} does not fit {} {}", root->base_shape().to_string(),
                                  storage_dtype.name(), storage_shape.to_string()));
    }
}

/// The change's operand in the dtype that it is applied in.
Operand fitted_operand(const Change& change, DType cell) {
    Operand operand = change.operand;
    if (auto* value = std::get_if<Scalar>(&operand.values)) {
        *value = value->cast(Operand::dtype_for(cell, change.op));
        if (change.op == Operator::Divide && !value->to<bool>()) throw_invalid("cannot divide by zero");
        return operand;
    }
    if (change.condition) throw_invalid("a mask takes one value, since how many elements it selects is not known");
    auto& source = std::get<SourcePtr>(operand.values);
    require_broadcast(source->shape(), change.view.shape(), change.op);
    source = make_checked_cast(source, Operand::dtype_for(cell, change.op, source->dtype()), operand.may_refuse);
    return operand;
}

}  // namespace

std::optional<Edit> Edit::of(const Change& change, const Shape& storage_shape, DType storage_dtype) {
    const ViewMap& view = change.view;
    require_editable(view, storage_shape, storage_dtype);
    const DType cell = view.dtype().value_or(storage_dtype);
    Operand operand = fitted_operand(change, cell);
    std::optional<scan::Test> test;
    if (change.condition) {
        if (!cell.underlying().is_numeric()) throw_invalid("a condition needs numbers, not " + cell.name());
        test = change.condition->test_for(cell.underlying());
    }
    if (view.shape().num_elements() == 0) return std::nullopt;

    Selection cells(view);
    const auto* value = std::get_if<Scalar>(&operand.values);
    const bool assigns_one_value = value != nullptr && change.op == Operator::Assign;
    if (assigns_one_value && !test && CellPath(view).keeps_whole_elements())
        return Edit{std::move(cells), Scalar::from_bytes(storage_dtype, value->bytes().data())};
    if (!assigns_one_value && cells.has_repeats()) {
        throw_invalid("this view reaches an element of the storage more than once, so it can only be set to one value");
    }
    Selection elements = cells.whole_elements(storage_shape);
    return Edit{
        std::move(elements), {}, std::make_shared<Operation>(change, cell, std::move(cells), std::move(operand), test)};
}

void Edit::apply(const Region& region, const TensorView& values, const std::stop_token& stop) const {
    throw_if_stopped(stop);
    if (!operation) return selection.fill(region, values, value, stop);
    const auto common = positions_in_common(region, selection.bounds());
    if (!common) return;
    const TensorView part = values.slice(*common);
    if (values.device().is_cpu() || kernel_count(values.device()))
        return operation->apply(region.part(*common), part, stop);
    Tensor on_host = part.to_cpu();
    operation->apply(region.part(*common), on_host.view(), stop);
    on_host.view().copy_to(part, stop);
}

std::optional<std::int64_t> Edit::kernel_count(Device device) const {
    if (selection.regions().empty() || (operation && !operation->runs_on(device))) return std::nullopt;
    return std::ssize(selection.regions());
}

bool Edit::hides(const Region& region) const {
    return (!operation || operation->overwrites()) && selection.surely_covers(region);
}

bool Edit::has_one_value() const {
    return !operation || operation->has_one_value();
}

bool Edit::treats_alike(const Region& region) const {
    return operation ? operation->treats_alike(region) : selection.surely_covers(region);
}

Scalar Edit::result_for(const Region& region, const Scalar& element) const {
    Region first = region;
    for (int axis = 0; axis < first.ndim(); ++axis) first[axis].count = 1;
    Tensor one = Tensor::uninitialized(first.shape(), element.dtype());
    one.view().fill(element);
    apply(first, one.view(), {});
    return Scalar::from_bytes(element.dtype(), one.view().data());
}

Lineage Edit::lineage() const {
    return operation ? operation->operand().lineage : Lineage{};
}

}  // namespace loupe
