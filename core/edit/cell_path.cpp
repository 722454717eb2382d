#include "core/edit/cell_path.h"

#include <algorithm>

#include "core/tensor/fields.h"

namespace loupe {

CellPath::CellPath(const ViewMap& view) {
    if (const Derivation* derivation = view.derivation()) {
        steps_ = CellPath(derivation->input).steps_;
        steps_.push_back({.kind = Conversion::Kind::Field, .field = std::get<Field>(derivation->operation).name});
    }
    steps_.insert(steps_.end(), view.conversions().begin(), view.conversions().end());
}

bool CellPath::keeps_whole_elements() const {
    return std::ranges::count(steps_, Conversion::Kind::Reinterpret, &Conversion::kind) == std::ssize(steps_);
}

void CellPath::open_from(std::size_t step, const Region& region, const TensorView& values, const Visitor& visit) const {
    if (step == steps_.size()) return visit(region, values);
    const Conversion& next = steps_[step];
    if (next.kind == Conversion::Kind::Field) {
        Tensor field = copy_field(values, next.field);
        std::vector<Range> ranges(region.begin(), region.end());
        for (int axis = region.ndim(); axis < field.shape().ndim(); ++axis) ranges.push_back({0, field.shape()[axis]});
        open_from(step + 1, Region(std::move(ranges)), field.view(), visit);
        return assign_field(values, next.field, field.view());
    }
    // The others stay in the same memory.
    Dims strides = values.strides();
    for (std::int64_t& stride : strides) stride *= values.dtype().item_bytes() / next.result.item_bytes();
    const Layout layout(values.shape(), strides, next.kind == Conversion::Kind::Imaginary ? 1 : 0);
    open_from(step + 1, region, TensorView(values.data(), layout, next.result, values.device()), visit);
}

}  // namespace loupe
