#pragma once

#include <atomic>
#include <functional>
#include <random>
#include <set>

#include "core/edit/draft.h"
#include "core/io/file.h"
#include "core/source/chunked_source.h"
#include "tests/support/gpu/emulated_gpu.h"
#include "tests/support/test_files.h"

namespace loupe::test {

/// The chunks of a tensor in memory, of which some were never written and some are damaged.
class TensorStore final : public ChunkStore {
public:
    /// A written chunk shows the tensor that starts at its origin, modulo the tensor's shape.
    TensorStore(BlockGrid grid, Tensor values) : grid_(std::move(grid)), values_(std::move(values)) {}

    bool may_be_sparse() const override { return true; }
    std::vector<bool> are_written(std::span<const std::int64_t> chunks) const override;
    const std::vector<Region>* written_boxes(std::int64_t chunk_count, const std::stop_token& stop) const override;
    void decode(std::int64_t chunk, std::span<std::byte> values) const override;

    void write(std::int64_t chunk);
    static SourcePtr source_of(const std::shared_ptr<TensorStore>& store, const Scalar& fill_value,
                               std::int64_t budget_bytes = ChunkCache::default_budget_bytes);

    bool lists_its_chunks = true;
    std::set<std::int64_t> damaged;
    std::function<void()> on_decode;
    mutable std::atomic<std::int64_t> decodes = 0;
    mutable std::atomic<std::int64_t> lookups = 0;

private:
    BlockGrid grid_;
    Tensor values_;
    std::set<std::int64_t> written_;
    std::vector<Region> boxes_;
};

/// A random view of a random tensor with random edits, in memory, in a file or in chunks.
struct Scene {
    explicit Scene(std::uint64_t seed);

    std::mt19937_64 random;
    ScratchFolder folder;
    std::unique_ptr<Draft> draft;
    ViewMap view;
    SourcePtr source;
    /// All of `source`.
    Tensor values;
    std::string description;
};

/// The view that an expression makes of a draft as it is now.
SourcePtr view_of(const Draft& draft, std::string_view expression);
void fill(Draft& draft, std::string_view expression, const Scalar& value);

/// Makes the GPU hold the draft's saved values.
void put_on(const EmulatedGpu& gpu, const Draft& draft);
std::int64_t downloaded_bytes(const EmulatedGpu& gpu);

}  // namespace loupe::test
