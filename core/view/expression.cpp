#include "core/view/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/tensor/literal.h"

namespace loupe {
namespace {

using Kind = ViewStep::Kind;

/// Gives an error from `action` the span, unless it has a narrower one.
template <class Action>
auto located(TextSpan span, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), error.span().value_or(span));
    }
}

template <class Alternative>
bool is(const IndexItem& item) {
    return std::holds_alternative<Alternative>(item.value);
}

bool takes_an_axis(const IndexItem& item) {
    return is<std::int64_t>(item) || is<Slice>(item);
}

ViewMap apply_index(const ViewMap& view, const std::vector<IndexItem>& items) {
    if (items.size() == 1 && is<Field>(items[0]))
        return located(items[0].span, [&] { return view.field(std::get<Field>(items[0].value).name); });
    const Shape& shape = view.shape();
    const auto named = static_cast<int>(std::ranges::count_if(items, takes_an_axis));
    Region region = Region::all(shape);
    Dims dims;
    int axis = 0;
    bool had_ellipsis = false;
    const auto keep_axes_until = [&](int end) {
        while (axis < end) dims.push_back(shape[axis++]);
    };
    for (const IndexItem& item : items) {
        located(item.span, [&] {
            if (takes_an_axis(item) && axis == shape.ndim()) {
                throw_invalid(fmt::format("too many indices: {} for the shape {}", named, shape.to_string()));
            }
            if (const auto* index = std::get_if<std::int64_t>(&item.value)) {
                region[axis] = {resolve_index(*index, axis, shape[axis]), 1, 1};
                ++axis;
            } else if (const auto* slice = std::get_if<Slice>(&item.value)) {
                region[axis] = slice->resolve(shape[axis]);
                dims.push_back(region[axis++].count);
            } else if (is<Ellipsis>(item)) {
                if (std::exchange(had_ellipsis, true)) throw_invalid("an index can have only one '...'");
                keep_axes_until(axis + shape.ndim() - named);
            } else if (is<NewAxis>(item)) {
                dims.push_back(1);
            } else {
                throw_invalid("a field's name stands alone in its brackets, as in x['name'][0]");
            }
        });
    }
    keep_axes_until(shape.ndim());
    return view.slice(region).reshape(dims);
}

/// For each of `ndim` axes, whether it is among `axes`.
std::vector<bool> flags_of(const Dims& axes, int ndim) {
    std::vector<bool> named(static_cast<std::size_t>(ndim));
    for (const std::int64_t given : axes) {
        const int axis = resolve_axis(given, ndim);
        if (named[axis]) throw_invalid(fmt::format("axis {} is named twice", axis));
        named[axis] = true;
    }
    return named;
}

Shape without(const Shape& shape, const std::vector<bool>& dropped) {
    Dims dims;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        if (!dropped[axis]) dims.push_back(shape[axis]);
    }
    return dims;
}

Shape squeezed(const Shape& shape, const Dims& axes) {
    std::vector<bool> dropped = flags_of(axes, shape.ndim());
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        if (axes.empty()) dropped[axis] = shape[axis] == 1;
        if (dropped[axis] && shape[axis] != 1)
            throw_invalid(fmt::format("cannot squeeze axis {}: its size is {}, not 1", axis, shape[axis]));
    }
    return without(shape, dropped);
}

ViewMap apply_reduction(const ViewMap& view, const ViewStep& step) {
    Reduction reduction{step.reduction, flags_of(step.arguments, view.shape().ndim())};
    if (step.reduces_all) reduction.along.assign(reduction.along.size(), true);
    const ViewMap reduced = view.reduced(reduction);
    return step.keeps_axes ? reduced : reduced.reshape(without(view.shape(), reduction.along));
}

std::string text_of(const IndexItem& item) {
    if (const auto* index = std::get_if<std::int64_t>(&item.value)) return std::to_string(*index);
    if (const auto* slice = std::get_if<Slice>(&item.value)) return to_string(*slice);
    if (const auto* field = std::get_if<Field>(&item.value)) return quoted_utf8(field->name);
    return is<Ellipsis>(item) ? "..." : "None";
}

std::string text_of(const std::vector<IndexItem>& items) {
    std::string text;
    for (const IndexItem& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
    return text.empty() ? "()" : text;
}

std::string axes_text(const Dims& axes) {
    return axes.size() == 1 ? join(axes) : "(" + join(axes) + ")";
}

std::string reduction_arguments(const ViewStep& step) {
    const std::string axes = step.reduces_all ? "" : axes_text(step.arguments);
    return step.keeps_axes ? axes + (axes.empty() ? "" : ", ") + "keepdims=True" : axes;
}

/// In a terminal, where a character of several bytes takes one column.
std::size_t columns_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

bool ViewStep::changes_values() const {
    return kind >= Kind::View || std::ranges::any_of(items, is<Field>);
}

bool ViewStep::only_narrows() const {
    return kind == Kind::Index && std::ranges::none_of(items, is<NewAxis>) && std::ranges::none_of(items, is<Field>);
}

bool ViewStep::reorders_axes() const {
    return kind == Kind::T || kind == Kind::MatrixT || kind == Kind::Transpose || kind == Kind::SwapAxes;
}

std::vector<int> ViewStep::axis_order(int ndim) const {
    std::vector<int> axes(static_cast<std::size_t>(ndim));
    std::iota(axes.begin(), axes.end(), 0);
    if (kind == Kind::MatrixT) {
        if (ndim < 2) throw_invalid(fmt::format("mT needs two axes, and this has {}", ndim));
        std::swap(axes[ndim - 2], axes[ndim - 1]);
    } else if (kind == Kind::SwapAxes) {
        std::swap(axes[resolve_axis(arguments.at(0), ndim)], axes[resolve_axis(arguments.at(1), ndim)]);
    } else if (arguments.empty()) {
        std::ranges::reverse(axes);
    } else if (std::ssize(arguments) == ndim) {
        std::ranges::transform(arguments, axes.begin(), [ndim](std::int64_t axis) { return resolve_axis(axis, ndim); });
    } else {
        throw_invalid(fmt::format("transpose takes all {} axes in their new order; swapaxes exchanges two", ndim));
    }
    return axes;
}

ViewMap ViewStep::apply(const ViewMap& view) const {
    return located(span, [&] {
        switch (kind) {
            case Kind::Index: return apply_index(view, items);
            case Kind::Reshape: return view.reshape(view.shape().reshaped(arguments));
            case Kind::Flatten:
            case Kind::Ravel: return view.reshape({view.shape().num_elements()});
            case Kind::Squeeze: return view.reshape(squeezed(view.shape(), arguments));
            case Kind::View: return view.reinterpreted(dtype);
            case Kind::AsType: return view.cast(dtype);
            case Kind::Real: return view.part(Conversion::Kind::Real);
            case Kind::Imag: return view.part(Conversion::Kind::Imaginary);
            case Kind::Abs: return view.part(Conversion::Kind::Magnitude);
            case Kind::Angle: return view.part(Conversion::Kind::Phase);
            case Kind::Reduce: return apply_reduction(view, *this);
            default: return view.transposed(axis_order(view.shape().ndim()));
        }
    });
}

std::string ViewStep::to_string(const std::string& operand) const {
    const auto call = [&](std::string_view method, const std::string& text) {
        return fmt::format("{}.{}({})", operand, method, text);
    };
    switch (kind) {
        case Kind::Reshape: return call("reshape", arguments.empty() ? "()" : join(arguments));
        case Kind::Flatten: return call("flatten", "");
        case Kind::Ravel: return call("ravel", "");
        case Kind::Squeeze: return call("squeeze", arguments.empty() ? "" : axes_text(arguments));
        case Kind::T: return operand + ".T";
        case Kind::MatrixT: return operand + ".mT";
        case Kind::Transpose: return call("transpose", join(arguments));
        case Kind::SwapAxes: return call("swapaxes", join(arguments));
        case Kind::View: return call("view", dtype_argument(dtype));
        case Kind::AsType: return call("astype", dtype_argument(dtype));
        case Kind::Real: return operand + ".real";
        case Kind::Imag: return operand + ".imag";
        case Kind::Abs: return "abs(" + operand + ")";
        case Kind::Angle: return "np.angle(" + operand + ")";
        case Kind::Reduce: return call(loupe::to_string(reduction), reduction_arguments(*this));
        case Kind::Index: break;
    }
    return operand + "[" + text_of(items) + "]";
}

ViewMap ViewExpression::apply(const ViewMap& x) const {
    ViewMap view = x;
    for (const ViewStep& step : steps) view = step.apply(view);
    return view;
}

std::string ViewExpression::to_string() const {
    std::string text = "x";
    for (const ViewStep& step : steps) text = step.to_string(text);
    return text;
}

std::string to_string(const Slice& slice) {
    const auto bound = [](std::optional<std::int64_t> value) { return value ? std::to_string(*value) : ""; };
    return bound(slice.start) + ":" + bound(slice.stop) + (slice.step == 1 ? "" : ":" + std::to_string(slice.step));
}

std::string dtype_argument(DType dtype) {
    return dtype.kind() == DType::Kind::Record ? dtype.name() : quoted_utf8(dtype.name());
}

std::string_view to_string(Reduction::Kind kind) {
    constexpr std::array<std::string_view, 5> names{"min", "max", "sum", "mean", "std"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string point_at(std::string_view text, TextSpan span) {
    std::string line(text);
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' '; }, ' ');
    const std::size_t offset = std::min(span.offset, text.size());
    return line + "\n" + std::string(columns_of(text.substr(0, offset)), ' ') +
           std::string(std::max<std::size_t>(columns_of(text.substr(offset, span.length)), 1), '^');
}

}  // namespace loupe
