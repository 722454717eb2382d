#include "core/compare/reading_plan.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/scan_blocks.h"
#include "core/source/extensions.h"

namespace loupe::compare {
namespace {

constexpr double page_size_bytes = 4096;
/// A chunk this large is a block of its own, which its source can lend.
constexpr double own_block_bytes = 128 << 10;
constexpr double largest_block_bytes = 32 << 20;
/// The blocks that are read at once may take this much even under a smaller budget.
constexpr double least_room_bytes = 64 << 20;
/// A plain side is slow to read in runs of fewer elements.
constexpr std::int64_t shortest_plain_run = 64;

double volume_of(const Dims& dims) {
    return std::accumulate(dims.begin(), dims.end(), 1.0,
                           [](double product, std::int64_t size) { return product * static_cast<double>(size); });
}

bool is_plain(const Keeping& keeping) {
    if (keeping.constant || keeping.device_block_bytes() > 0) return true;
    return keeping.source && keeping.source->extension<StridedAccess>() != nullptr &&
           scan::chunk_bytes_of(*keeping.source) <= page_size_bytes;
}

class Planner {
public:
    Planner(Dims extent, std::array<Grain, 2> grains, std::vector<int> order, double block_bytes, double cache_bytes)
        : extent_(std::move(extent)),
          grains_(std::move(grains)),
          order_(std::move(order)),
          item_bytes_(static_cast<double>(std::max(grains_[0].item_bytes, grains_[1].item_bytes))),
          block_bytes_(block_bytes),
          cache_bytes_(cache_bytes) {}

    Dims block() const {
        Dims block = covering(true);
        const double largest_chunk_bytes = std::max(chunk_bytes(0), chunk_bytes(1));
        if (chunk_bytes(0) + chunk_bytes(1) > cache_bytes_ / 2 && largest_chunk_bytes > block_bytes_) {
            // The cache cannot keep a chunk of each side from one block to the next.
            if (bytes_of(block) <= 4 * largest_chunk_bytes) return block;
            return grains_[chunk_bytes(0) > chunk_bytes(1) ? 0 : 1].chunk.dims();
        }
        if (bytes_of(block) > std::max(block_bytes_, std::min(cache_bytes_ / 8, largest_block_bytes))) shrink(block);
        widen(block);
        if (bytes_of(block) != largest_chunk_bytes || largest_chunk_bytes < own_block_bytes) lengthen(block);
        return block;
    }

    /// Cuts the whole wherever that adds the least decoding, until it fits.
    Dims tile(const Dims& block) const {
        Dims tile = extent_;
        if (!splits_chunks(block)) return tile;
        while (touched_bytes(tile) > cache_bytes_ / 2) {
            std::optional<Dims> best;
            for (const int axis : order_) {
                Dims cut = tile;
                cut[axis] = about_half(tile[axis], axis);
                if (touched_bytes(cut) >= touched_bytes(tile)) continue;
                if (!best || touched_bytes(cut) / volume_of(cut) < 0.999 * touched_bytes(*best) / volume_of(*best))
                    best = cut;
            }
            if (!best) break;
            tile = *best;
        }
        return tile;
    }

    std::int64_t most_threads(const Dims& block) const {
        const double each_bytes = 2 * bytes_of(block) + chunk_bytes(0) + chunk_bytes(1);
        return std::max<std::int64_t>(std::llround(std::max(cache_bytes_, least_room_bytes) / each_bytes), 1);
    }

private:
    double bytes_of(const Dims& dims) const { return volume_of(dims) * item_bytes_; }

    double chunk_bytes(std::size_t side) const {
        const Grain& grain = grains_[side];
        return grain.is_chunked ? volume_of(grain.chunk.dims()) * static_cast<double>(grain.item_bytes) : 0;
    }

    std::int64_t chunk_size(std::size_t side, int axis) const {
        return grains_[side].is_chunked ? grains_[side].chunk[axis] : 1;
    }

    /// The smallest block that holds a chunk of each chunked side, or of each other side.
    Dims covering(bool is_chunked) const {
        Dims block(extent_.size(), 1);
        for (const Grain& grain : grains_) {
            if (grain.is_chunked != is_chunked) continue;
            for (const int axis : order_)
                block[axis] = std::min(std::max(block[axis], grain.chunk[axis]), extent_[axis]);
        }
        return block;
    }

    void shrink(Dims& block) const {
        const bool are_crossed = grains_[0].is_chunked && grains_[1].is_chunked && grains_[0].chunk != grains_[1].chunk;
        while (bytes_of(block) > block_bytes_ && volume_of(block) > 1) {
            const int axis = *std::ranges::max_element(
                order_, {}, [&](int one) { return are_crossed ? block[one] : std::min<std::int64_t>(block[one], 2); });
            block[axis] = divide_up(block[axis], 2);
        }
    }

    /// Along the axes in which the plain sides lie, the shortest first.
    void widen(Dims& block) const {
        const Dims wanted = covering(false);
        const auto length = [&](int axis) { return block[axis] < wanted[axis] ? block[axis] : INT64_MAX; };
        while (!order_.empty()) {
            const int axis = *std::ranges::min_element(order_, {}, length);
            const double allowed_bytes = (block[axis] < shortest_plain_run ? 4 : 1) * block_bytes_;
            if (block[axis] >= wanted[axis] || 2 * bytes_of(block) > allowed_bytes) return;
            block[axis] = std::min(2 * block[axis], extent_[axis]);
        }
    }

    void lengthen(Dims& block) const {
        for (auto axis = order_.rbegin(); axis != order_.rend(); ++axis) {
            const auto times = std::max<std::int64_t>(static_cast<std::int64_t>(block_bytes_ / bytes_of(block)), 1);
            block[*axis] = std::min(block[*axis] * times, extent_[*axis]);
            if (block[*axis] < extent_[*axis]) return;
        }
    }

    bool splits_chunks(const Dims& block) const {
        return std::ranges::any_of(order_, [&](int axis) {
            return block[axis] < extent_[axis] &&
                   (block[axis] % chunk_size(0, axis) != 0 || block[axis] % chunk_size(1, axis) != 0);
        });
    }

    /// Of the chunks that a tile touches, on average.
    double touched_bytes(const Dims& tile) const {
        double total = 0;
        for (const Grain& grain : grains_) {
            if (!grain.is_chunked) continue;
            auto bytes = static_cast<double>(grain.item_bytes);
            for (const int axis : order_) {
                const std::int64_t size = tile[axis];
                const std::int64_t chunk = grain.chunk[axis];
                const std::int64_t over =
                    size == extent_[axis] ? (chunk - size % chunk) % chunk : chunk - std::gcd(size, chunk);
                bytes *= static_cast<double>(size) + static_cast<double>(over);
            }
            total += bytes;
        }
        return total;
    }

    /// Between the chunks of both sides if it can be, or else between those of one.
    std::int64_t about_half(std::int64_t size, int axis) const {
        const auto [small, large] = std::minmax({chunk_size(0, axis), chunk_size(1, axis)});
        const std::int64_t factor = small / std::gcd(small, large);
        for (const std::int64_t unit : {factor <= size / large ? factor * large : large, large, small}) {
            if (unit < size) return divide_up(size / 2, unit) * unit;
        }
        return size;
    }

    Dims extent_;
    std::array<Grain, 2> grains_;
    std::vector<int> order_;
    double item_bytes_;
    double block_bytes_;
    double cache_bytes_;
};

std::vector<int> storage_order(const Cell& cell) {
    std::vector<int> order(static_cast<std::size_t>(cell.region.ndim()));
    std::iota(order.begin(), order.end(), 0);
    if (const Keeping& leader = cell.sides[cell.sides[0].source ? 0 : 1]; leader.source)
        std::ranges::stable_sort(order, std::greater{},
                                 [&](int axis) { return std::abs(leader.positions.strides()[axis]); });
    return order;
}

}  // namespace

ReadingPlan plan_reading(const Shape& shape, std::array<Grain, 2> grains, const Cell& cell, std::int64_t cache_bytes) {
    for (std::size_t side = 0; side < 2; ++side) grains[side].is_chunked = !is_plain(cell.sides[side]);
    Dims extent;
    for (const Range& range : cell.region) extent.push_back(range.last() - range.start + 1);
    const std::int64_t on_device_bytes =
        std::min(cell.sides[0].device_block_bytes(), cell.sides[1].device_block_bytes());
    const std::vector<int> order = storage_order(cell);
    const Planner planner(extent, std::move(grains), order,
                          static_cast<double>(std::max(scan::block_bytes, on_device_bytes)),
                          static_cast<double>(cache_bytes));

    // What spans the cell must not be cut because the cell starts off the grid.
    const auto uncut = [&](Dims dims) {
        for (const int axis : order) dims[axis] = dims[axis] >= extent[axis] ? shape[axis] : dims[axis];
        return Shape(std::move(dims));
    };
    const Dims block = planner.block();
    return {uncut(planner.tile(block)), uncut(block), order, planner.most_threads(block)};
}

}  // namespace loupe::compare
