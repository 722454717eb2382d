#include "core/analysis/pool_small.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "core/analysis/scan.h"
#include "core/compute/vector/scan_loops.h"

namespace loupe {
namespace {

using scan::PoolCell;

constexpr std::int64_t most_values = 1 << 18;
constexpr std::int64_t most_block_values = 64;

/// Brings the values into one matrix. Unlike a read, a scan borrows them where they lie, and tells of unwritten ones.
class Collector final : public scan::Job {
public:
    explicit Collector(TensorView matrix) : matrix_(std::move(matrix)) {}

    bool is_whole() const { return is_whole_; }

    bool wants(const Layout& /*places*/) const override { return is_whole_; }

    Commit take(const scan::Block& block) override {
        // A GPU pools faster than it sends.
        if (!block.values.device().is_cpu()) return [this] { is_whole_ = false; };
        block.values.copy_to(matrix_.with_layout(block.places));
        return [] {};
    }

    void take_constant(const scan::Part& part) override {
        is_whole_ = is_whole_ && !part.is_unwritten;
        if (is_whole_) matrix_.with_layout(part.places).fill(scan::real_of(part.constant.value()));
    }

    void take_unreadable(const Layout& /*places*/) override { is_whole_ = false; }

private:
    TensorView matrix_;
    std::atomic<bool> is_whole_ = true;
};

template <class Real>
class RowPooler {
public:
    RowPooler(std::int64_t width, std::int64_t column_step, Pooled& pooled)
        : width_(width), step_(column_step), padded_(pooled.columns * column_step), pooled_(pooled) {}

    /// Adds a row of blocks.
    void add(const Real* rows, std::int64_t row_count) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const scan::Loops& loops = scan::supported_loops().front();
        const scan::ColumnSums sums{minimum_.data(), maximum_.data(), sum_.data()};
        loops.of<Real>().sum_columns(rows, row_count, width_, sums);
        std::fill(sums.minimum + width_, sums.minimum + padded_, infinity);
        std::fill(sums.maximum + width_, sums.maximum + padded_, -infinity);
        std::fill(sums.sum + width_, sums.sum + padded_, 0);
        for (std::int64_t count = padded_ / 2; count >= pooled_.columns; count /= 2) loops.join_pairs(sums, count);

        const std::size_t first = pooled_.mean.size();
        pooled_.minimum.insert(pooled_.minimum.end(), sums.minimum, sums.minimum + pooled_.columns);
        pooled_.maximum.insert(pooled_.maximum.end(), sums.maximum, sums.maximum + pooled_.columns);
        pooled_.mean.resize(first + pooled_.columns);
        double* const means = &pooled_.mean[first];
        for (std::int64_t block = 0; block < pooled_.columns; ++block) {
            const std::int64_t block_width = std::min(step_, width_ - block * step_);
            const double mean = sums.sum[block] / static_cast<double>(row_count * block_width);
            means[block] = std::max(std::min(mean, sums.maximum[block]), sums.minimum[block]);
            if (!std::isfinite(mean)) redo(first + block, rows + block * step_, row_count, block_width);
        }
    }

private:
    /// For a block with NaN, an infinity, or a sum that overflows.
    void redo(std::size_t block, const Real* corner, std::int64_t row_count, std::int64_t block_width) {
        constexpr double none = std::numeric_limits<double>::quiet_NaN();
        PoolCell cell;
        for (std::int64_t row = 0; row < row_count; ++row) {
            for (const Real value : std::span(corner + row * width_, block_width)) cell.add(value);
        }
        pooled_.flags[block] = static_cast<std::uint8_t>(cell.flags);
        pooled_.minimum[block] = cell.count > 0 ? cell.minimum : none;
        pooled_.maximum[block] = cell.count > 0 ? cell.maximum : none;
        pooled_.mean[block] = cell.count > 0 ? cell.mean() : none;
    }

    std::vector<double> room() const { return std::vector<double>(static_cast<std::size_t>(padded_) + 16); }

    const std::int64_t width_;
    const std::int64_t step_;
    const std::int64_t padded_;
    Pooled& pooled_;
    std::vector<double> minimum_ = room();
    std::vector<double> maximum_ = room();
    std::vector<double> sum_ = room();
};

template <class Real>
Pooled pool_rows(const ConstTensorView& values, std::int64_t row_step, std::int64_t column_step) {
    const std::int64_t height = values.shape()[0];
    const std::int64_t width = values.shape()[1];
    Pooled pooled{divide_up(height, row_step), divide_up(width, column_step)};
    pooled.flags.resize(static_cast<std::size_t>(pooled.rows * pooled.columns));
    for (auto* figures : {&pooled.minimum, &pooled.maximum, &pooled.mean}) figures->reserve(pooled.flags.size());
    RowPooler<Real> pooler(width, column_step, pooled);
    for (std::int64_t row = 0; row < height; row += row_step)
        pooler.add(values.as<Real>() + row * width, std::min(row_step, height - row));
    return pooled;
}

}  // namespace

std::optional<Pooled> try_pool_small(const Source& matrix, const Region& region, std::int64_t row_step,
                                     std::int64_t column_step, const std::stop_token& stop) {
    const DType dtype = matrix.dtype();
    const std::int64_t count = region.num_elements();
    if (count == 0 || count > most_values || row_step > most_block_values / column_step ||
        !std::has_single_bit(static_cast<std::uint64_t>(column_step)) || dtype.kind() == DType::Kind::Complex ||
        dtype == DType::LongDouble)
        return std::nullopt;
    const bool is_single = scan::carrier_of(dtype) == scan::Carrier::Float;
    Tensor values = Tensor::uninitialized(region.shape(), is_single ? DType::Float32 : DType::Float64);
    Collector collector(values.view());
    Progress unwatched;
    const std::stop_callback pass_on(stop, [&unwatched] { unwatched.cancel(); });
    scan::run(matrix, region, Layout::row_major(region.shape()), collector, unwatched);
    if (!collector.is_whole()) return std::nullopt;
    return (is_single ? pool_rows<float> : pool_rows<double>)(values.view(), row_step, column_step);
}

}  // namespace loupe
