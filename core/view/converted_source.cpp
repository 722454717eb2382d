#include "core/view/converted_source.h"

#include <algorithm>
#include <cmath>

#include "core/compute/parallel.h"
#include "core/source/blocks.h"
#include "core/source/parts.h"
#include "core/tensor/fields.h"
#include "core/view/view_parts.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

using Complex = std::complex<double>;
using LongComplex = std::complex<long double>;

constexpr std::int64_t usual_block_elements = std::int64_t{1} << 16;
constexpr std::int64_t most_block_elements = std::int64_t{1} << 20;
/// Larger elements, such as long records, come in blocks of fewer.
constexpr std::int64_t usual_item_bytes = 32;

TensorView retyped(const TensorView& view, DType dtype) {
    return {view.data(), view.layout(), dtype, view.device()};
}

/// The same memory with a new last axis over the `part`s of each element.
TensorView split(const TensorView& view, DType part) {
    const std::int64_t parts = view.dtype().item_bytes() / part.item_bytes();
    Dims dims = view.shape().dims();
    Dims strides = view.strides();
    for (std::int64_t& stride : strides) stride *= parts;
    dims.push_back(parts);
    strides.push_back(1);
    return {view.data(), Layout(dims, strides), part, view.device()};
}

/// Calls `visit(block, values)` from several threads, for blocks that cover `region`. A block counts from the region's
/// start, and its values are a row-major copy in host memory.
void for_each_block(const SourcePtr& input, const Region& region, const std::stop_token& stop,
                    const std::function<void(const Region&, Tensor)>& visit) {
    const std::int64_t item_bytes = input->dtype().item_bytes();
    if (region.num_elements() <= usual_block_elements / std::max<std::int64_t>(item_bytes / usual_item_bytes, 1))
        return visit(Region::all(region.shape()), input->read(region, stop));
    const SourcePtr wanted = make_view(input, ViewMap(input->shape()).slice(region));
    const std::int64_t elements =
        std::clamp(wanted->chunk_shape().num_elements(), usual_block_elements, most_block_elements);
    const BlockGrid grid = BlockGrid::aligned_to_chunks(*wanted, elements * std::min(item_bytes, usual_item_bytes));
    parallel_for(grid.count(), 1, [&](std::int64_t next, std::int64_t end) {
        for (; next < end; ++next) visit(grid[next], input->read(region.part(grid[next]), stop));
    });
}

Tensor cast(const ConstTensorView& values, DType dtype) {
    Tensor result = Tensor::uninitialized(values.shape(), dtype);
    values.copy_to(result.view());
    return result;
}

/// `function` of each value, computed in a type that holds it exactly.
template <class Work, class Function>
Tensor mapped(const ConstTensorView& values, DType result, Function function) {
    using Result = std::invoke_result_t<Function, Work>;
    const Tensor widened = values.dtype() == DType::of<Work>() ? Tensor() : cast(values, DType::of<Work>());
    const Work* from = (widened.view().empty() ? values : widened.view()).template as<Work>();
    Tensor results = Tensor::uninitialized(values.shape(), DType::of<Result>());
    std::transform(from, from + values.size(), results.view().as<Result>(), function);
    return results.dtype() == result ? std::move(results) : cast(results.view(), result);
}

Tensor magnitudes(const ConstTensorView& values, DType result) {
    const DType dtype = values.dtype();
    if (result == DType::LongDouble)
        return mapped<LongComplex>(values, result, [](LongComplex z) { return std::abs(z); });
    if (dtype.kind() == DType::Kind::Complex) {
        return mapped<Complex>(values, result, [](Complex value) {
            // hypot is many times slower, and needed only where a square leaves the range.
            const double square = value.real() * value.real() + value.imag() * value.imag();
            return std::isnormal(square) ? std::sqrt(square) : std::abs(value);
        });
    }
    if (dtype.kind() == DType::Kind::Signed) {
        // The lowest integer has no opposite, and wraps to itself as in NumPy.
        return mapped<std::int64_t>(values, result, [](std::int64_t value) {
            const auto bits = static_cast<std::uint64_t>(value);
            return static_cast<std::int64_t>(value < 0 ? 0 - bits : bits);
        });
    }
    if (dtype.kind() != DType::Kind::Float) return values.make_contiguous();
    if (dtype.item_bytes() <= 4) return mapped<float>(values, result, [](float value) { return std::abs(value); });
    return mapped<double>(values, result, [](double value) { return std::abs(value); });
}

/// `values` is flat and contiguous.
Tensor convert(const TensorView& values, const Conversion& conversion) {
    const DType result = conversion.result;
    switch (conversion.kind) {
        case Conversion::Kind::Reinterpret: return retyped(values, result).make_contiguous();
        case Conversion::Kind::Cast:
        case Conversion::Kind::Real: return cast(values, result);
        case Conversion::Kind::Imaginary:
            if (result == values.dtype()) return Tensor::zeros(values.shape(), result);
            return split(values, result).select(1, 1).make_contiguous();
        case Conversion::Kind::Magnitude: return magnitudes(values, result);
        case Conversion::Kind::Field: return copy_field(values, conversion.field);
        case Conversion::Kind::Phase: break;
    }
    const auto phase = [](auto value) { return std::arg(value); };
    return result == DType::LongDouble ? mapped<LongComplex>(values, result, phase)
                                       : mapped<Complex>(values, result, phase);
}

class ConvertedSource final : public Source, public scan::Divisible {
public:
    ConvertedSource(SourcePtr input, std::vector<Conversion> conversions)
        : input_(std::move(input)), conversions_(std::move(conversions)) {}

    const Shape& shape() const override { return input_->shape(); }
    DType dtype() const override { return conversions_.back().result; }
    Shape chunk_shape() const override { return input_->chunk_shape(); }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        const auto visit_converted = [&](scan::Part part) {
            if (part.constant) {
                part.constant = converted(*part.constant);
            } else {
                part.source = make_converted(part.source, conversions_);
            }
            return visit(part);
        };
        return scan::for_each_part(*input_, region, places, visit_converted, stop);
    }

private:
    Scalar converted(const Scalar& value) const {
        Tensor values = ConstTensorView(value.bytes().data(), Shape{1}, value.dtype()).make_contiguous();
        for (const Conversion& step : conversions_) values = convert(values.view(), step);
        return values.view().at({0});
    }

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        if (std::ranges::count(conversions_, Conversion::Kind::Reinterpret, &Conversion::kind) ==
            std::ssize(conversions_)) {
            return input_->read(region, retyped(destination, input_->dtype()), stop);
        }
        // The copy into the destination can do a last cast on its way.
        const std::span steps(conversions_.data(),
                              conversions_.size() - (conversions_.back().kind == Conversion::Kind::Cast));
        for_each_block(input_, region, stop, [&](const Region& block, Tensor values) {
            for (const Conversion& step : steps) {
                throw_if_stopped(stop);
                values = convert(values.view().reshape({block.num_elements()}), step);
            }
            values.view().reshape(block.shape()).copy_to(destination.slice(block));
        });
    }

    SourcePtr input_;
    std::vector<Conversion> conversions_;
};

class RegroupedSource final : public Source {
public:
    RegroupedSource(SourcePtr input, DType dtype)
        : input_(std::move(input)), dtype_(dtype), shape_(regrouped(input_->shape())) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return dtype_; }
    Shape chunk_shape() const override { return regrouped(input_->chunk_shape()); }

private:
    bool splits() const { return dtype_.item_bytes() < input_->dtype().item_bytes(); }

    Shape regrouped(const Shape& input_shape) const {
        Dims dims = input_shape.dims();
        splits() ? dims.push_back(input_->dtype().item_bytes() / dtype_.item_bytes()) : dims.pop_back();
        return dims;
    }

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const auto with_last = [](const Region& leading, const Range& last) {
            std::vector<Range> ranges(leading.begin(), leading.end());
            ranges.push_back(last);
            return Region(std::move(ranges));
        };
        if (!splits()) {
            return input_->read(with_last(region, {0, input_->shape().dims().back()}),
                                split(destination, input_->dtype()), stop);
        }
        const Range parts = region[region.ndim() - 1];
        const Region elements(std::vector<Range>(region.begin(), region.end() - 1));
        for_each_block(input_, elements, stop, [&](const Region& block, Tensor values) {
            split(values.view(), dtype_)
                .slice(with_last(Region::all(values.shape()), parts))
                .copy_to(destination.slice(with_last(block, {0, parts.count})));
        });
    }

    SourcePtr input_;
    DType dtype_;
    Shape shape_;
};

class SubarrayFieldSource final : public Source, public scan::Divisible {
public:
    SubarrayFieldSource(SourcePtr input, std::string name)
        : input_(std::move(input)),
          name_(std::move(name)),
          field_(input_->dtype().field(name_).dtype),
          shape_(joined(Region::all(input_->shape()), Region::all(field_.subarray_shape())).shape()) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return field_.element(); }

    Shape chunk_shape() const override {
        Dims dims = input_->chunk_shape().dims();
        for (const std::int64_t size : field_.subarray_shape()) dims.push_back(std::max<std::int64_t>(size, 1));
        return dims;
    }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        const Region records = leading(region);
        const Region cells = trailing(region);
        const Shape counts = records.shape();
        const auto visit_records = [&](const scan::Part& part) {
            // The records were numbered in row-major order, so a part's places tell where it lies among them.
            Region positions = Region::element(counts.unravel(part.places.offset()));
            for (int axis = 0; axis < counts.ndim(); ++axis) {
                positions[axis].count = part.region[axis].count;
                if (positions[axis].count > 1) positions[axis].step = part.region[axis].step / records[axis].step;
            }
            const Layout own = places.slice(joined(positions, Region::all(cells.shape())));
            if (!part.constant || cells.num_elements() > part.places.num_elements())
                return visit(scan::Part::stored(*this, joined(part.region, cells), own));
            return visit_constant(part, cells, own, visit);
        };
        return scan::for_each_own_part(*input_, records, Layout::row_major(counts), visit_records, stop);
    }

private:
    static Region joined(const Region& outer, const Region& inner) {
        std::vector<Range> ranges(outer.begin(), outer.end());
        ranges.insert(ranges.end(), inner.begin(), inner.end());
        return Region(std::move(ranges));
    }

    Region leading(const Region& region) const {
        return Region(std::vector<Range>(region.begin(), region.begin() + input_->ndim()));
    }

    Region trailing(const Region& region) const {
        return Region(std::vector<Range>(region.begin() + input_->ndim(), region.end()));
    }

    /// Equal records make one constant part for each of the cells.
    bool visit_constant(const scan::Part& records, const Region& cells, const Layout& places,
                        const scan::PartVisitor& visit) const {
        const Scalar items = records.constant->field(name_);
        const Layout numbers = Layout::row_major(field_.subarray_shape()).slice(cells);
        for (std::int64_t cell = 0; cell < numbers.num_elements(); ++cell) {
            const Dims index = numbers.shape().unravel(cell);
            const Region positions = joined(Region::all(records.places.shape()), Region::element(index));
            if (!visit({places.slice(positions), items.item(numbers.position_of(index)), records.is_unwritten}))
                return false;
        }
        return true;
    }

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const Region cells = trailing(region);
        for_each_block(input_, leading(region), stop, [&](const Region& block, Tensor records) {
            copy_field(records.view(), name_)
                .view()
                .slice(joined(Region::all(records.shape()), cells))
                .copy_to(destination.slice(joined(block, Region::all(cells.shape()))));
        });
    }

    SourcePtr input_;
    std::string name_;
    DType field_;
    Shape shape_;
};

}  // namespace

SourcePtr make_subarray_field(SourcePtr input, std::string name) {
    return std::make_shared<SubarrayFieldSource>(std::move(input), std::move(name));
}

SourcePtr make_converted(SourcePtr input, std::vector<Conversion> conversions) {
    if (conversions.empty()) return input;
    return std::make_shared<ConvertedSource>(std::move(input), std::move(conversions));
}

SourcePtr make_regrouped(SourcePtr input, DType dtype) {
    return std::make_shared<RegroupedSource>(std::move(input), dtype);
}

}  // namespace loupe
