#include "core/compare/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/analysis/find.h"
#include "core/compare/cells.h"
#include "core/compare/elements.h"
#include "core/compare/figures.h"
#include "core/compute/compare/cpu_kernels.h"
#include "core/compute/parallel.h"
#include "core/source/blocks.h"
#include "core/source/parts.h"
#include "core/view/view_source.h"

namespace loupe::compare {
namespace {

constexpr std::int64_t usual_combined_elements = 1 << 17;
constexpr std::int64_t most_combined_elements = 1 << 20;

/// What a function makes of two sources, element by element.
class CombinedSource final : public Source, public scan::Divisible {
public:
    /// Takes row-major blocks in host memory.
    using Combine = std::function<Tensor(const ConstTensorView&, const ConstTensorView&)>;

    CombinedSource(SourcePtr a, SourcePtr b, DType dtype, Combine combine)
        : a_(std::move(a)), b_(std::move(b)), dtype_(dtype), combine_(std::move(combine)) {}

    const Shape& shape() const override { return a_->shape(); }
    DType dtype() const override { return dtype_; }

    Shape chunk_shape() const override {
        const Shape one = a_->chunk_shape();
        const Shape other = b_->chunk_shape();
        Dims both = one.dims();
        std::ranges::transform(both, other, both.begin(), std::ranges::max);
        const std::int64_t most = std::max({one.num_elements(), other.num_elements(), most_combined_elements});
        while (Shape(both).num_elements() > most) {
            std::int64_t& longest = *std::ranges::max_element(both);
            longest = divide_up(longest, 2);
        }
        return both;
    }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        const auto visit_cell = [&](const Cell& cell) {
            const Layout own = places.slice(positions_in_common(region, cell.region).value());
            if (!cell.is_constant()) return visit(scan::Part::stored(*this, cell.region, own));
            const auto& [a, b] = cell.sides;
            const Tensor value = combine_({a.constant->bytes().data(), Shape(), a_->dtype()},
                                          {b.constant->bytes().data(), Shape(), b_->dtype()});
            return visit({own, value.view().at({}), a.is_unwritten && b.is_unwritten});
        };
        return for_each_cell(*a_, *b_, region, visit_cell, stop);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const auto read_block = [&](const Region& block, const TensorView& to) {
            combine_(a_->read(block, stop).view(), b_->read(block, stop).view()).view().copy_to(to);
        };
        const std::int64_t item_bytes = std::max(a_->dtype().item_bytes(), b_->dtype().item_bytes());
        // Long records come in blocks of fewer.
        const std::int64_t fewer = divide_up(item_bytes, sizeof(std::complex<long double>));
        if (region.num_elements() <= usual_combined_elements / fewer) return read_block(region, destination);
        const SourcePtr wanted = make_view({SourcePtr(), this}, ViewMap(shape()).slice(region));
        const std::int64_t elements =
            std::clamp(wanted->chunk_shape().num_elements(), usual_combined_elements, most_combined_elements) / fewer;
        const BlockGrid grid = BlockGrid::aligned_to_chunks(*wanted, elements * dtype_.item_bytes());
        parallel_for(grid.count(), 1, [&](std::int64_t next, std::int64_t end) {
            for (; next < end; ++next) read_block(region.part(grid[next]), destination.slice(grid[next]));
        });
    }

    SourcePtr a_;
    SourcePtr b_;
    DType dtype_;
    Combine combine_;
};

void require_both_numbers(const Source& a, const Source& b) {
    require_comparable(a, b, {});
    if (!are_numbers(a.dtype(), b.dtype())) {
        throw_invalid(fmt::format("a difference needs numbers, and {} and {} are only equal or not", a.dtype().name(),
                                  b.dtype().name()));
    }
}

}  // namespace

SourcePtr make_difference(SourcePtr a, SourcePtr b) {
    require_both_numbers(*a, *b);
    const DType dtype = difference_dtype(a->dtype().underlying(), b->dtype().underlying());
    return std::make_shared<CombinedSource>(std::move(a), std::move(b), dtype,
                                            [](const ConstTensorView& one, const ConstTensorView& other) {
                                                return CpuKernels::differences(as_numbers(one), as_numbers(other));
                                            });
}

SourcePtr make_relative_error(SourcePtr a, SourcePtr b) {
    require_both_numbers(*a, *b);
    return std::make_shared<CombinedSource>(std::move(a), std::move(b), DType::Float64,
                                            [](const ConstTensorView& one, const ConstTensorView& other) {
                                                return CpuKernels().relative_errors(as_numbers(one), as_numbers(other));
                                            });
}

SourcePtr make_mismatch_mask(SourcePtr a, SourcePtr b, Tolerance tolerance) {
    require_comparable(*a, *b, tolerance);
    return std::make_shared<CombinedSource>(std::move(a), std::move(b), DType::Bool,
                                            [tolerance](const ConstTensorView& one, const ConstTensorView& other) {
                                                return mismatches_of(one, other, tolerance);
                                            });
}

std::optional<Dims> next_mismatch(SourcePtr a, SourcePtr b, Tolerance tolerance, const Dims& from, bool backward,
                                  Progress& progress) {
    const SourcePtr mask = make_mismatch_mask(std::move(a), std::move(b), tolerance);
    const std::optional<Match> match = find_next(*mask, Condition::parse("x != 0"), from, backward, progress);
    return match ? std::optional(match->index) : std::nullopt;
}

}  // namespace loupe::compare
