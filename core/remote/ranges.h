#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace loupe::remote {

/// The blocks from `begin` up to `end`, which is not one of them.
struct BlockRun {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    friend bool operator==(const BlockRun&, const BlockRun&) = default;
};

/// Covers ascending blocks with runs of at most `longest`. A request costs more than a few needless blocks, so it
/// bridges the narrowest gaps, as far as `spare` blocks allow.
inline std::vector<BlockRun> runs_over(const std::vector<std::int64_t>& blocks, std::int64_t spare,
                                       std::int64_t longest) {
    const auto gap_before = [&](std::size_t i) { return blocks[i] - blocks[i - 1] - 1; };
    std::vector<std::size_t> narrowest(blocks.empty() ? 0 : blocks.size() - 1);
    std::iota(narrowest.begin(), narrowest.end(), 1);
    std::ranges::stable_sort(narrowest, {}, gap_before);
    std::vector<bool> joins(blocks.size());
    for (const std::size_t i : narrowest) {
        spare -= gap_before(i);
        joins[i] = spare >= 0 && gap_before(i) < longest / 4;
        if (!joins[i]) break;
    }
    std::vector<BlockRun> runs;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        if (!joins[i] || blocks[i] - runs.back().begin >= longest) runs.push_back({blocks[i]});
        runs.back().end = blocks[i] + 1;
    }
    return runs;
}

}  // namespace loupe::remote
