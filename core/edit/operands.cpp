#include "core/edit/operands.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "core/source/parts.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

class ConstantSource final : public Source, public scan::Divisible {
public:
    ConstantSource(Shape shape, Scalar value) : shape_(std::move(shape)), value_(std::move(value)) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return value_.dtype(); }
    bool reaches(Device /*device*/) const override { return true; }

    bool divide(const Region& /*region*/, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& /*stop*/) const override {
        return visit({.places = places, .constant = value_});
    }

private:
    void do_read(const Region& /*region*/, const TensorView& destination,
                 const std::stop_token& /*stop*/) const override {
        destination.fill(value_);
    }

    Shape shape_;
    Scalar value_;
};

class RememberedSource final : public Source {
public:
    explicit RememberedSource(SourcePtr input) : input_(std::move(input)) {}

    const Shape& shape() const override { return input_->shape(); }
    DType dtype() const override { return input_->dtype(); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        std::unique_lock lock(mutex_);
        if (!values_) values_ = input_->read_all(stop);
        lock.unlock();
        std::as_const(*values_).view().slice(region).copy_to(destination, stop);
    }

    SourcePtr input_;
    mutable std::mutex mutex_;
    mutable std::optional<Tensor> values_;
};

}  // namespace

SourcePtr make_constant(const Shape& shape, const Scalar& value) {
    return std::make_shared<ConstantSource>(shape, value);
}

SourcePtr make_remembered(SourcePtr input) {
    return std::make_shared<RememberedSource>(std::move(input));
}

Layout broadcast(const Shape& from, const Shape& to) {
    const Layout own = Layout::row_major(from);
    Dims strides(to.dims().size());
    for (int back = 1; back <= std::min(from.ndim(), to.ndim()); ++back) {
        if (from[from.ndim() - back] > 1) strides[to.ndim() - back] = own.strides()[from.ndim() - back];
    }
    return {to, strides};
}

Tensor read_broadcast(const Source& source, const Layout& positions, const std::stop_token& stop) {
    Region distinct = Region::all(positions.shape());
    for (int axis = 0; axis < positions.ndim(); ++axis) {
        if (positions.strides()[axis] == 0) distinct[axis].count = 1;
    }
    Tensor once = Tensor::uninitialized(distinct.shape(), source.dtype());
    read_positions(source, positions.slice(distinct), once.view(), stop);
    if (once.shape() == positions.shape()) return once;
    return once.view().with_layout(broadcast(once.shape(), positions.shape())).make_contiguous();
}

Tensor read_scattered(const Source& source, const Dims& positions, const std::stop_token& stop) {
    const std::int64_t item_bytes = std::max<std::int64_t>(source.dtype().item_bytes(), 1);
    const std::int64_t widest_gap = (std::int64_t{16} << 10) / item_bytes;
    const std::int64_t longest_run = (std::int64_t{1} << 20) / item_bytes;
    std::vector<std::size_t> order(positions.size());
    std::iota(order.begin(), order.end(), 0);
    const auto position_of = [&](std::size_t i) { return positions[i]; };

    Tensor values = Tensor::uninitialized({std::ssize(positions)}, source.dtype());
    const TensorView row = values.view();
    const auto read_run = [&](auto first, auto end, std::int64_t lowest, std::int64_t highest) {
        Tensor run = Tensor::uninitialized({highest - lowest + 1}, source.dtype());
        const TensorView all = run.view();
        read_positions(source, Layout(run.shape(), {1}, lowest), all, stop);
        for (; first != end; ++first)
            copy_element(all, positions[*first] - lowest, row, static_cast<std::int64_t>(*first));
    };
    if (const auto [lowest, highest] = std::ranges::minmax(positions); highest - lowest < longest_run) {
        read_run(order.begin(), order.end(), lowest, highest);
        return values;
    }
    std::ranges::sort(order, {}, position_of);
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
        do {
            ++end;
        } while (end != order.end() && positions[*end] - positions[*(end - 1)] <= widest_gap &&
                 positions[*end] - positions[*first] < longest_run);
        read_run(first, end, positions[*first], positions[*(end - 1)]);
    }
    return values;
}

void copy_element(const ConstTensorView& from, std::int64_t from_place, const TensorView& to, std::int64_t to_place) {
    if (from.dtype().has_handles())
        return from.with_layout(Layout({}, {}, from_place)).copy_to(to.with_layout(Layout({}, {}, to_place)));
    const std::int64_t item_bytes = from.dtype().item_bytes();
    std::memcpy(to.data() + to_place * item_bytes, from.data() + from_place * item_bytes,
                static_cast<std::size_t>(item_bytes));
}

}  // namespace loupe
