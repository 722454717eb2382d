#include "shape.h"

#include <algorithm>
#include <ostream>

#include "int128.h"

namespace loupe {

std::int64_t checked_add(std::int64_t a, std::int64_t b) {
    std::int64_t sum = 0;
    if (sum_overflows(a, b, sum)) throw_invalid("the size does not fit in 64 bits");
    return sum;
}

std::int64_t checked_multiply(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    if (product_overflows(a, b, product)) throw_invalid("the size does not fit in 64 bits");
    return product;
}

int resolve_axis(std::int64_t axis, int ndim) {
    if (axis < -ndim || axis >= ndim) {
        throw_invalid("there is no axis " + std::to_string(axis) + " in a tensor of rank " + std::to_string(ndim));
    }
    return static_cast<int>(axis < 0 ? axis + ndim : axis);
}

std::int64_t resolve_index(std::int64_t index, int axis, std::int64_t size) {
    if (index < -size || index >= size) {
        throw_invalid("index " + std::to_string(index) + " is out of bounds for axis " + std::to_string(axis) +
                      " with size " + std::to_string(size));
    }
    return index < 0 ? index + size : index;
}

std::string join(const Dims& dims, std::string_view separator) {
    std::string text;
    for (const std::int64_t number : dims) {
        if (!text.empty()) text += separator;
        text += std::to_string(number);
    }
    return text;
}

std::size_t hash_of(const Dims& dims) {
    std::uint64_t hash = dims.size();
    for (const std::int64_t number : dims) {
        hash = (hash ^ static_cast<std::uint64_t>(number)) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 32;
    }
    return static_cast<std::size_t>(hash);
}

Shape::Shape(Dims dims) : dims_(std::move(dims)) {
    if (dims_.size() > max_rank) {
        throw_invalid("a tensor has at most " + std::to_string(max_rank) + " axes, not " +
                      std::to_string(dims_.size()));
    }
    bool empty = false;
    for (const std::int64_t size : dims_) {
        if (size < 0) throw_invalid("the shape " + to_string() + " has a negative size");
        empty = empty || size == 0;
        num_elements_ = checked_multiply(num_elements_, std::max<std::int64_t>(size, 1));
    }
    if (empty) num_elements_ = 0;
}

Shape Shape::reshaped(Dims dims) const {
    const std::string refusal = "cannot reshape " + std::to_string(num_elements_) + " elements to (" + join(dims) + ")";
    if (std::ranges::count(dims, -1) > 1) throw_invalid(refusal + ": only one size can be -1");
    if (std::ranges::any_of(dims, [](auto size) { return size < -1; })) throw_invalid(refusal + ": a size is negative");
    if (const auto unknown = std::ranges::find(dims, -1); unknown != dims.end()) {
        *unknown = 1;
        const std::int64_t known = Shape(dims).num_elements();
        if (known == 0) throw_invalid(refusal + ": beside a size of 0, -1 could be anything");
        if (num_elements_ % known != 0) throw_invalid(refusal + ": not a multiple of " + std::to_string(known));
        *unknown = num_elements_ / known;
    }
    Shape shape(std::move(dims));
    if (shape.num_elements_ != num_elements_) {
        throw_invalid(refusal + ", which holds " + std::to_string(shape.num_elements_));
    }
    return shape;
}

std::int64_t Shape::ravel(const Dims& index) const {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < dims_.size(); ++axis) position = position * dims_[axis] + index[axis];
    return position;
}

Dims Shape::unravel(std::int64_t position) const {
    Dims index(dims_.size());
    for (std::size_t axis = dims_.size(); axis-- > 0;) {
        index[axis] = position % dims_[axis];
        position /= dims_[axis];
    }
    return index;
}

std::string Shape::to_string() const {
    return "(" + join(dims_) + (dims_.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << shape.to_string();
}

}  // namespace loupe
