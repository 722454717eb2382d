#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/source/blocks.h"
#include "core/source/chunk_cache.h"
#include "core/source/extensions.h"
#include "core/source/parts.h"

namespace loupe {

/// Where a format keeps the chunks of one tensor, by their numbers in its grid. Safe from several threads.
class ChunkStore {
public:
    virtual ~ChunkStore() = default;

    /// False if every chunk is known to be written. Does no I/O.
    virtual bool may_be_sparse() const = 0;

    /// Whether each of these was ever written. Decodes nothing.
    virtual std::vector<bool> are_written(std::span<const std::int64_t> chunks) const = 0;

    /// Boxes that do not overlap and hold just the written chunks. They last as long as the store.
    /// Null unless getting them is quicker than asking about `chunk_count` chunks.
    virtual const std::vector<Region>* written_boxes(std::int64_t /*chunk_count*/,
                                                     const std::stop_token& /*stop*/) const {
        return nullptr;
    }

    /// Tells of written chunks that will be decoded, which a store on a server then fetches together.
    virtual void prefetch(std::span<const std::int64_t> /*chunks*/) const {}

    /// Gives a written chunk in its full shape, row-major and in the machine's byte order.
    /// What sticks out over the tensor's edge may be left as it is.
    virtual void decode(std::int64_t chunk, std::span<std::byte> values) const = 0;

    /// Takes the place of `decode` for a dtype with handles. `values` is a Tensor's, and starts as zeros: write it with
    /// `copy_to` or `fill`, which bring along what the handles point to. Returns about how many bytes that is.
    virtual std::int64_t decode_handles(std::int64_t /*chunk*/, const TensorView& /*values*/) const {
        throw Error(ErrorKind::Internal, "these chunks hold no values of variable length");
    }
};

/// A tensor in chunks. A read decodes, in parallel, only the chunks that hold one of its elements and are not cached.
/// The chunks leave the cache with the source.
class ChunkedSource final : public Source, public SparseStorage, public scan::Divisible, public scan::Lender {
public:
    /// Unwritten chunks read as `fill_value`, which also gives the dtype.
    ChunkedSource(BlockGrid grid, const Scalar& fill_value, std::shared_ptr<const ChunkStore> store,
                  std::shared_ptr<ChunkCache> cache);
    ~ChunkedSource() override;
    ChunkedSource(const ChunkedSource&) = delete;
    ChunkedSource& operator=(const ChunkedSource&) = delete;

    const Shape& shape() const override { return grid_.shape(); }
    DType dtype() const override { return fill_value_.dtype(); }
    Shape chunk_shape() const override;
    SourcePtr unwritten_mask() const override;
    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override;
    bool lend(const scan::Loan& loan) const override;

private:
    class Read;

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;
    /// It has no data if it was never written.
    Chunk load(std::int64_t chunk) const;
    Chunk decode(std::int64_t chunk) const;

    BlockGrid grid_;
    Scalar fill_value_;
    Dims chunk_strides_;
    std::int64_t chunk_bytes_;
    std::shared_ptr<const ChunkStore> store_;
    std::shared_ptr<ChunkCache> cache_;
    std::uint64_t owner_;
};

}  // namespace loupe
