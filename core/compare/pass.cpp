#include "core/compare/pass.h"

#include <algorithm>
#include <atomic>
#include <memory>

#include "core/analysis/scan_blocks.h"
#include "core/compare/block_reader.h"
#include "core/compare/elements.h"
#include "core/compare/reading_plan.h"
#include "core/compute/parallel.h"

namespace loupe::compare {
namespace {

/// The threads start once this many blocks are known.
constexpr std::size_t blocks_per_batch = 512;
/// Fewer elements than this are not worth another thread.
constexpr std::int64_t least_elements_per_thread = 1 << 16;

struct PlannedCell {
    Cell cell;
    ReadingPlan plan;
};

struct BlockTask {
    std::shared_ptr<const PlannedCell> planned;
    /// A region of A, with its places.
    scan::Part block;
};

/// One thread of a pass.
class BlockComparer {
public:
    BlockComparer(const Source& a, const Source& b, Tolerance tolerance, Progress& progress)
        : sources_{&a, &b},
          readers_{{{a, progress.stop()}, {b, progress.stop()}}},
          tolerance_(tolerance),
          progress_(progress) {}

    /// Takes all of a block that can be read.
    Findings take(const PlannedCell& planned, const scan::Part& block) {
        Findings findings;
        try {
            findings.discrepancy = compare(planned, block);
        } catch (const Error& error) {
            if (!is_about_elements(error)) throw;
            for (const Source* source : sources_) {
                const scan::PartBlocks chunks(block, source->chunk_shape());
                if (chunks.size() == 1) continue;
                for (std::int64_t number = 0; number < chunks.size(); ++number)
                    findings.merge(take(planned, chunks[number]));
                return findings;
            }
            findings.losses = {block.places.num_elements(), error.what()};
        }
        progress_.advance(block.places.num_elements());
        return findings;
    }

private:
    Discrepancy compare(const PlannedCell& planned, const scan::Part& block) {
        const auto& [cell, plan] = planned;
        const Region positions = positions_in_common(cell.region, block.region).value();
        const bool are_on_devices = cell.sides[0].device_block_bytes() > 0 && cell.sides[1].device_block_bytes() > 0;
        const auto with_values = [&, &sides = cell.sides, &order = plan.order](std::size_t side,
                                                                               const BlockReader::Use& use) {
            readers_[side].with_values(block.region, sides[side].slice(positions), order, are_on_devices, use);
        };
        Discrepancy found;
        with_values(0, [&](const ConstTensorView& a) {
            with_values(1, [&](const ConstTensorView& b) {
                found = discrepancy_of(a, b, block.places, tolerance_, progress_.stop());
            });
        });
        return found;
    }

    std::array<const Source*, 2> sources_;
    std::array<BlockReader, 2> readers_;
    Tolerance tolerance_;
    Progress& progress_;
};

/// Collects blocks, and has threads take them in order. Their findings are merged in that order too.
class Pass {
public:
    Pass(const Source& a, const Source& b, const Settings& settings, Progress& progress)
        : a_(a),
          b_(b),
          settings_(settings),
          progress_(progress),
          places_(Layout::row_major(a.shape())),
          grains_{{{a.chunk_shape(), a.dtype().item_bytes()}, {b.chunk_shape(), b.dtype().item_bytes()}}} {}

    void add(const Cell& cell) {
        const scan::Part whole = scan::Part::stored(a_, cell.region, places_.slice(cell.region));
        if (cell.is_constant()) {
            findings_.discrepancy.merge(discrepancy_of(cell.sides[0].constant.value(), cell.sides[1].constant.value(),
                                                       whole.places, settings_.tolerance));
            return progress_.advance(whole.places.num_elements());
        }
        const auto planned = std::make_shared<const PlannedCell>(
            PlannedCell{cell, plan_reading(a_.shape(), grains_, cell, settings_.cache_bytes)});
        const scan::PartBlocks tiles(whole, planned->plan.tile);
        for (std::int64_t tile = 0; tile < tiles.size(); ++tile) {
            const scan::PartBlocks blocks(tiles[tile], planned->plan.block);
            for (std::int64_t block = 0; block < blocks.size(); ++block) {
                tasks_.push_back({planned, blocks[block]});
                if (tasks_.size() == blocks_per_batch) run_batch();
            }
            // A thread that ran ahead would push out the chunks that another still needs.
            if (tiles.size() > 1 && blocks.size() > 1) run_batch();
        }
    }

    Findings finish() {
        run_batch();
        return findings_;
    }

private:
    std::int64_t threads_for_batch() const {
        std::int64_t threads = std::min<std::int64_t>(thread_count(), std::ssize(tasks_));
        std::int64_t elements = 0;
        for (const BlockTask& task : tasks_) {
            threads = std::min(threads, task.planned->plan.most_threads);
            elements += task.block.places.num_elements();
        }
        return std::min(threads, divide_up(elements, least_elements_per_thread));
    }

    void run_batch() {
        std::vector<Findings> results(tasks_.size());
        std::atomic<std::size_t> next = 0;
        parallel_for(threads_for_batch(), 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
            BlockComparer comparer(a_, b_, settings_.tolerance, progress_);
            try {
                for (std::size_t number = next++; number < tasks_.size(); number = next++)
                    results[number] = comparer.take(*tasks_[number].planned, tasks_[number].block);
            } catch (...) {
                next = tasks_.size();
                throw;
            }
        });
        for (const Findings& result : results) findings_.merge(result);
        tasks_.clear();
    }

    const Source& a_;
    const Source& b_;
    const Settings& settings_;
    Progress& progress_;
    Layout places_;
    std::array<Grain, 2> grains_;
    std::vector<BlockTask> tasks_;
    Findings findings_;
};

}  // namespace

void Findings::merge(const Findings& other) {
    discrepancy.merge(other.discrepancy);
    losses.count += other.losses.count;
    if (losses.error.empty()) losses.error = other.losses.error;
}

Findings run_pass(const Source& a, const Source& b, const Settings& settings, Progress& progress) {
    if (a.shape().num_elements() == 0) return {};
    Pass pass(a, b, settings, progress);
    const auto add = [&](const Cell& cell) {
        pass.add(cell);
        return true;
    };
    for_each_cell(a, b, Region::all(a.shape()), add, progress.stop());
    return pass.finish();
}

}  // namespace loupe::compare
