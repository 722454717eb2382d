#include "core/formats/python_loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/view/expression.h"

namespace loupe {
namespace {

/// Leaves out the whole axes at the end.
std::string bracketed(std::vector<std::string> items) {
    while (!items.empty() && items.back() == ":") items.pop_back();
    return items.empty() ? "" : fmt::format("[{}]", fmt::join(items, ", "));
}

std::string slice_text(const Range& range, std::int64_t size) {
    if (range.count == 0) return size == 0 ? ":" : ":0";
    Slice slice{.step = range.count == 1 ? 1 : range.step};
    if (range.start > 0) slice.start = range.start;
    if (size - range.last() > slice.step) slice.stop = range.last() + 1;
    return to_string(slice);
}

}  // namespace

bool PythonRequest::is_whole() const {
    return index().empty();
}

Shape PythonRequest::result_shape() const {
    Dims dims;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        if (!dropped[axis]) dims.push_back(region[axis].count);
    }
    return dims;
}

std::string PythonRequest::index() const {
    std::vector<std::string> items(dropped.size());
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        items[axis] = dropped[axis] ? std::to_string(region[axis].start) : slice_text(region[axis], shape[axis]);
    }
    return bracketed(std::move(items));
}

std::string PythonRequest::index_then_steps() const {
    PythonRequest dense = *this;
    std::vector<std::string> steps;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        const Range& range = region[axis];
        if (range.count > 1) dense.region[axis] = {range.start, range.last() - range.start + 1, 1};
        if (!dropped[axis]) steps.push_back(to_string(Slice{.step = range.count > 1 ? range.step : 1}));
    }
    const std::string first = dense.index();
    return (first.empty() ? "[:]" : first) + bracketed(std::move(steps));
}

bool needs_ml_dtypes(DType dtype) {
    if (dtype.kind() == DType::Kind::SubArray) return needs_ml_dtypes(dtype.element());
    if (dtype.kind() == DType::Kind::Record)
        return std::ranges::any_of(dtype.fields(), needs_ml_dtypes, &DType::Field::dtype);
    return (dtype.small_float_format() && dtype != DType::Float16) || (dtype.is_integer() && dtype.item_bits() < 8);
}

}  // namespace loupe
