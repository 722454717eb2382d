#include "core/analysis/pool.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/pool_small.h"
#include "core/analysis/scan.h"
#include "core/view/pieces.h"

namespace loupe {
namespace {

using scan::PoolAxis;
using scan::PoolCell;

static_assert(int{PoolCell::Nan} == Pooled::HasNan && int{PoolCell::PositiveInf} == Pooled::HasPositiveInf &&
              int{PoolCell::NegativeInf} == Pooled::HasNegativeInf);
/// Stands for the opposite of AllUnwritten until the end.
constexpr std::uint8_t has_written = Pooled::AllUnwritten;

class PoolJob final : public scan::Job {
public:
    /// The places are the row-major positions in `shape`.
    PoolJob(const Shape& shape, std::int64_t row_step, std::int64_t column_step)
        : shape_(shape),
          steps_{std::min(row_step, std::max<std::int64_t>(shape[0], 1)),
                 std::min(column_step, std::max<std::int64_t>(shape[1], 1))},
          grid_{divide_up(shape[0], row_step), divide_up(shape[1], column_step)},
          cells_(static_cast<std::size_t>(grid_.num_elements())) {}

    Commit take(const scan::Block& block) override {
        std::vector<std::pair<Region, std::vector<PoolCell>>> pieces;
        for_each_piece(shape_, block.places, block.values.layout(), [&](const Region& region, const Layout& layout) {
            const ConstTensorView values = block.values.with_layout(layout);
            pieces.emplace_back(region, block.kernels.pool(values, axis_of(region, 0), axis_of(region, 1)));
            return true;
        });
        return [this, pieces = std::move(pieces)] {
            for (const auto& [region, cells] : pieces) {
                for_each_cell(region, [&own = cells](PoolCell& cell, std::int64_t number, std::int64_t /*count*/) {
                    cell.merge(own[number]);
                    cell.flags |= has_written;
                });
            }
        };
    }

    void take_constant(const scan::Part& part) override {
        const double value = scan::real_of(part.constant.value());
        for_each_cell(part.places, [&](PoolCell& cell, std::int64_t /*number*/, std::int64_t count) {
            cell.add(value, count);
            if (!part.is_unwritten) cell.flags |= has_written;
        });
    }

    void take_unreadable(const Layout& places) override {
        for_each_cell(places, [](PoolCell& cell, std::int64_t /*number*/, std::int64_t /*count*/) {
            cell.flags |= Pooled::HasUnreadable | has_written;
        });
    }

    Pooled finish() const {
        const std::vector<double> none(cells_.size(), std::numeric_limits<double>::quiet_NaN());
        Pooled pooled{grid_[0], grid_[1], none, none, none, std::vector<std::uint8_t>(cells_.size())};
        for (std::size_t i = 0; i < cells_.size(); ++i) {
            const PoolCell& cell = cells_[i];
            pooled.flags[i] = static_cast<std::uint8_t>(cell.flags ^ has_written);
            if (cell.count == 0) continue;
            pooled.minimum[i] = cell.minimum;
            pooled.maximum[i] = cell.maximum;
            pooled.mean[i] = cell.mean();
        }
        return pooled;
    }

private:
    PoolAxis axis_of(const Region& region, int axis) const {
        return {region[axis].start, region[axis].step, steps_[axis]};
    }

    /// How many indices of the region lie in each cell along an axis, from its first cell to its last.
    Dims counts_along(const Region& region, int axis) const {
        const PoolAxis along = axis_of(region, axis);
        const std::int64_t last = along.cell_of(region[axis].count - 1);
        Dims counts;
        for (std::int64_t cell = 0, start = 0; cell <= last; start += counts.back(), ++cell) {
            counts.push_back((cell == last ? region[axis].count : along.first_in(cell + 1)) - start);
        }
        return counts;
    }

    /// Calls `visit(cell, number, count)` for each cell that holds `count` elements of the region. `number` is its
    /// position in what the kernel gives for the region.
    template <class Visit>
    void for_each_cell(const Region& region, const Visit& visit) {
        const Dims rows = counts_along(region, 0);
        const Dims columns = counts_along(region, 1);
        PoolCell* const corner = &cells_[region[0].start / steps_[0] * grid_[1] + region[1].start / steps_[1]];
        for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
            for (std::int64_t column = 0; column < std::ssize(columns); ++column) {
                const std::int64_t count = rows[row] * columns[column];
                if (count > 0) visit(corner[row * grid_[1] + column], row * std::ssize(columns) + column, count);
            }
        }
    }

    template <class Visit>
    void for_each_cell(const Layout& places, const Visit& visit) {
        for_each_piece(shape_, places, places, [&](const Region& region, const Layout& /*unused*/) {
            for_each_cell(region, visit);
            return true;
        });
    }

    Shape shape_;
    Dims steps_;
    Shape grid_;
    std::vector<PoolCell> cells_;
};

}  // namespace

Pooled pool(const Source& matrix, const Region& region, std::int64_t row_step, std::int64_t column_step,
            Progress& progress) {
    scan::require_numbers(matrix.dtype(), "a picture");
    region.check_inside(matrix.shape());
    if (matrix.ndim() != 2 || region[0].step != 1 || region[1].step != 1 || row_step < 1 || column_step < 1) {
        throw_invalid(fmt::format("the region {} of {} cannot be pooled in blocks of {} by {}", region.to_string(),
                                  matrix.to_string(), row_step, column_step));
    }
    const Shape shape = region.shape();
    progress.expect(shape.num_elements());
    if (auto small = try_pool_small(matrix, region, row_step, column_step, progress.stop())) {
        progress.advance(shape.num_elements());
        return *std::move(small);
    }
    PoolJob job(shape, row_step, column_step);
    const scan::Losses losses = scan::run(matrix, region, Layout::row_major(shape), job, progress);
    Pooled pooled = job.finish();
    pooled.error = losses.error;
    return pooled;
}

}  // namespace loupe
