#include "tests/core/analysis/scenes.h"

#include "core/document/residency.h"
#include "core/source/file_source.h"
#include "core/source/memory_source.h"
#include "core/view/expression.h"
#include "core/view/view_source.h"
#include "tests/support/dense_view.h"
#include "tests/support/reference_scan.h"

namespace loupe::test {
namespace {

ViewMap map_of(const Source& storage, std::string_view expression) {
    return ViewExpression::parse(expression).apply(ViewMap(storage.shape(), storage.dtype()));
}

Scalar any_value(const Tensor& values, std::mt19937_64& random) {
    if (values.view().empty()) return Tensor::zeros({}, values.dtype()).view().at({});
    return values.view().at(values.shape().unravel(pick(random, 0, values.view().size() - 1)));
}

SourcePtr in_chunks(const Tensor& values, std::mt19937_64& random) {
    Dims chunk;
    for (const std::int64_t size : values.shape()) chunk.push_back(pick(random, size / 8 + 1, size + 1));
    const BlockGrid grid(values.shape(), chunk);
    const auto store = std::make_shared<TensorStore>(grid, values.view().make_contiguous());
    store->lists_its_chunks = pick(random, 0, 1) == 0;
    const std::int64_t written_in_four = pick(random, 0, 4);
    for (std::int64_t number = 0; number < grid.count(); ++number) {
        if (pick(random, 0, 3) < written_in_four) store->write(number);
    }
    return TensorStore::source_of(store, any_value(values, random), pick(random, 0, 1) << 28);
}

}  // namespace

std::vector<bool> TensorStore::are_written(std::span<const std::int64_t> chunks) const {
    lookups += std::ssize(chunks);
    std::vector<bool> written;
    for (const std::int64_t chunk : chunks) written.push_back(written_.contains(chunk));
    return written;
}

const std::vector<Region>* TensorStore::written_boxes(std::int64_t /*chunk_count*/,
                                                      const std::stop_token& /*stop*/) const {
    return lists_its_chunks ? &boxes_ : nullptr;
}

void TensorStore::decode(std::int64_t chunk, std::span<std::byte> values) const {
    ++decodes;
    if (on_decode) on_decode();
    if (damaged.contains(chunk)) throw Error(ErrorKind::BadFile, "chunk " + std::to_string(chunk) + " is damaged");
    Region box = grid_[chunk];
    for (int axis = 0; axis < box.ndim(); ++axis) box[axis].start %= values_.shape()[axis];
    const TensorView whole(values.data(), grid_.block_shape(), values_.dtype());
    values_.view().slice(box).copy_to(whole.slice(Region::all(box.shape())));
}

void TensorStore::write(std::int64_t chunk) {
    written_.insert(chunk);
    boxes_.push_back(grid_[chunk]);
}

SourcePtr TensorStore::source_of(const std::shared_ptr<TensorStore>& store, const Scalar& fill_value,
                                 std::int64_t budget_bytes) {
    return std::make_shared<ChunkedSource>(store->grid_, fill_value, store, std::make_shared<ChunkCache>(budget_bytes));
}

Scene::Scene(std::uint64_t seed) : random(seed) {
    const DType dtype = seed % 2 == 0 ? DType::numeric()[seed / 2 % DType::numeric().size()] : DType::Float32;
    Shape shape = random_shape(random);
    if (seed % 5 == 0) shape = {pick(random, 2, 6), pick(random, 20, 60), pick(random, 20, 60)};
    // Only these have several blocks.
    if (seed % 101 == 0) shape = {pick(random, 500, 600), 1100};
    Tensor stored = random_values(shape, dtype, random);

    SourcePtr storage;
    if (const std::int64_t kind = pick(random, 0, 3); kind == 0) {
        storage = std::make_shared<MemorySource>(stored.view().make_contiguous());
    } else if (kind == 1) {
        const auto file = File::open(folder.write("values", "?" + bytes_of(stored.view())));
        storage = std::make_shared<FileSource>(file, FilePlacement{1, std::endian::native}, shape, dtype);
    } else {
        storage = in_chunks(stored, random);
    }
    description = "seed " + std::to_string(seed) + ", " + storage->to_string();

    draft = std::make_unique<Draft>(storage);
    for (std::int64_t left = pick(random, -2, 5); left > 0; --left) {
        const std::string target = DenseView::random(shape, 3, random).expression;
        fill(*draft, target, any_value(stored, random));
        description += "; fill " + target;
    }
    std::string expression = DenseView::random(shape, 4, random).expression;
    if (const std::int64_t form = pick(random, 0, 9); form == 0) {
        expression = "abs(" + expression + ")";
    } else if (form == 1) {
        expression += ".astype('float16')";
    }
    description += "; view " + expression;
    view = map_of(*storage, expression);
    source = draft->snapshot()->view(view);
    values = source->read(Region::all(source->shape()));
}

SourcePtr view_of(const Draft& draft, std::string_view expression) {
    return draft.snapshot()->view(map_of(*draft.snapshot(), expression));
}

void fill(Draft& draft, std::string_view expression, const Scalar& value) {
    draft.fill(map_of(*draft.snapshot(), expression), value);
}

void put_on(const EmulatedGpu& gpu, const Draft& draft) {
    Draft::Saved saved = draft.saved();
    const Tensor values = saved.values->read(Region::all(saved.values->shape()));
    draft.residence()->settle(std::make_shared<DeviceCopy>(
                                  gpu.device(), std::make_shared<MemorySource>(values.to(gpu.device())), saved.edits),
                              Residence::OnFailure::UseCpu);
}

std::int64_t downloaded_bytes(const EmulatedGpu& gpu) {
    std::int64_t size_bytes = 0;
    for (const EmulatedGpu::Record& record : gpu.history()) {
        if (record.operation == EmulatedGpu::Operation::CopyToHost) size_bytes += record.size_bytes;
    }
    return size_bytes;
}

}  // namespace loupe::test
