#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "core/io/zip/inflater.h"

namespace loupe::zip {

/// Random access to the deflated members of one archive, in bounded memory. Safe from several threads.
/// A block is inflated from the nearest place before it: where an earlier read stopped, or a checkpoint that the first
/// pass left. A thread that would repeat the work of another waits for that one instead.
class InflateCache {
public:
    /// `deflated_bytes` is the size of all deflated members, over which a fixed number of checkpoints is spread.
    InflateCache(std::int64_t budget_bytes, std::int64_t deflated_bytes);

    /// The extent lies within the member.
    void read(const DeflatedMember& from, std::int64_t offset_bytes, std::span<std::byte> bytes,
              const std::stop_token& stop);

private:
    /// The offset of the member's entry, and the number of a block.
    using Key = std::pair<std::int64_t, std::int64_t>;
    using Block = std::shared_ptr<const std::vector<std::byte>>;

    /// The most recently used block comes first.
    struct Queue {
        std::list<std::pair<Key, Block>> blocks;
        std::int64_t size_bytes = 0;
    };
    struct Place {
        Queue* queue = nullptr;
        decltype(Queue::blocks)::iterator item;
    };
    struct Cursor {
        Key next;
        /// Null while a thread works with it.
        std::unique_ptr<Inflater> inflater;
    };
    using Cursors = std::list<Cursor>;

    std::int64_t block_bytes_of(const ZipMember& member) const;
    Block block(const DeflatedMember& from, std::int64_t number, const std::stop_token& stop);

    // These need the mutex.
    /// Inflates the block at the cursor, without the lock meanwhile.
    Block advance(const DeflatedMember& from, Cursors::iterator cursor, std::unique_lock<std::mutex>& lock,
                  const std::stop_token& stop);
    Cursors::iterator nearest_cursor(const Key& wanted);
    void keep(const Key& key, const Block& kept, Queue& queue);
    void drop(const Key& key);

    std::int64_t budget_bytes_;
    std::int64_t blocks_per_checkpoint_;
    std::mutex mutex_;
    std::condition_variable_any advanced_;
    Queue used_;
    /// Blocks that were only on the way to another. Apart, so that a long jump does not push out what is in use.
    Queue passed_;
    std::map<Key, Place> places_;
    std::map<Key, Inflater> checkpoints_;
    /// The most recently used first.
    Cursors cursors_;
};

}  // namespace loupe::zip
