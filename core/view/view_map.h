#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/tensor/layout.h"
#include "core/view/operations.h"

namespace loupe {

struct Derivation;

/// Which element of a base tensor stands at each index of a view, and what becomes of its value. It is a small
/// description, whatever the sizes.
///
/// It is a chain of layouts: the first is over the row-major positions of the base, and each later one is over the
/// row-major positions of the one before. Every step fuses into the last layout, except a reshape that strides
/// cannot express, which adds one. Conversions do not move elements, so layouts fuse across them too.
///
/// The base is the tensor that the map started on, until a reduction, a new item size or a field with axes of its own
/// makes a derived tensor the base.
class ViewMap {
public:
    /// The base as it is. Only a map that knows the dtype takes the type and derived steps.
    explicit ViewMap(const Shape& base_shape = {}, std::optional<DType> dtype = std::nullopt)
        : ViewMap(base_shape, Layout::row_major(base_shape), dtype) {}
    /// Throws InvalidArgument if `layout` reaches outside the base.
    ViewMap(Shape base_shape, Layout layout, std::optional<DType> dtype = std::nullopt);

    const Shape& shape() const { return stages_.back().shape(); }
    /// Of the view's elements.
    std::optional<DType> dtype() const { return conversions_.empty() ? base_dtype_ : conversions_.back().result; }

    const Shape& base_shape() const { return base_shape_; }
    std::optional<DType> base_dtype() const { return base_dtype_; }
    /// How the base is made. Null if each element of the view is one of the tensor that the map started on.
    const Derivation* derivation() const { return derivation_.get(); }
    const std::vector<Layout>& stages() const { return stages_; }
    const std::vector<Conversion>& conversions() const { return conversions_; }
    bool is_identity() const;

    /// As in Layout.
    ViewMap slice(const Region& region) const { return with_last(stages_.back().slice(region)); }
    ViewMap select(int axis, std::int64_t index) const { return with_last(stages_.back().select(axis, index)); }
    ViewMap transposed(const std::vector<int>& axes) const { return with_last(stages_.back().transposed(axes)); }
    ViewMap reshape(const Shape& shape) const;

    /// NumPy's `view`. Another item size changes the length of the last axis, which need not be contiguous.
    ViewMap reinterpreted(DType dtype) const;
    /// NumPy's `astype`.
    ViewMap cast(DType dtype) const;
    /// One field of records. The axes of a subarray follow those of the view.
    ViewMap field(const std::string& name) const;
    /// Real, Imaginary, Magnitude or Phase.
    ViewMap part(Conversion::Kind kind) const;
    /// The reduced axes stay, with size 1.
    ViewMap reduced(const Reduction& reduction) const;

    /// The layouts alone, which fit any tensor of the base's shape, such as a mask.
    ViewMap placement() const;
    /// A placement over the tensor that the map started on: for each value of the view, the element that it comes from.
    /// The values of one subarray share theirs. Nothing if the view reduces or changes the item size.
    std::optional<ViewMap> stored_elements() const;
    /// Why no value can be written through this view; empty if one can, bit for bit.
    std::string read_only_reason() const;

    /// The row-major position in the base of the view's element at `index`.
    std::int64_t base_position(const Dims& index) const;
    /// The view's index of that element of the base, if the view holds it.
    std::optional<Dims> index_of(std::int64_t base_position) const;

    /// Whether they make the same view of one tensor.
    friend bool operator==(const ViewMap& a, const ViewMap& b);

private:
    ViewMap with_last(Layout layout) const;
    DType known_dtype() const;
    ViewMap converted(const Conversion& conversion) const;
    static ViewMap derived(Derivation derivation, const Shape& shape, DType dtype);

    Shape base_shape_;
    std::optional<DType> base_dtype_;
    std::shared_ptr<const Derivation> derivation_;
    std::vector<Layout> stages_;
    std::vector<Conversion> conversions_;
};

/// A tensor that is computed from a view.
struct Derivation {
    ViewMap input;
    /// A dtype takes the input's bytes: a narrower one adds a last axis, and a wider one uses it up.
    /// A field is a subarray, and adds its axes. Its input is the whole of a base, with no element moved.
    std::variant<Reduction, DType, Field> operation;

    friend bool operator==(const Derivation&, const Derivation&) = default;
};

}  // namespace loupe
