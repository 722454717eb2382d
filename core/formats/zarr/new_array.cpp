#include <algorithm>

#include "core/formats/zarr/array_writer.h"
#include "core/source/parts.h"

namespace loupe::zarr {
namespace {

/// Halves the longest axis, the first of equals, so that a slice along any axis reads little.
Dims new_chunk_shape(const Shape& shape, DType dtype) {
    constexpr std::int64_t target_bytes = 1 << 20;
    constexpr std::int64_t most_strings = 1 << 14;
    const std::int64_t most_items =
        dtype.has_handles() ? most_strings : std::max<std::int64_t>(target_bytes / dtype.item_bytes(), 1);
    Dims chunk;
    for (const std::int64_t size : shape) chunk.push_back(std::max<std::int64_t>(size, 1));
    while (Shape(chunk).num_elements() > most_items) {
        std::int64_t& longest = *std::ranges::max_element(chunk);
        longest = divide_up(longest, 2);
    }
    return chunk;
}

/// That of the source's own unwritten parts, so that a sparse array stays sparse.
Scalar new_fill_value(const Source& values, DType stored, const std::stop_token& stop) {
    Scalar fill = fill_value_of({}, {stored});
    const auto look = [&](const scan::Part& part) {
        if (part.is_unwritten && part.constant) fill = part.constant->cast(stored);
        return !part.is_unwritten;
    };
    const Shape& shape = values.shape();
    if (shape.num_elements() > 0) scan::for_each_part(values, Region::all(shape), Layout::row_major(shape), look, stop);
    return fill;
}

Json configured(const char* name, const Json& settings) {
    return Json::of_object({{"name", Json::of_text(name)}, {"configuration", settings}});
}

}  // namespace

Node new_array_node(int version, const Source& values, DType stored, const std::stop_token& stop) {
    const Json type = describe_data_type(stored, version);
    const Json shape = Json::of_integers(values.shape().dims());
    const Json chunk = Json::of_integers(new_chunk_shape(values.shape(), stored));
    const Json fill = describe_fill_value(new_fill_value(values, stored, stop), version);
    const Json level = Json::of_integer(3);
    const char* const string_codec = stored == DType::String ? "vlen-utf8" : "vlen-bytes";
    if (version == 2) {
        const Json filters = Json::of_list({Json::of_object({{"id", Json::of_text(string_codec)}})});
        return {2, true,
                Json::of_object({{"zarr_format", Json::of_integer(2)},
                                 {"shape", shape},
                                 {"chunks", chunk},
                                 {"dtype", type},
                                 {"fill_value", fill},
                                 {"order", Json::of_text("C")},
                                 {"filters", stored.has_handles() ? filters : Json{}},
                                 {"compressor", Json::of_object({{"id", Json::of_text("zstd")}, {"level", level}})}})};
    }
    const Json order = Json::of_text(std::endian::native == std::endian::little ? "little" : "big");
    const Json serializer = stored.has_handles() ? configured(string_codec, Json::of_object())
                                                 : configured("bytes", Json::of_object({{"endian", order}}));
    const Json zstd = configured("zstd", Json::of_object({{"level", level}, {"checksum", Json::of_bool(true)}}));
    return {3, true,
            Json::of_object(
                {{"zarr_format", Json::of_integer(3)},
                 {"node_type", Json::of_text("array")},
                 {"shape", shape},
                 {"data_type", type},
                 {"chunk_grid", configured("regular", Json::of_object({{"chunk_shape", chunk}}))},
                 {"chunk_key_encoding", configured("default", Json::of_object({{"separator", Json::of_text("/")}}))},
                 {"fill_value", fill},
                 {"codecs", Json::of_list({serializer, zstd})}})};
}

}  // namespace loupe::zarr
