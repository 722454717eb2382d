#include "core/remote/object.h"

#include <fmt/core.h>

#include <cinttypes>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>

#include "core/jobs/current_stop.h"
#include "core/remote/concurrently.h"
#include "core/remote/ranges.h"
#include "core/remote/site.h"
#include "core/source/chunk_cache.h"
#include "core/tensor/shape.h"

namespace loupe::remote {
namespace {

constexpr std::int64_t block_bytes = 16 << 10;
/// What is fetched without being asked for goes in requests of this size, several at once.
constexpr std::int64_t request_blocks = (1 << 20) / block_bytes;
constexpr std::int64_t most_spare_blocks = (2 << 20) / block_bytes;
constexpr std::int64_t most_ahead_blocks = 12 * request_blocks;
/// A server without ranges is good enough for a file up to this size.
constexpr std::int64_t most_whole_bytes = 16 << 20;

/// What a reply holds of its file.
struct Piece {
    std::int64_t offset_bytes = 0;
    std::int64_t file_bytes = 0;
    /// The ETag, or else the date.
    std::string version;
};

Piece piece_in(const Reply& reply, const Location& location) {
    Piece piece{0, std::ssize(reply.body), reply.header("etag")};
    if (piece.version.empty()) piece.version = reply.header("last-modified");
    // A server may mark the same tag as weak in one reply and not in the next.
    if (piece.version.starts_with("W/")) piece.version.erase(0, 2);
    if (reply.status == 416) return {0, 0, piece.version};
    if (reply.status != 200 && reply.status != 206) throw location.site().refusal(reply);
    if (const std::string packing = reply.header("content-encoding"); !packing.empty() && packing != "identity")
        throw Error(ErrorKind::NotImplemented, "the server sends it packed, although it was asked not to");
    std::int64_t last = 0;
    const bool has_range =
        std::sscanf(reply.header("content-range").c_str(), "bytes %18" SCNd64 "-%18" SCNd64 "/%18" SCNd64,
                    &piece.offset_bytes, &last, &piece.file_bytes) == 3;
    if (reply.is_cut || (reply.status == 206 && !has_range)) {
        throw NoRanges(location.shown() + ": the server cannot send a part of a file, so it must be downloaded first");
    }
    if (has_range && (piece.offset_bytes < 0 || last >= piece.file_bytes || reply.body.empty() ||
                      last - piece.offset_bytes + 1 != std::ssize(reply.body)))
        throw Error(ErrorKind::Io, "the server sends other bytes than it announces");
    return piece;
}

Request request_for(platform::Extent extent) {
    return {.range = extent, .most_body_bytes = std::max(extent.size_bytes, most_whole_bytes)};
}

class Object final : public Bytes {
public:
    Object(const Location& location, const Reply& first, std::shared_ptr<ChunkCache> cache)
        : location_(location),
          name_(location.shown()),
          whole_(piece_in(first, location)),
          cache_(std::move(cache)),
          owner_(cache_->new_owner()) {
        if (whole_.offset_bytes != 0) throw Error(ErrorKind::Io, "the server sends other bytes than were asked for");
        remember_detour(first);
        if (first.status != 416) keep(0, first.body, {});
    }
    ~Object() override { cache_->forget(owner_); }
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    const std::string& name() const override { return name_; }
    std::int64_t size_bytes() const override { return whole_.file_bytes; }
    bool is_remote() const override { return true; }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        if (bytes.empty()) return;
        const std::int64_t end_bytes = offset_bytes + std::ssize(bytes);
        const BlockRun wanted{offset_bytes / block_bytes, divide_up(end_bytes, block_bytes)};
        const Receiver copy = [&](std::int64_t block, const Chunk& chunk) {
            const std::int64_t from = std::max(block * block_bytes, offset_bytes);
            const std::int64_t to = std::min(block * block_bytes + chunk.size_bytes, end_bytes);
            if (from >= to) return;
            std::memcpy(&bytes[from - offset_bytes], chunk.data.get() + (from - block * block_bytes), to - from);
        };
        for (std::int64_t block = wanted.begin; block < wanted.end;) {
            if (const auto chunk = cached(block)) {
                copy(block++, *chunk);
            } else if (const std::vector<BlockRun> runs = claim_onward({block, wanted.end}); !runs.empty()) {
                load(runs, copy);
                block = runs.front().end;
            }
        }
    }

    void prefetch(std::span<const platform::Extent> extents) const override {
        std::unique_lock lock(mutex_);
        std::vector<std::int64_t> blocks;
        for (const auto& [offset_bytes, extent_bytes] : extents) {
            if (offset_bytes < 0 || extent_bytes <= 0 || extent_bytes > size_bytes() - offset_bytes) continue;
            const std::int64_t end = divide_up(offset_bytes + extent_bytes, block_bytes);
            for (std::int64_t block = offset_bytes / block_bytes; block < end && std::ssize(blocks) < room(); ++block) {
                if (is_unclaimed(block)) blocks.push_back(block);
            }
        }
        std::ranges::sort(blocks);
        blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
        const std::vector<BlockRun> runs = runs_over(blocks, std::min(most_spare_blocks, room()), request_blocks);
        claim(runs);
        lock.unlock();
        load(runs, {});
    }

private:
    using Receiver = std::function<void(std::int64_t block, const Chunk& chunk)>;

    /// More than this at once could push itself out of the cache.
    std::int64_t room() const { return cache_->budget_bytes() / 4 / block_bytes; }
    std::optional<Chunk> cached(std::int64_t block) const { return cache_->find({owner_, block}); }

    // These two need the mutex.
    bool is_unclaimed(std::int64_t block) const { return !claimed_.contains(block) && !cached(block); }
    void claim(const std::vector<BlockRun>& runs) const {
        for (const BlockRun& run : runs) {
            for (std::int64_t block = run.begin; block < run.end; ++block) claimed_.insert(block);
        }
    }

    /// The missing blocks at the start of `wanted`, in one run, and more of them the longer a reader walks on.
    /// Nothing if another thread has brought the first meanwhile.
    std::vector<BlockRun> claim_onward(BlockRun wanted) const {
        std::unique_lock lock(mutex_);
        const std::stop_token stop = current_stop();
        released_.wait(lock, stop, [&] { return !claimed_.contains(wanted.begin); });
        throw_if_stopped(stop);
        // The threads of a scan take turns, so their long reads only lie near each other.
        const bool is_long = wanted.end - wanted.begin >= request_blocks / 2;
        const bool walks_on = last_end_ >= 0 && std::abs(wanted.begin - last_end_) <= (is_long ? most_ahead_blocks : 0);
        ahead_ = walks_on ? std::min({2 * ahead_ + (is_long ? request_blocks : 1), most_ahead_blocks, room()}) : 0;
        const std::int64_t limit = std::min(wanted.end + ahead_, divide_up(size_bytes(), block_bytes));
        std::vector<BlockRun> runs;
        for (std::int64_t block = wanted.begin; block < limit && is_unclaimed(block); last_end_ = ++block) {
            if (runs.empty() || (block >= wanted.end && block - runs.back().begin >= request_blocks))
                runs.push_back({block});
            runs.back().end = block + 1;
        }
        claim(runs);
        return runs;
    }

    void load(const std::vector<BlockRun>& runs, const Receiver& receive) const {
        const auto release = [&](const BlockRun& run) {
            const std::lock_guard lock(mutex_);
            claimed_.erase(claimed_.lower_bound(run.begin), claimed_.lower_bound(run.end));
            released_.notify_all();
        };
        try {
            concurrently(runs.size(), [&](std::size_t i) {
                keep(runs[i].begin, bytes_of_run(runs[i]), i == 0 ? receive : Receiver());
                release(runs[i]);
            });
        } catch (...) {
            for (const BlockRun& run : runs) release(run);
            throw Error::from(std::current_exception()).about(name_);
        }
    }

    /// A block that is not whole is left out.
    void keep(std::int64_t block, std::string_view bytes, const Receiver& receive) const {
        for (; !bytes.empty(); ++block) {
            const std::int64_t count = std::min(block_bytes, size_bytes() - block * block_bytes);
            if (std::ssize(bytes) < count) return;
            const auto copy = std::make_shared<const std::string>(bytes.substr(0, count));
            Chunk chunk{{copy, reinterpret_cast<const std::byte*>(copy->data())}, count};
            cache_->get({owner_, block}, [&] { return chunk; });
            if (receive) receive(block, chunk);
            bytes.remove_prefix(count);
        }
    }

    std::string bytes_of_run(BlockRun run) const {
        const std::int64_t start = run.begin * block_bytes;
        const std::int64_t count = std::min(run.end * block_bytes, size_bytes()) - start;
        std::string bytes;
        // A server may send less than it was asked for.
        while (std::ssize(bytes) < count) {
            const std::int64_t next = start + std::ssize(bytes);
            Reply reply = get(request_for({next, start + count - next}));
            const Piece piece = piece_in(reply, location_);
            if (piece.version != whole_.version || piece.file_bytes != whole_.file_bytes)
                throw Error(ErrorKind::Conflict, "it has changed on the server since it was opened; open it again");
            if (piece.offset_bytes > next || piece.offset_bytes + std::ssize(reply.body) <= next)
                throw Error(ErrorKind::Io, "the server sends other bytes than were asked for");
            reply.body.erase(0, next - piece.offset_bytes);
            bytes = bytes.empty() ? std::move(reply.body) : bytes + reply.body;
        }
        bytes.resize(count);
        return bytes;
    }

    /// Straight from where the site last sent it, until that link has run out.
    Reply get(const Request& request) const {
        std::unique_lock lock(mutex_);
        Request direct = request;
        direct.url = detour_;
        lock.unlock();
        if (!direct.url.empty()) {
            Reply reply = location_.site().fetch(std::move(direct));
            if (reply.status < 400) return reply;
        }
        Reply reply = location_.site().get(location_.key(), request);
        if (reply.status == 404) throw Error(ErrorKind::Conflict, "it was removed from the server since it was opened");
        remember_detour(reply);
        return reply;
    }

    void remember_detour(const Reply& reply) const {
        const std::lock_guard lock(mutex_);
        detour_ = reply.is_from_elsewhere ? reply.url : "";
    }

    const Location location_;
    const std::string name_;
    const Piece whole_;
    const std::shared_ptr<ChunkCache> cache_;
    const std::uint64_t owner_;

    mutable std::mutex mutex_;
    mutable std::string detour_;
    /// The blocks that some thread is fetching.
    mutable std::set<std::int64_t> claimed_;
    mutable std::condition_variable_any released_;
    mutable std::int64_t last_end_ = -1;
    mutable std::int64_t ahead_ = 0;
};

}  // namespace

Reply first_reply(const Location& location, std::int64_t first_bytes) {
    const std::int64_t blocks = std::max<std::int64_t>(divide_up(first_bytes, block_bytes), 1);
    return location.site().get(location.key(), request_for({0, blocks * block_bytes}));
}

BytesPtr object_from(const Location& location, const Reply& first, const std::shared_ptr<ChunkCache>& cache) {
    // Without room for a few blocks, a header would be fetched again for each of its fields.
    const bool has_room = cache && cache->budget_bytes() >= most_whole_bytes;
    static const auto small_cache = std::make_shared<ChunkCache>(most_whole_bytes);
    return std::make_shared<Object>(location, first, has_room ? cache : small_cache);
}

}  // namespace loupe::remote
