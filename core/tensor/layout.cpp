#include "layout.h"

#include <algorithm>
#include <ostream>

#include "int128.h"

namespace loupe {
namespace {

/// The lowest (`direction` -1) or highest (+1) position.
std::int64_t extreme_position(const Layout& layout, int direction) {
    std::int64_t position = layout.offset();
    for (int axis = 0; axis < layout.ndim(); ++axis) {
        const std::int64_t stride = layout.strides()[axis];
        if (layout.shape()[axis] > 1 && (stride > 0) == (direction > 0)) {
            position = checked_add(position, checked_multiply(layout.shape()[axis] - 1, stride));
        }
    }
    return position;
}

}  // namespace

Layout::Layout(Shape shape, Dims strides, std::int64_t offset)
    : shape_(std::move(shape)), strides_(std::move(strides)), offset_(offset) {
    if (std::ssize(strides_) != ndim()) {
        throw_invalid("the strides (" + join(strides_) + ") do not match the shape " + shape_.to_string());
    }
    // With the whole span known to fit, no later step needs an overflow check.
    checked_add(highest_position(), checked_multiply(lowest_position(), -1));
}

Layout Layout::row_major(const Shape& shape) {
    Dims strides(shape.dims().size());
    std::int64_t stride = 1;
    for (int axis = shape.ndim(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return {shape, std::move(strides)};
}

Layout Layout::column_major(const Shape& shape) {
    return row_major(Dims(shape.dims().rbegin(), shape.dims().rend())).transposed();
}

std::int64_t Layout::position_of(const Dims& index) const {
    std::int64_t position = offset_;
    for (int axis = 0; axis < ndim(); ++axis) position += index[axis] * strides_[axis];
    return position;
}

std::int64_t Layout::lowest_position() const {
    return extreme_position(*this, -1);
}

std::int64_t Layout::highest_position() const {
    return extreme_position(*this, 1);
}

bool Layout::is_contiguous() const {
    if (num_elements() == 0) return true;
    std::int64_t expected = 1;
    for (int axis = ndim(); axis-- > 0;) {
        if (shape_[axis] != 1 && strides_[axis] != expected) return false;
        expected *= shape_[axis];
    }
    return true;
}

Layout Layout::transposed(const std::vector<int>& axes) const {
    if (std::ssize(axes) != ndim()) {
        throw_invalid("a tensor of rank " + std::to_string(ndim()) + " needs " + std::to_string(ndim()) +
                      " axes to transpose, not " + std::to_string(axes.size()));
    }
    Dims dims;
    Dims strides;
    std::uint64_t seen = 0;
    for (const int given : axes) {
        const int axis = resolve_axis(given, ndim());
        if (((seen >> axis) & 1) != 0) throw_invalid("axis " + std::to_string(axis) + " is named twice");
        seen |= std::uint64_t{1} << axis;
        dims.push_back(shape_[axis]);
        strides.push_back(strides_[axis]);
    }
    return {std::move(dims), std::move(strides), offset_};
}

Layout Layout::transposed() const {
    return {Dims(dims().rbegin(), dims().rend()), Dims(strides_.rbegin(), strides_.rend()), offset_};
}

Layout Layout::slice(const Region& region) const {
    region.check_inside(shape_);
    Dims strides = strides_;
    std::int64_t offset = offset_;
    for (int axis = 0; axis < ndim(); ++axis) {
        if (region[axis].count > 0) offset += region[axis].start * strides_[axis];
        if (region[axis].count > 1) strides[axis] *= region[axis].step;
    }
    return {region.shape(), std::move(strides), offset};
}

Layout Layout::select(int axis, std::int64_t index) const {
    axis = resolve_axis(axis, ndim());
    index = resolve_index(index, axis, shape_[axis]);
    Dims dims = shape_.dims();
    Dims strides = strides_;
    dims.erase(dims.begin() + axis);
    strides.erase(strides.begin() + axis);
    return {std::move(dims), std::move(strides), offset_ + index * strides_[axis]};
}

std::optional<Layout> Layout::reshape(const Shape& shape) const {
    if (shape.num_elements() != num_elements()) {
        throw_invalid("cannot reshape " + shape_.to_string() + " to " + shape.to_string());
    }
    if (num_elements() == 0) return row_major(shape);

    // Each new axis must be a factor of one run of evenly spaced elements.
    const Layout runs = collapsed();
    Dims strides(shape.dims().size());
    int run = runs.ndim();
    std::int64_t left_in_run = 1;
    std::int64_t stride = 1;
    for (int axis = shape.ndim(); axis-- > 0;) {
        if (left_in_run == 1 && run > 0) {
            left_in_run = runs.shape_[--run];
            stride = runs.strides_[run];
        }
        if (left_in_run % shape[axis] != 0) return std::nullopt;
        left_in_run /= shape[axis];
        strides[axis] = stride;
        if (product_overflows(stride, shape[axis], stride)) stride = 0;  // Only unit axes can use it then.
    }
    return Layout(shape, std::move(strides), offset_);
}

Layout Layout::collapsed() const {
    if (num_elements() == 0) return {{0}, {1}, offset_};
    Dims dims;
    Dims strides;
    for (int axis = 0; axis < ndim(); ++axis) {
        if (shape_[axis] == 1) continue;
        std::int64_t span = 0;
        if (!dims.empty() && !product_overflows(shape_[axis], strides_[axis], span) && span == strides.back()) {
            dims.back() *= shape_[axis];
            strides.back() = strides_[axis];
        } else {
            dims.push_back(shape_[axis]);
            strides.push_back(strides_[axis]);
        }
    }
    return {std::move(dims), std::move(strides), offset_};
}

std::string Layout::to_string() const {
    std::string text = "[";
    for (int axis = 0; axis < ndim(); ++axis)
        text += (axis > 0 ? ", (" : "(") + join({shape_[axis], strides_[axis]}) + ")";
    return text + (offset_ == 0 ? "]" : "] + " + std::to_string(offset_));
}

std::ostream& operator<<(std::ostream& out, const Layout& layout) {
    return out << layout.to_string();
}

}  // namespace loupe
