#include "core/edit/checked_cast.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/compute/fit.h"
#include "core/compute/parallel.h"
#include "core/source/blocks.h"
#include "core/tensor/items.h"
#include "core/tensor/literal.h"
#include "core/view/converted_source.h"
#include "core/view/view_parts.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

/// Why `dtype` cannot hold the value; empty if it can.
std::string misfit_of(const Scalar& value, DType dtype) {
    try {
        // The shortest digits make a better message than the exact ones that `cast` goes by.
        if (value.dtype().is_numeric() && dtype.is_numeric()) Scalar::parse(value.to_string(), dtype);
        value.cast(dtype);
        return "";
    } catch (const Error& error) {
        if (value.dtype().is_numeric()) return error.what();
        return fmt::format("{} does not fit: {}", excerpt(value.to_string()), error.what());
    }
}

class CheckedCast final : public Source, public scan::Divisible {
public:
    CheckedCast(SourcePtr input, DType dtype) : input_(std::move(input)), dtype_(dtype) {}

    const Shape& shape() const override { return input_->shape(); }
    DType dtype() const override { return dtype_; }
    Shape chunk_shape() const override { return input_->chunk_shape(); }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        const auto visit_cast = [&](const scan::Part& part) {
            scan::Part own = scan::Part::stored(*this, part.region, part.places);
            if (part.constant) {
                Region first = part.region;
                for (int axis = 0; axis < first.ndim(); ++axis) first[axis].count = 1;
                const ConstTensorView value(part.constant->bytes().data(), first.shape(), input_->dtype());
                own.constant = Scalar::from_bytes(dtype_, converted(first, value).view().data());
                own.is_unwritten = part.is_unwritten;
            }
            return visit(own);
        };
        return scan::for_each_own_part(*input_, region, places, visit_cast, stop);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        constexpr std::int64_t block_bytes = 1 << 20;
        const std::int64_t item_bytes = std::max(dtype_.item_bytes(), input_->dtype().item_bytes());
        const SourcePtr wanted = make_view(input_, ViewMap(shape()).slice(region));
        const BlockGrid grid =
            BlockGrid::aligned_to_chunks(*wanted, block_bytes / item_bytes * input_->dtype().item_bytes());
        parallel_for(grid.count(), 1, [&](std::int64_t next, std::int64_t end) {
            for (; next < end; ++next) {
                const Region part = region.part(grid[next]);
                converted(part, input_->read(part, stop).view()).view().copy_to(destination.slice(grid[next]));
            }
        });
    }

    Tensor converted(const Region& region, const ConstTensorView& values) const {
        Tensor results = Tensor::uninitialized(values.shape(), dtype_);
        if (converts_as_numbers(values.dtype(), dtype_)) {
            values.copy_to(results.view());
            if (const auto position = first_misfit(values, results.view())) refuse(region, values, *position);
            return results;
        }
        try {
            values.copy_to(results.view());
        } catch (const Error&) {
            for (std::int64_t position = 0; position < values.size(); ++position) {
                if (!misfit_of(values.at(values.shape().unravel(position)), dtype_).empty())
                    refuse(region, values, position);
            }
            throw;
        }
        return results;
    }

    [[noreturn]] void refuse(const Region& region, const ConstTensorView& values, std::int64_t position) const {
        Dims index = values.shape().unravel(position);
        const Scalar value = values.at(index);
        for (int axis = 0; axis < region.ndim(); ++axis) index[axis] = region[axis].at(index[axis]);
        const std::string reason = misfit_of(value, dtype_);
        throw_invalid(fmt::format("at [{}] of the values, {}", join(index),
                                  reason.empty() ? dtype_.name() + " cannot hold " + value.to_string() : reason));
    }

    SourcePtr input_;
    DType dtype_;
};

}  // namespace

SourcePtr make_checked_cast(SourcePtr input, DType dtype, bool& may_refuse) {
    if (input->dtype() == dtype) return input;
    check_convertible(input->dtype(), dtype);
    if (input->dtype().item_bytes() == 0) throw_invalid(input->dtype().name() + " holds no bytes");
    if (always_fits(input->dtype(), dtype)) return make_converted(std::move(input), {{Conversion::Kind::Cast, dtype}});
    may_refuse = true;
    return std::make_shared<CheckedCast>(std::move(input), dtype);
}

SourcePtr make_checked_view(SourcePtr base, ViewMap x, const ViewExpression& expression, bool& may_refuse) {
    for (const ViewStep& step : expression.steps) {
        ViewMap next = step.apply(x);
        if (step.kind == ViewStep::Kind::AsType) {
            base = make_checked_cast(make_view(base, x), step.dtype, may_refuse);
            next = ViewMap(base->shape(), base->dtype());
        }
        x = std::move(next);
    }
    return make_view(std::move(base), x);
}

}  // namespace loupe
