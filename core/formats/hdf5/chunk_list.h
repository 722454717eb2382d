#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "core/formats/hdf5/session.h"
#include "core/source/blocks.h"

namespace loupe::hdf5 {

/// The written chunks of a sparse dataset, listed once that is quicker than asking about each chunk of its grid.
/// Safe from several threads. The session and the grid must outlive it.
class ChunkList {
public:
    /// The dataset has at most `most_chunks`, as far as the size of its file tells without compression.
    ChunkList(Session& session, std::string dataset, const BlockGrid& grid, std::int64_t most_chunks)
        : session_(session), dataset_(std::move(dataset)), grid_(grid), most_chunks_(most_chunks) {}

    /// Whether the list is there, or could be made in the time of so many lookups. It never waits for another thread.
    bool try_to_list(std::int64_t lookups, const std::stop_token& stop);

    // These need the list.
    bool contains(std::int64_t chunk) const;
    const std::vector<Region>& boxes() const { return boxes_; }

private:
    enum class State : std::uint8_t { Unlisted, Listed, Unlistable };

    State list(double lookups, const std::stop_token& stop);

    Session& session_;
    std::string dataset_;
    const BlockGrid& grid_;
    std::int64_t most_chunks_;
    std::atomic<State> state_ = State::Unlisted;
    std::mutex mutex_;
    std::optional<std::int64_t> count_;
    /// Sorted.
    std::vector<std::int64_t> chunks_;
    std::vector<Region> boxes_;
};

}  // namespace loupe::hdf5
