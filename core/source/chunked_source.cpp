#include "core/source/chunked_source.h"

#include <algorithm>

#include "core/compute/parallel.h"
#include "core/jobs/current_stop.h"
#include "core/source/chunk_parts.h"
#include "core/source/chunk_pieces.h"
#include "core/source/piece_destination.h"

namespace loupe {
namespace {

/// How many chunks a read asks the store about at once.
constexpr std::int64_t batch_size = 1024;
/// The least decoding that is worth another thread.
constexpr std::int64_t decode_grain_bytes = 16 << 10;
/// The chunks that one read decodes at once may take this much even under a smaller budget.
constexpr std::int64_t least_decoding_bytes = 64 << 20;
/// The most that a scan borrows of several chunks at once.
constexpr std::int64_t most_lent_bytes = 16 << 20;

Shape chunk_inside_shape(const BlockGrid& grid) {
    Dims dims = grid.block_shape().dims();
    for (int axis = 0; axis < grid.shape().ndim(); ++axis) {
        dims[axis] = std::clamp<std::int64_t>(grid.shape()[axis], 1, dims[axis]);
    }
    return dims;
}

bool is_of_whole_chunks(const Region& region, const BlockGrid& grid) {
    for (int axis = 0; axis < grid.shape().ndim(); ++axis) {
        const auto [start, count, step] = region[axis];
        const std::int64_t length = grid.block_shape()[axis];
        const bool ends_whole = (start + count) % length == 0 || start + count == grid.shape()[axis];
        if ((step != 1 && count > 1) || start % length != 0 || !ends_whole) return false;
    }
    return true;
}

template <class Item, class Action>
void for_each_in_parallel(std::span<const Item> items, std::int64_t grain, const std::stop_token& stop, Action action) {
    if (items.empty()) return;
    parallel_for(std::ssize(items), grain, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) {
            throw_if_stopped(stop);
            action(items[i]);
        }
    });
}

class UnwrittenMask final : public Source {
public:
    UnwrittenMask(BlockGrid grid, std::shared_ptr<const ChunkStore> store)
        : grid_(std::move(grid)), store_(std::move(store)) {}

    const Shape& shape() const override { return grid_.shape(); }
    DType dtype() const override { return DType::Bool; }
    Shape chunk_shape() const override { return chunk_inside_shape(grid_); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const ChunkPieces pieces(grid_, region);
        const PieceDestination to(pieces, destination);
        std::vector<std::int64_t> chunks;
        for (std::int64_t begin = 0; begin < pieces.size(); begin += batch_size) {
            throw_if_stopped(stop);
            chunks.resize(static_cast<std::size_t>(std::min(batch_size, pieces.size() - begin)));
            for (std::int64_t i = 0; i < std::ssize(chunks); ++i) chunks[i] = pieces.chunk(begin + i);
            const std::vector<bool> written = store_->are_written(chunks);
            for (std::int64_t i = 0; i < std::ssize(chunks); ++i) {
                const auto value = static_cast<std::byte>(!written[i]);
                to.fill(begin + i, {&value, 1});
            }
        }
    }

    BlockGrid grid_;
    std::shared_ptr<const ChunkStore> store_;
};

}  // namespace

/// One call of `read`.
class ChunkedSource::Read {
public:
    Read(const ChunkedSource& source, const Region& region, const TensorView& destination, const std::stop_token& stop,
         bool keeps_chunks = true)
        : source_(source),
          pieces_(source.grid_, region),
          to_(pieces_, destination),
          stop_(stop),
          keeps_chunks_(keeps_chunks) {}

    void run() const {
        if (pieces_.size() == 1) return read_single();
        for (std::int64_t begin = 0; begin < pieces_.size(); begin += batch_size) {
            throw_if_stopped(stop_);
            // What is at hand goes first, so that decoding cannot push it out of the cache.
            decode(copy_those_at_hand(begin, std::min(begin + batch_size, pieces_.size())));
        }
    }

private:
    struct Ready {
        std::int64_t piece;
        Chunk chunk;
    };

    ChunkCache::Key key(std::int64_t chunk) const { return {source_.owner_, chunk}; }

    void deliver(std::int64_t piece, const Chunk& chunk) const {
        if (source_.dtype().has_handles()) {
            std::optional<ConstTensorView> values;
            if (chunk.data) values.emplace(chunk.data.get(), source_.grid_.block_shape(), source_.dtype());
            to_.copy_handles(piece, values, source_.fill_value_);
        } else if (chunk.data) {
            to_.copy(piece, chunk.data.get(), source_.chunk_strides_);
        } else {
            to_.fill(piece, source_.fill_value_.bytes());
        }
    }

    void read_single() const {
        const std::int64_t chunk = pieces_.chunk(0);
        const auto load = [this, chunk] { return source_.load(chunk); };
        deliver(0, source_.cache_->get(key(chunk), load, stop_));
    }

    /// Delivers the pieces whose chunks are cached or unwritten, and returns the others.
    std::vector<std::int64_t> copy_those_at_hand(std::int64_t begin, std::int64_t end) const {
        std::vector<Ready> ready;
        std::vector<std::int64_t> unknown_pieces;
        std::vector<std::int64_t> unknown_chunks;
        for (std::int64_t piece = begin; piece < end; ++piece) {
            const std::int64_t chunk = pieces_.chunk(piece);
            if (auto cached = source_.cache_->find(key(chunk))) {
                ready.push_back({piece, *std::move(cached)});
            } else {
                unknown_pieces.push_back(piece);
                unknown_chunks.push_back(chunk);
            }
        }

        std::vector<std::int64_t> missing;
        const auto written = unknown_chunks.empty() ? std::vector<bool>() : source_.store_->are_written(unknown_chunks);
        // The records of a wide sweep would only push each other out.
        const bool worth_recording = pieces_.size() <= batch_size;
        for (std::size_t i = 0; i < unknown_pieces.size(); ++i) {
            if (written[i]) {
                missing.push_back(unknown_pieces[i]);
                continue;
            }
            if (worth_recording)
                source_.cache_->get(
                    key(unknown_chunks[i]), [] { return Chunk{}; }, stop_);
            ready.push_back({unknown_pieces[i], {}});
        }
        for_each_in_parallel<Ready>(ready, to_.grain(), stop_,
                                    [&](const Ready& one) { deliver(one.piece, one.chunk); });
        return missing;
    }

    void decode(std::span<const std::int64_t> pieces) const {
        // Decoding a chunk takes about twice its size, which limits how many large ones go at once.
        const std::int64_t room_bytes = std::max(source_.cache_->budget_bytes(), least_decoding_bytes);
        const auto at_once = static_cast<std::size_t>(std::max<std::int64_t>(room_bytes / 2 / source_.chunk_bytes_, 1));
        const std::int64_t grain = divide_up(decode_grain_bytes, source_.chunk_bytes_);
        for (std::size_t begin = 0; begin < pieces.size(); begin += at_once) {
            const auto group = pieces.subspan(begin, std::min(at_once, pieces.size() - begin));
            std::vector<std::int64_t> chunks;
            for (const std::int64_t piece : group) chunks.push_back(pieces_.chunk(piece));
            source_.store_->prefetch(chunks);
            for_each_in_parallel(group, grain, stop_, [&](std::int64_t piece) {
                const std::int64_t chunk = pieces_.chunk(piece);
                const auto load = [this, chunk] { return source_.decode(chunk); };
                deliver(piece, keeps_chunks_ ? source_.cache_->get(key(chunk), load, stop_) : load());
            });
        }
    }

    const ChunkedSource& source_;
    ChunkPieces pieces_;
    PieceDestination to_;
    const std::stop_token& stop_;
    bool keeps_chunks_;
};

ChunkedSource::ChunkedSource(BlockGrid grid, const Scalar& fill_value, std::shared_ptr<const ChunkStore> store,
                             std::shared_ptr<ChunkCache> cache)
    : grid_(std::move(grid)),
      fill_value_(fill_value),
      chunk_strides_(Layout::row_major(grid_.block_shape()).strides()),
      chunk_bytes_(checked_multiply(grid_.block_shape().num_elements(), fill_value.dtype().item_bytes())),
      store_(std::move(store)),
      cache_(std::move(cache)),
      owner_(cache_->new_owner()) {}

ChunkedSource::~ChunkedSource() {
    cache_->forget(owner_);
}

Shape ChunkedSource::chunk_shape() const {
    return chunk_inside_shape(grid_);
}

SourcePtr ChunkedSource::unwritten_mask() const {
    return store_->may_be_sparse() ? std::make_shared<UnwrittenMask>(grid_, store_) : nullptr;
}

bool ChunkedSource::divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                           const std::stop_token& stop) const {
    return scan::ChunkDivider(*this, grid_, *store_, fill_value_, visit, stop).divide(region, places);
}

bool ChunkedSource::lend(const scan::Loan& loan) const {
    const Region& region = loan.region;
    const ChunkPieces pieces(grid_, region);
    // A pass over more than the cache holds would only push out what is on screen, and then its own chunks.
    const bool passes_by =
        loan.scanned_count > cache_->budget_bytes() / 2 / dtype().item_bytes() && is_of_whole_chunks(region, grid_);
    if (pieces.size() > 1) {
        if (!passes_by || region.num_elements() > most_lent_bytes / dtype().item_bytes()) return false;
        Tensor values = Tensor::uninitialized(region.shape(), dtype());
        {
            const StopScope scope(loan.stop);
            Read(*this, region, values.view(), loan.stop, false).run();
        }
        loan.use(values.view());
        return true;
    }
    const ChunkCache::Key key{owner_, pieces.chunk(0)};
    const auto load_chunk = [&] { return load(key.index); };
    const Chunk chunk = passes_by && !cache_->find(key) ? load_chunk() : cache_->get(key, load_chunk, loan.stop);
    if (!chunk.data) return false;
    Region inside = region;
    for (int axis = 0; axis < ndim(); ++axis) inside[axis].start %= grid_.block_shape()[axis];
    loan.use(ConstTensorView(chunk.data.get(), grid_.block_shape(), dtype()).slice(inside));
    return true;
}

void ChunkedSource::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    const StopScope scope(stop);
    Read(*this, region, destination, stop).run();
}

Chunk ChunkedSource::load(std::int64_t chunk) const {
    return store_->are_written({&chunk, 1}).front() ? decode(chunk) : Chunk{};
}

Chunk ChunkedSource::decode(std::int64_t chunk) const {
    if (dtype().has_handles()) {
        const auto owner = std::make_shared<Tensor>(Tensor::zeros(grid_.block_shape(), dtype()));
        const std::int64_t payload_bytes = store_->decode_handles(chunk, owner->view());
        return {{owner, owner->view().data()}, chunk_bytes_ + payload_bytes};
    }
    std::shared_ptr<std::byte> values = cpu_backend().allocate(chunk_bytes_);
    store_->decode(chunk, {values.get(), static_cast<std::size_t>(chunk_bytes_)});
    return {std::move(values), chunk_bytes_};
}

}  // namespace loupe
