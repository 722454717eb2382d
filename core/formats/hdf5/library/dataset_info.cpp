#include "core/formats/hdf5/library/dataset_info.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/formats/hdf5/library/transfer.h"
#include "core/formats/hdf5/names.h"

namespace loupe::hdf5 {
namespace {

std::vector<Filter> filters_of(hid_t creation) {
    std::vector<Filter> filters;
    const int count = check(H5Pget_nfilters(creation));
    for (int index = 0; index < count; ++index) {
        std::array<unsigned, 32> parameters{};
        std::size_t parameter_count = parameters.size();
        std::array<char, 64> name{};
        unsigned flags = 0;
        Filter& filter = filters.emplace_back();
        filter.id = check(H5Pget_filter2(creation, static_cast<unsigned>(index), &flags, &parameter_count,
                                         parameters.data(), name.size() - 1, name.data(), nullptr));
        filter.name = escaped(name.data());
        filter.parameters.assign(parameters.begin(), parameters.begin() + std::min(parameter_count, parameters.size()));
        unsigned abilities = 0;
        if (H5Zget_filter_info(filter.id, &abilities) < 0) H5Eclear2(H5E_DEFAULT);
        filter.can_decode = (abilities & H5Z_FILTER_CONFIG_DECODE_ENABLED) != 0;
        filter.can_encode = (abilities & H5Z_FILTER_CONFIG_ENCODE_ENABLED) != 0;
    }
    return filters;
}

void describe_fill_value(hid_t creation, const TypeMap& map, References& references, DatasetInfo& info) {
    H5D_fill_value_t origin{};
    H5D_fill_time_t time{};
    check(H5Pfill_value_defined(creation, &origin));
    check(H5Pget_fill_time(creation, &time));
    // Where the library would leave a reader's buffer as it is, h5py shows zeros.
    if (origin != H5D_FILL_VALUE_USER_DEFINED || time == H5D_FILL_TIME_NEVER) return;
    Buffer& fill = info.fill_value;
    fill = read_packed(map, 1, references, [&](void* item) { return H5Pget_fill_value(creation, map.memory, item); });
    if (info.item_axes == 0) return;
    const auto count = static_cast<std::size_t>(map.dtype.subarray_shape().num_elements());
    const std::size_t size = fill.size() / count;
    info.has_mixed_fill =
        size * count != fill.size() || !std::equal(fill.data() + size, fill.data() + fill.size(), fill.data());
    fill.resize(info.has_mixed_fill ? 0 : size);
}

std::vector<Segment> segments_of(hid_t creation) {
    std::vector<Segment> segments;
    const int count = check(H5Pget_external_count(creation));
    for (int index = 0; index < count; ++index) {
        std::array<char, 4096> name{};
#if H5_VERSION_GE(2, 0, 0)
        HDoff_t offset = 0;
#else
        off_t offset = 0;
#endif
        hsize_t size = 0;
        check(H5Pget_external(creation, static_cast<unsigned>(index), name.size() - 1, name.data(), &offset, &size));
        segments.push_back({escaped(name.data()), {offset, static_cast<std::int64_t>(size)}});
    }
    return segments;
}

void describe_contiguous(hid_t dataset, hid_t creation, DatasetInfo& info) {
    info.segments = segments_of(creation);
    if (!info.segments.empty()) {
        info.storage = Storage::External;
    } else if (H5Dget_storage_size(dataset) == 0) {
        // Behind a user block, the offset of such a dataset looks valid.
        info.storage = Storage::NeverWritten;
    } else {
        info.offset_bytes = static_cast<std::int64_t>(check(H5Dget_offset(dataset)));
    }
}

void describe_chunks(hid_t creation, const TypeMap& map, DatasetInfo& info) {
    std::array<hsize_t, H5S_MAX_RANK + 1> dims{};
    const int ndim = check(H5Pget_chunk(creation, static_cast<int>(dims.size()), dims.data()));
    unsigned options = 0;
    check(H5Pget_chunk_opts(creation, &options));
    info.storage = Storage::Chunked;
    info.chunk_shape = Shape(std::span(dims).first(std::min(static_cast<std::size_t>(ndim), dims.size())));
    if (info.item_axes > 0) info.chunk_shape = with_item_axes(info.chunk_shape, map);
    info.filters = filters_of(creation);
    info.filters_edge_chunks = info.filters.empty() || (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
    if (info.shape &&
        (ndim == 0 || ndim + info.item_axes != info.shape->ndim() || info.chunk_shape.num_elements() == 0)) {
        throw Error(ErrorKind::BadFile, "its chunks do not fit its shape");
    }
}

/// The library reads as many bytes as the shape asks for, whatever the storage has.
void check_storage_size(hid_t dataset, const TypeMap& map, const Shape& shape) {
    // What has handles takes other room in the file: a length and an address at least.
    const std::size_t item_bytes = map.dtype.has_handles() ? 2 : map.file_bytes;
    if (std::cmp_less(H5Dget_storage_size(dataset) / item_bytes, shape.num_elements())) {
        throw Error(ErrorKind::BadFile, "its storage is too small for the shape " + shape.to_string());
    }
}

}  // namespace

DatasetInfo describe_dataset(hid_t dataset, References& references) {
    const std::optional<Shape> shape = shape_of(Id(H5Dget_space(dataset)));
    const Elements elements = elements_of(Id(H5Dget_type(dataset)), shape);
    DatasetInfo info{elements.type, elements.shape, elements.item_axes};
    if (!elements.map || !shape) return info;

    const Id creation(H5Dget_create_plist(dataset));
    switch (check(H5Pget_layout(creation))) {
        case H5D_CONTIGUOUS: describe_contiguous(dataset, creation, info); break;
        case H5D_CHUNKED: describe_chunks(creation, *elements.map, info); break;
        case H5D_COMPACT: info.storage = Storage::Compact; break;
        default: info.storage = Storage::Virtual;
    }
    if (info.storage == Storage::Contiguous || info.storage == Storage::Compact) {
        check_storage_size(dataset, *elements.map, *shape);
    }
    describe_fill_value(creation, *elements.map, references, info);
    return info;
}

}  // namespace loupe::hdf5
