#include "core/formats/hdf5/dataset.h"

#include <algorithm>

#include "core/formats/hdf5/filters.h"
#include "core/formats/hdf5/fixups.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hdf5/values.h"

namespace loupe::hdf5 {
namespace {

/// The library fills a dataset's whole storage in one call, which shows no progress and cannot be cancelled.
constexpr std::int64_t most_bytes_to_allocate = std::int64_t{1} << 30;

std::int64_t item_bytes(const DatasetInfo& info) {
    return info.type.dtype.value().item_bytes();
}

bool is_swap(const Fixup& fixup) {
    return fixup.kind == Fixup::Kind::Swap;
}

ByteSwap swap_of(const ElementType& type) {
    constexpr auto foreign = std::endian::native == std::endian::little ? std::endian::big : std::endian::little;
    ByteSwap swap;
    for (const Fixup& fixup : type.fixups) {
        for (const DType word : {DType::UInt16, DType::UInt32, DType::UInt64, DType::LongDouble}) {
            if (word.item_bytes() != fixup.size_bytes) continue;
            swap.add(fixup.offset_bytes, ByteSwap::of(word, foreign), fixup.size_bytes, fixup.count);
            break;
        }
    }
    return swap;
}

/// Whether that was all there is to do. Numbers are swapped by vector code.
bool try_swap(const ElementType& type, std::span<std::byte> values) {
    const DType dtype = type.dtype.value();
    if (!std::ranges::all_of(type.fixups, is_swap)) return false;
    if (!type.fixups.empty()) swap_of(type).apply({values.data(), {std::ssize(values) / dtype.item_bytes()}, dtype});
    return true;
}

}  // namespace

std::optional<Error> read_obstacle(const DatasetInfo& info) {
    const auto obstacle = [](const std::string& cause) { return Error(ErrorKind::NotImplemented, cause); };
    if (!info.type.dtype) return obstacle("values of the type " + info.type.name + " cannot be shown");
    if (!info.shape) return obstacle("it has a null dataspace, and so no shape and no values");
    if (info.storage == Storage::External && info.type.needs_library) {
        return obstacle("values of the type " + info.type.name + " cannot be read from external storage");
    }
    for (const Filter& filter : info.filters) {
        if (filter.can_decode || has_own_chunks(info)) continue;
        return obstacle("it is compressed with " + filter_name(filter) +
                        ", which cannot be decoded; store it with gzip instead");
    }
    return std::nullopt;
}

std::string write_obstacle(const DatasetInfo& info) {
    if (info.storage == Storage::Virtual) return "it is a virtual dataset; edit the datasets that it is made of";
    if (info.storage == Storage::External) return "its values are in another file, to which nothing is written";
    if (info.type.has_region_references) return "it holds references to regions, which cannot be edited";
    if (info.type.is_converted) {
        return "it is stored in a number format of its own, which cannot hold every " + info.type.name + " value";
    }
    for (const Filter& filter : info.filters) {
        if (may_be_lossy(filter)) return "its " + filter_name(filter) + " compression would change the values saved";
        if (!filter.can_encode && !has_own_chunks(info))
            return "this build cannot compress with " + filter_name(filter);
    }
    if (info.storage == Storage::NeverWritten &&
        info.shape.value().num_elements() > most_bytes_to_allocate / item_bytes(info)) {
        return "it was never written and has no chunks, so one edit would store all of it, which is over 1 GiB";
    }
    return "";
}

std::string storage_text(const DatasetInfo& info) {
    std::string text;
    switch (info.storage) {
        case Storage::Contiguous: text = "contiguous"; break;
        case Storage::NeverWritten: text = "contiguous, never written"; break;
        case Storage::Compact: text = "compact"; break;
        case Storage::Chunked: text = join(info.chunk_shape.dims(), "×") + " chunks"; break;
        case Storage::Virtual: text = "virtual"; break;
        case Storage::External: text = "external"; break;
    }
    for (const Filter& filter : info.filters) text += ", " + filter_name(filter);
    if (std::ranges::any_of(info.type.fixups, is_swap)) {
        text += std::endian::native == std::endian::little ? ", big-endian" : ", little-endian";
    }
    if (info.type.is_converted) text += ", converted to " + info.type.dtype.value().short_name();
    if (info.type.has_references || info.type.has_region_references) text += references_as_paths;
    return text;
}

Scalar fill_value_of(const DatasetInfo& info) {
    const DType dtype = info.type.dtype.value();
    const Tensor value = info.fill_value.empty() ? Tensor::zeros({}, dtype) : unpacked(info.fill_value, {}, dtype);
    return Scalar::from_bytes(dtype, value.view().data());
}

bool has_own_chunks(const DatasetInfo& info) {
    return info.storage == Storage::Chunked && !info.type.needs_library && !info.has_mixed_fill &&
           info.filters_edge_chunks && are_own_filters(info.filters);
}

BlockGrid grid_of(const DatasetInfo& info) {
    if (info.storage == Storage::Chunked) return {info.shape.value(), info.chunk_shape};
    const Dims& dims = info.shape.value().dims();
    const Shape item = Dims(dims.end() - info.item_axes, dims.end());
    const std::int64_t count = std::max<std::int64_t>(handy_count(info.type.dtype.value()) / item.num_elements(), 1);
    Dims block = BlockGrid::contiguous(Dims(dims.begin(), dims.end() - info.item_axes), count).block_shape().dims();
    for (const std::int64_t size : item) block.push_back(size);
    return {dims, block};
}

std::int64_t handy_count(DType dtype) {
    constexpr std::int64_t block_bytes = 256 << 10;
    // A ragged list is often a whole picture or sound.
    constexpr std::int64_t most_handles = 256;
    return std::clamp<std::int64_t>(block_bytes / dtype.item_bytes(), 1,
                                    dtype.has_handles() ? most_handles : block_bytes);
}

std::int64_t work_bytes_of(const DatasetInfo& info) {
    constexpr std::int64_t largest_chunk_bytes = std::int64_t{1} << 32;
    const std::int64_t count = grid_of(info).block_shape().num_elements();
    return std::min(count, largest_chunk_bytes / item_bytes(info)) * item_bytes(info);
}

Dims origin_of(const Region& box) {
    Dims origin;
    for (const Range& range : box) origin.push_back(range.start);
    return origin;
}

std::optional<FilePlacement> placement_of(const DatasetInfo& info) {
    if (!std::ranges::all_of(info.type.fixups, is_swap)) return std::nullopt;
    return FilePlacement{.offset_bytes = info.offset_bytes, .swap = swap_of(info.type)};
}

void to_memory_form(const ElementType& type, std::span<std::byte> values) {
    if (!try_swap(type, values)) fix_for_memory(type.fixups, type.dtype.value().item_bytes(), values);
}

void to_file_form(const ElementType& type, std::span<std::byte> values) {
    if (!try_swap(type, values)) fix_for_file(type.fixups, type.dtype.value().item_bytes(), values);
}

}  // namespace loupe::hdf5
