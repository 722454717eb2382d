#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/view/view_map.h"

namespace loupe {

/// `start:stop:step`
struct Slice {
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> stop;
    std::int64_t step = 1;

    Range resolve(std::int64_t size) const { return Range::from_slice(start, stop, step, size); }
    friend bool operator==(const Slice&, const Slice&) = default;
};
struct Ellipsis {};
struct NewAxis {};

/// One item between square brackets.
struct IndexItem {
    std::variant<std::int64_t, Slice, Ellipsis, NewAxis, Field> value;
    TextSpan span;
};

/// `[...]`, `.T`, `.reshape(...)` or `abs(...)`, as it was written.
struct ViewStep {
    enum class Kind {
        Index,
        Reshape,
        Flatten,
        Ravel,
        Squeeze,
        T,
        MatrixT,
        Transpose,
        SwapAxes,
        View,
        AsType,
        Real,
        Imag,
        Abs,
        Angle,
        Reduce,
    };

    Kind kind = Kind::Index;
    std::vector<IndexItem> items;
    Dims arguments;
    TextSpan span;
    /// Of View and AsType.
    DType dtype;
    /// Of Reduce, whose arguments are axes.
    Reduction::Kind reduction = Reduction::Kind::Sum;
    bool reduces_all = false;
    bool keeps_axes = false;

    ViewMap apply(const ViewMap& view) const;
    /// This step applied to `operand`, in NumPy.
    std::string to_string(const std::string& operand) const;

    /// Whether it is a field, type or derived step, as against one that only picks and arranges elements.
    bool changes_values() const;
    /// Whether it is an index of integers, slices and `...` alone.
    bool only_narrows() const;
    bool reorders_axes() const;
    /// For a step that reorders the axes of a view of rank `ndim`: the argument of ViewMap::transposed.
    std::vector<int> axis_order(int ndim) const;
};

/// A NumPy expression on `x`. Its errors are InvalidArgument, with the span of the mistake in the parsed text.
struct ViewExpression {
    std::vector<ViewStep> steps;

    /// The leading `x` may be left out, so empty text is the tensor itself.
    static ViewExpression parse(std::string_view text);

    /// The view of `x` that NumPy would give.
    ViewMap apply(const ViewMap& x) const;

    /// Valid NumPy, which parses back to the same view.
    std::string to_string() const;
};

std::string to_string(const Slice& slice);
/// As an argument in Python: `'float16'`, `[('a', 'int8')]`.
std::string dtype_argument(DType dtype);
/// The name of NumPy's method.
std::string_view to_string(Reduction::Kind kind);

/// Two lines for a terminal: `text`, and carets under `span`.
std::string point_at(std::string_view text, TextSpan span);

}  // namespace loupe
