// The members of ViewMap that change values, and not only their places.
#include <fmt/core.h>

#include <algorithm>

#include "core/tensor/items.h"
#include "core/tensor/literal.h"
#include "core/view/view_map.h"

namespace loupe {
namespace {

/// Each one nests the reads, and their buffers, a level deeper.
constexpr int most_derivations = 16;

const DType::Field& field_of(DType dtype, const std::string& name) {
    if (dtype.kind() != DType::Kind::Record) throw_invalid("this tensor has no fields: only records do");
    const std::vector<DType::Field>& fields = dtype.fields();
    if (const auto found = std::ranges::find(fields, name, &DType::Field::name); found != fields.end()) return *found;
    constexpr std::size_t most_listed = 12;
    std::string names;
    for (std::size_t i = 0; i < std::min(fields.size(), most_listed); ++i)
        names += (i > 0 ? ", " : "") + excerpt(fields[i].name);
    throw_invalid(fmt::format("there is no field {}; the fields are {}{}", excerpt(name), names,
                              fields.size() > most_listed ? " and more" : ""));
}

/// Arithmetic takes an enum as its integer, as h5py gives it.
DType number_type(DType dtype) {
    return dtype.kind() == DType::Kind::Enum ? dtype.underlying() : dtype;
}

/// `layout` with each of its positions widened to a row-major block.
Layout with_blocks(const Layout& layout, const Shape& block) {
    Dims dims = layout.dims();
    Dims strides = layout.strides();
    for (std::int64_t& stride : strides) stride = checked_multiply(stride, block.num_elements());
    const Layout inner = Layout::row_major(block);
    dims.insert(dims.end(), block.begin(), block.end());
    strides.insert(strides.end(), inner.strides().begin(), inner.strides().end());
    return {dims, strides, checked_multiply(layout.offset(), block.num_elements())};
}

}  // namespace

DType ViewMap::known_dtype() const {
    if (const auto known = dtype()) return *known;
    throw_invalid("this step needs the tensor's dtype, and the view was made from its shape alone");
}

ViewMap ViewMap::converted(const Conversion& conversion) const {
    ViewMap view = *this;
    view.conversions_.push_back(conversion);
    return view;
}

ViewMap ViewMap::derived(Derivation derivation, const Shape& shape, DType dtype) {
    int depth = 0;
    for (const Derivation* below = &derivation; below != nullptr; below = below->input.derivation()) ++depth;
    if (depth > most_derivations) {
        throw_invalid(fmt::format("a view can reduce or change its item size {} times at most", most_derivations));
    }
    ViewMap view(shape, dtype);
    view.derivation_ = std::make_shared<Derivation>(std::move(derivation));
    return view;
}

ViewMap ViewMap::reinterpreted(DType dtype) const {
    const DType from = known_dtype();
    if (dtype == from) return *this;
    require_reinterpretable(from, dtype);
    if (dtype.item_bytes() == from.item_bytes()) return converted({Conversion::Kind::Reinterpret, dtype});
    if (shape().ndim() == 0) {
        throw_invalid(
            fmt::format("a single {} has no axis to hold {}: add one with [None]", from.name(), dtype.name()));
    }
    const std::int64_t row_bytes = checked_multiply(shape().dims().back(), from.item_bytes());
    if (row_bytes % dtype.item_bytes() != 0) {
        throw_invalid(fmt::format("the last axis holds {} bytes, which is not a multiple of the {} of one {}",
                                  row_bytes, dtype.item_bytes(), dtype.name()));
    }
    Dims result = shape().dims();
    result.back() = row_bytes / dtype.item_bytes();
    if (dtype.item_bytes() < from.item_bytes()) {
        Dims split = shape().dims();
        split.push_back(from.item_bytes() / dtype.item_bytes());
        return derived({*this, dtype}, split, dtype).reshape(result);
    }
    Dims grouped = result;
    grouped.push_back(dtype.item_bytes() / from.item_bytes());
    return derived({reshape(grouped), dtype}, result, dtype);
}

ViewMap ViewMap::cast(DType dtype) const {
    check_convertible(known_dtype(), dtype);
    if (dtype.item_bytes() == 0) throw_invalid(dtype.name() + " holds no bytes");
    return converted({Conversion::Kind::Cast, dtype});
}

ViewMap ViewMap::field(const std::string& name) const {
    const DType own = field_of(dtype().value_or(DType::Bool), name).dtype;
    const bool has_axes = own.kind() == DType::Kind::SubArray;
    if ((has_axes ? own.element() : own).item_bytes() == 0) throw_invalid("this field holds no bytes");
    if (!has_axes) return converted({Conversion::Kind::Field, own, name});

    // The field is taken first and the layouts move behind it, so that an edit finds its cells through them alone.
    ViewMap records = *this;
    records.stages_ = {Layout::row_major(base_shape_)};
    const Shape cells = with_blocks(records.stages_.front(), own.subarray_shape()).shape();
    ViewMap view = derived({std::move(records), Field{name}}, cells, own.element());
    view.stages_.clear();
    for (const Layout& stage : stages_) view.stages_.push_back(with_blocks(stage, own.subarray_shape()));
    return view;
}

ViewMap ViewMap::part(Conversion::Kind kind) const {
    const DType numbers = number_type(known_dtype());
    return reinterpreted(numbers).converted(Conversion::part_of(numbers, kind));
}

ViewMap ViewMap::reduced(const Reduction& reduction) const {
    if (std::ssize(reduction.along) != shape().ndim())
        throw_invalid("the reduction does not fit " + shape().to_string());
    Dims dims = shape().dims();
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (!reduction.along[axis]) continue;
        if (Reduction::picks_one(reduction.kind) && dims[axis] == 0)
            throw_invalid(fmt::format("axis {} is empty, so it has no extremes", axis));
        dims[axis] = 1;
    }
    const DType numbers = number_type(known_dtype());
    return derived({reinterpreted(numbers), reduction}, dims, reduction.result(numbers));
}

ViewMap ViewMap::placement() const {
    ViewMap view(base_shape_);
    view.stages_ = stages_;
    return view;
}

std::optional<ViewMap> ViewMap::stored_elements() const {
    const ViewMap* root = this;
    for (; root->derivation_; root = &root->derivation_->input) {
        if (!std::holds_alternative<Field>(root->derivation_->operation)) return std::nullopt;
    }
    ViewMap view = placement();
    if (root == this) return view;
    Dims strides = Layout::row_major(root->base_shape_).strides();
    strides.resize(base_shape_.dims().size());
    view.stages_.insert(view.stages_.begin(), Layout(base_shape_, strides));
    view.base_shape_ = root->base_shape_;
    return view;
}

std::string ViewMap::read_only_reason() const {
    if (derivation_ && std::holds_alternative<Reduction>(derivation_->operation))
        return "each value of this view is computed from a whole axis";
    if (derivation_ && std::holds_alternative<DType>(derivation_->operation))
        return "this view changes the item size; one that keeps it can be edited";
    std::optional<DType> input = base_dtype_;
    for (const Conversion& step : conversions_) {
        using Kind = Conversion::Kind;
        const bool is_stored = step.kind == Kind::Reinterpret || step.kind == Kind::Field || step.kind == Kind::Real ||
                               (step.kind == Kind::Imaginary && input != step.result);
        if (!is_stored) return "the values of this view are computed, not stored";
        input = step.result;
    }
    return derivation_ ? derivation_->input.read_only_reason() : "";
}

}  // namespace loupe
