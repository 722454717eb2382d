#include <cmath>

#include "core/compute/scan/cpu_kernels.h"
#include "core/compute/scan/runs.h"

namespace loupe::scan {
namespace {

/// Fewer values of one cell than this are not worth a vector loop.
constexpr std::int64_t shortest_stretch = 16;

/// An axis of the matrix, and how far apart its cells lie in the result.
struct Side {
    PoolAxis axis;
    std::int64_t size;
    std::int64_t cell_stride;

    /// About how many of its elements follow each other in one cell.
    std::int64_t stretch() const { return axis.most_per_cell(size); }
};

template <class Real>
class Pooler {
public:
    Pooler(const Loops& loops, const ConstTensorView& values, const Side& outer, const Side& inner)
        : loops_(loops.of<Real>()), runs_(values), outer_(outer), inner_(inner) {
        const std::int64_t cell_count = inner.axis.cell_of(inner.size - 1) + 1;
        for (std::int64_t cell = 1; cell < cell_count; ++cell) cell_ends_.push_back(inner.axis.first_in(cell));
        cell_ends_.push_back(inner.size);
    }

    void add_to(PoolCell* cells) {
        std::int64_t row = 0;
        std::int64_t column = 0;
        std::int64_t cell = 0;
        PoolCell* row_cells = cells;
        for (std::int64_t number = 0; number < runs_.size(); ++number) {
            std::span<const Real> values = runs_.load(runs_[number]);
            upcoming_ = runs_.after(number);
            while (!values.empty()) {
                if (column == inner_.size) {
                    row_cells = cells + outer_.axis.cell_of(++row) * outer_.cell_stride;
                    column = cell = 0;
                }
                while (cell_ends_[cell] <= column) ++cell;
                const std::int64_t count = std::min<std::int64_t>(std::ssize(values), cell_ends_[cell] - column);
                add(values.first(count), row_cells[cell * inner_.cell_stride]);
                values = values.subspan(count);
                column += count;
                upcoming_.address += count * upcoming_.item_bytes;
            }
        }
    }

private:
    void add(std::span<const Real> values, PoolCell& cell) {
        if (std::ssize(values) >= shortest_stretch && (try_add(values, cell) || try_add_mixed(values, cell))) return;
        PoolCell sum = cell;
        for (const Real value : values) sum.add(value);
        cell = sum;
    }

    /// Takes finite values of ordinary size.
    bool try_add(std::span<const Real> values, PoolCell& cell) const {
        if (values.empty()) return true;
        const RunSums sums = loops_.range(values, upcoming_);
        if (!(std::abs(sums.sum) < PoolCell::huge)) return false;
        cell.merge({.minimum = sums.minimum, .maximum = sums.maximum, .sum = sums.sum, .count = std::ssize(values)});
        return true;
    }

    bool try_add_mixed(std::span<const Real> values, PoolCell& cell) {
        constexpr Real infinity = std::numeric_limits<Real>::infinity();
        const std::int64_t finite = loops_.keep_finite(values, room_.data());
        if (!try_add({room_.data(), static_cast<std::size_t>(finite)}, cell)) return false;
        const std::int64_t inf = loops_.count_between(values, infinity, infinity, true, upcoming_);
        const std::int64_t positive = inf > 0 ? loops_.count_between(values, infinity, infinity, false, upcoming_) : 0;
        if (finite + inf < std::ssize(values)) cell.flags |= PoolCell::Nan;
        if (positive > 0) cell.flags |= PoolCell::PositiveInf;
        if (positive < inf) cell.flags |= PoolCell::NegativeInf;
        return true;
    }

    const RealLoops<Real>& loops_;
    Runs<Real> runs_;
    Upcoming upcoming_;
    Side outer_;
    Side inner_;
    std::vector<std::int64_t> cell_ends_;
    alignas(64) std::array<Real, longest_run> room_;
};

/// Memory order is best, unless it gives short stretches where a transposed copy would give long ones.
bool walks_down_columns(const ConstTensorView& values, const Side& rows, const Side& columns) {
    if (rows.size == 1 || columns.size == 1) return columns.size == 1;
    const bool lies_in_columns = std::abs(values.strides()[0]) < std::abs(values.strides()[1]);
    const std::int64_t along = (lies_in_columns ? rows : columns).stretch();
    const std::int64_t across = (lies_in_columns ? columns : rows).stretch();
    const bool turns = along < 4 * shortest_stretch && across >= std::max(shortest_stretch, 4 * along);
    return lies_in_columns != turns;
}

}  // namespace

std::vector<PoolCell> CpuKernels::pool(const ConstTensorView& values, const PoolAxis& rows,
                                       const PoolAxis& columns) const {
    const std::int64_t cells_per_row = columns.cell_of(values.shape()[1] - 1) + 1;
    std::vector<PoolCell> cells(static_cast<std::size_t>((rows.cell_of(values.shape()[0] - 1) + 1) * cells_per_row));
    Side outer{rows, values.shape()[0], cells_per_row};
    Side inner{columns, values.shape()[1], 1};
    ConstTensorView oriented = values;
    if (walks_down_columns(values, outer, inner)) {
        std::swap(outer, inner);
        oriented = values.transposed();
    }
    if (carrier_of(values.dtype()) == Carrier::Float) {
        Pooler<float>(loops_, oriented, outer, inner).add_to(cells.data());
    } else {
        Pooler<double>(loops_, oriented, outer, inner).add_to(cells.data());
    }
    return cells;
}

}  // namespace loupe::scan
