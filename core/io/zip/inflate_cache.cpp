#include "core/io/zip/inflate_cache.h"

#include <algorithm>

#include "core/tensor/error.h"

namespace loupe::zip {
namespace {

constexpr std::int64_t usual_block_bytes = 128 << 10;
/// A member up to this size is one block, because inflating at once is faster.
constexpr std::int64_t largest_whole_bytes = 8 << 20;
constexpr std::int64_t fewest_blocks_per_checkpoint = 8;
/// About 40 MiB.
constexpr std::int64_t most_checkpoints = 1024;
constexpr std::size_t most_cursors = 64;
constexpr std::int64_t bookkeeping_bytes = 256;

}  // namespace

InflateCache::InflateCache(std::int64_t budget_bytes, std::int64_t deflated_bytes)
    : budget_bytes_(budget_bytes),
      blocks_per_checkpoint_(
          std::max(fewest_blocks_per_checkpoint, deflated_bytes / usual_block_bytes / most_checkpoints + 1)) {}

std::int64_t InflateCache::block_bytes_of(const ZipMember& member) const {
    const bool is_whole = member.size_bytes <= std::min(largest_whole_bytes, budget_bytes_ / 8);
    return is_whole ? member.size_bytes : usual_block_bytes;
}

void InflateCache::read(const DeflatedMember& from, std::int64_t offset_bytes, std::span<std::byte> bytes,
                        const std::stop_token& stop) {
    const std::int64_t block_bytes = block_bytes_of(from.member);
    // Whoever takes a member whole, as one does a chunk, keeps it too.
    if (std::ssize(bytes) == from.member.size_bytes && from.member.size_bytes <= largest_whole_bytes) {
        return inflate_whole(from, bytes, stop);
    }
    while (!bytes.empty()) {
        const Block holder = block(from, offset_bytes / block_bytes, stop);
        const auto rest = std::span(*holder).subspan(static_cast<std::size_t>(offset_bytes % block_bytes));
        const std::size_t count = std::min(rest.size(), bytes.size());
        std::ranges::copy(rest.first(count), bytes.begin());
        bytes = bytes.subspan(count);
        offset_bytes += static_cast<std::int64_t>(count);
    }
}

InflateCache::Block InflateCache::block(const DeflatedMember& from, std::int64_t number, const std::stop_token& stop) {
    const Key wanted{from.member.entry_offset_bytes, number};
    std::unique_lock lock(mutex_);
    while (true) {
        throw_if_stopped(stop);
        if (const auto place = places_.find(wanted); place != places_.end()) {
            Block found = place->second.item->second;
            if (place->second.queue != &used_ || place->second.item != used_.blocks.begin()) keep(wanted, found, used_);
            return found;
        }
        const auto cursor = nearest_cursor(wanted);
        const Key next = cursor->next;
        if (!cursor->inflater) {
            advanced_.wait(lock, stop, [&] {
                return std::ranges::none_of(cursors_,
                                            [&](const Cursor& at) { return at.next == next && !at.inflater; });
            });
            continue;
        }
        Block made = advance(from, cursor, lock, stop);
        if (!places_.contains(next)) keep(next, made, next == wanted ? used_ : passed_);
        if (next == wanted) return made;
    }
}

InflateCache::Cursors::iterator InflateCache::nearest_cursor(const Key& wanted) {
    const auto after = checkpoints_.upper_bound(wanted);
    const bool has_checkpoint = after != checkpoints_.begin() && std::prev(after)->first.first == wanted.first;
    const Key start = has_checkpoint ? std::prev(after)->first : Key{wanted.first, 0};
    auto nearest = cursors_.end();
    for (auto cursor = cursors_.begin(); cursor != cursors_.end(); ++cursor) {
        if (cursor->next < start || cursor->next > wanted) continue;
        if (nearest == cursors_.end() || cursor->next > nearest->next) nearest = cursor;
    }
    if (nearest != cursors_.end()) return nearest;

    if (cursors_.size() >= most_cursors && cursors_.back().inflater) cursors_.pop_back();
    cursors_.push_front(
        {start, has_checkpoint ? std::make_unique<Inflater>(std::prev(after)->second) : std::make_unique<Inflater>()});
    return cursors_.begin();
}

InflateCache::Block InflateCache::advance(const DeflatedMember& from, Cursors::iterator cursor,
                                          std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
    const std::int64_t block_bytes = block_bytes_of(from.member);
    const std::int64_t left_bytes = from.member.size_bytes - cursor->next.second * block_bytes;
    std::unique_ptr<Inflater> inflater = std::move(cursor->inflater);
    cursors_.splice(cursors_.begin(), cursors_, cursor);
    std::shared_ptr<std::vector<std::byte>> made;
    lock.unlock();
    try {
        made = std::make_shared<std::vector<std::byte>>(static_cast<std::size_t>(std::min(block_bytes, left_bytes)));
        block_bytes == from.member.size_bytes ? inflate_whole(from, *made, stop) : inflater->inflate(from, *made, stop);
    } catch (...) {
        lock.lock();
        cursors_.erase(cursor);
        advanced_.notify_all();
        throw;
    }
    lock.lock();
    advanced_.notify_all();
    if (left_bytes <= block_bytes) {
        cursors_.erase(cursor);
        return made;
    }
    cursor->inflater = std::move(inflater);
    if (++cursor->next.second % blocks_per_checkpoint_ == 0) checkpoints_.try_emplace(cursor->next, *cursor->inflater);
    return made;
}

void InflateCache::keep(const Key& key, const Block& kept, Queue& queue) {
    drop(key);
    queue.blocks.emplace_front(key, kept);
    queue.size_bytes += std::ssize(*kept) + bookkeeping_bytes;
    places_[key] = {&queue, queue.blocks.begin()};
    while (passed_.size_bytes > budget_bytes_ / 4 && passed_.blocks.size() > 1) drop(passed_.blocks.back().first);
    while (used_.size_bytes + passed_.size_bytes > budget_bytes_ && used_.blocks.size() > 1) {
        drop(used_.blocks.back().first);
    }
}

void InflateCache::drop(const Key& key) {
    const auto place = places_.find(key);
    if (place == places_.end()) return;
    const auto [queue, item] = place->second;
    places_.erase(place);
    queue->size_bytes -= std::ssize(*item->second) + bookkeeping_bytes;
    queue->blocks.erase(item);
}

}  // namespace loupe::zip
