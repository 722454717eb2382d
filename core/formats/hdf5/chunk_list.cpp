#include "core/formats/hdf5/chunk_list.h"

#include <algorithm>

namespace loupe::hdf5 {
namespace {

/// The library passes about this many entries of an index in the time of one lookup.
constexpr double entries_per_lookup = 100;
/// So many take a few milliseconds, for which other calls wait.
constexpr std::int64_t entries_per_call = 1 << 18;

}  // namespace

bool ChunkList::try_to_list(std::int64_t lookups, const std::stop_token& stop) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && state_ == State::Unlisted) {
        try {
            state_ = list(static_cast<double>(lookups), stop);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled) throw;
            state_ = State::Unlistable;  // Single lookups still serve the sound parts of a damaged index.
        }
    }
    return state_ == State::Listed;
}

ChunkList::State ChunkList::list(double lookups, const std::stop_token& stop) {
    const double affordable_entries = lookups * entries_per_lookup;
    if (!count_) {
        if (static_cast<double>(most_chunks_) > affordable_entries) return State::Unlisted;
        count_ = session_.count_written_chunks(dataset_, stop);
        if (!count_) return State::Unlistable;
    }
    // Each chunk is found by passing all before it.
    const std::int64_t count = *count_;
    if (static_cast<double>(count) * static_cast<double>(count) / 2 > affordable_entries) return State::Unlisted;

    std::vector<std::int64_t> chunks;
    const std::int64_t per_call = divide_up(entries_per_call, std::max<std::int64_t>(count, 1));
    const auto is_inside = [](std::int64_t index, std::int64_t size) { return index >= 0 && index < size; };
    for (std::int64_t first = 0; first < count; first += per_call) {
        throw_if_stopped(stop);
        for (Dims at : session_.written_chunks(dataset_, first, std::min(per_call, count - first), stop)) {
            // The library leaves out the axes of an array type.
            at.resize(grid_.shape().dims().size());
            if (!std::ranges::equal(at, grid_.shape(), is_inside)) continue;
            std::ranges::transform(at, grid_.block_shape(), at.begin(), std::divides{});
            chunks.push_back(grid_.blocks().ravel(at));
        }
    }
    std::ranges::sort(chunks);
    chunks_.assign(chunks.begin(), std::unique(chunks.begin(), chunks.end()));
    for (const std::int64_t chunk : chunks_) boxes_.push_back(grid_[chunk]);
    return State::Listed;
}

bool ChunkList::contains(std::int64_t chunk) const {
    return std::ranges::binary_search(chunks_, chunk);
}

}  // namespace loupe::hdf5
