#include "core/formats/hdf5/library/chunk_index.h"

#include <algorithm>
#include <array>
#include <limits>

namespace loupe::hdf5 {

std::optional<ChunkPlace> locate_chunk(Driver& driver, hid_t dataset, const Dims& origin) {
    // The calls that give a chunk's address scan the whole index in HDF5 1.10. Reading the chunk searches it, so the
    // driver notes where that read would go. The bytes are then fetched without the library and its lock.
    std::array<hsize_t, H5S_MAX_RANK + 1> offset{};
    std::copy_n(origin.begin(), std::min(origin.size(), offset.size()), offset.begin());
    std::uint32_t skipped_filters = 0;
    herr_t status = 0;
    const auto extent = driver.trace_raw_read([&] {
        std::byte unused{};
#if H5_VERSION_GE(2, 0, 0)
        std::size_t size = std::numeric_limits<std::size_t>::max();
        status = H5Dread_chunk2(dataset, H5P_DEFAULT, offset.data(), &skipped_filters, &unused, &size);
#else
        status = H5Dread_chunk(dataset, H5P_DEFAULT, offset.data(), &skipped_filters, &unused);
#endif
    });
    if (status >= 0) {
        if (!extent) throw Error(ErrorKind::BadFile, "the chunk index gives it no bytes");
        return ChunkPlace{*extent, skipped_filters};
    }

    // Only the words tell an unwritten chunk from a damaged index.
    const Error failure = take_failure();
    const std::string_view cause = failure.what();
    if (cause == "chunk address isn't defined" || cause == "storage is not initialized") return std::nullopt;
    throw Error(failure);
}

std::optional<std::int64_t> count_chunks(hid_t dataset) {
    // The array indexes visit every chunk of the grid, written or not.
    H5D_chunk_index_t kind{};
    check(H5Dget_chunk_index_type(dataset, &kind));
    if (kind != H5D_CHUNK_IDX_BTREE && kind != H5D_CHUNK_IDX_BT2) return std::nullopt;

    const Id space(H5Dget_space(dataset));
    hsize_t count = 0;
    check(H5Dget_num_chunks(dataset, space, &count));
    return static_cast<std::int64_t>(count);
}

std::vector<Dims> list_chunks(hid_t dataset, std::int64_t first, std::int64_t count) {
    const Id space(H5Dget_space(dataset));
    const int ndim = check(H5Sget_simple_extent_ndims(space));
    std::vector<Dims> origins;
    for (std::int64_t index = first; index < first + count; ++index) {
        std::array<hsize_t, H5S_MAX_RANK + 1> offset{};
        check(H5Dget_chunk_info(dataset, space, static_cast<hsize_t>(index), offset.data(), nullptr, nullptr, nullptr));
        origins.emplace_back(offset.begin(), offset.begin() + ndim);
    }
    return origins;
}

}  // namespace loupe::hdf5
