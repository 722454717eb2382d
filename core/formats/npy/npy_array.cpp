#include "core/formats/npy/npy_array.h"

#include <fmt/core.h>

#include "core/formats/text.h"
#include "core/source/file_patch.h"
#include "core/source/file_source.h"

namespace loupe {
namespace {

std::string npy_obstacle(const NpyHeader& header, std::int64_t size_bytes) {
    if (!header.descr.dtype) return header.descr.obstacle;
    if (header.total_bytes() <= size_bytes) return "";
    return fmt::format("the array is truncated: {} bytes cannot hold {} {}", size_bytes - header.data_offset_bytes,
                       abbreviated(header.descr.name, 100), header.shape.to_string());
}

FilePlacement npy_placement(const NpyHeader& header, std::int64_t offset_bytes) {
    return {.offset_bytes = offset_bytes + header.data_offset_bytes, .swap = header.descr.swap};
}

}  // namespace

Entry npy_entry(std::string name, const NpyHeader& header, std::int64_t size_bytes) {
    return {.name = std::move(name),
            .dtype_name = header.descr.name,
            .shape = header.shape,
            .error = npy_obstacle(header, size_bytes)};
}

StoredTensor open_npy_array(const BytesPtr& bytes, const NpyHeader& header) {
    if (const std::string obstacle = npy_obstacle(header, bytes->size_bytes()); !obstacle.empty()) {
        throw Error(header.descr.dtype ? ErrorKind::BadFile : ErrorKind::NotImplemented,
                    bytes->name() + ": " + obstacle);
    }
    const Shape stored = header.fortran_order ? Layout::row_major(header.shape).transposed().shape() : header.shape;
    const bool is_swapped = !header.descr.swap.is_empty();
    const char* const order = std::endian::native == std::endian::little ? ", big-endian" : ", little-endian";
    return {.storage = std::make_shared<FileSource>(bytes, npy_placement(header, 0), stored, *header.descr.dtype),
            .layout = header.fortran_order ? Layout::column_major(header.shape) : Layout::row_major(header.shape),
            .storage_text =
                fmt::format("contiguous{}{}", header.fortran_order ? ", Fortran order" : "", is_swapped ? order : ""),
            .dtype_guesses = header.descr.guesses};
}

std::vector<Attribute> npy_attributes(const NpyHeader& header) {
    std::vector<Attribute> attributes{{"format version", fmt::format("{}.0", header.version)}};
    for (const auto& [field, title] : header.descr.titles) {
        attributes.push_back(Attribute::of_text("title of " + field, title));
    }
    return attributes;
}

void patch_npy_array(const FileWriter& file, std::int64_t offset_bytes, const NpyHeader& header,
                     const StorageChange& change, Progress& progress) {
    patch_row_major(file, npy_placement(header, offset_bytes), *change.values, change.touches, progress);
}

std::string python_for_float8_npy(const std::string& bytes) {
    return "np.load(io.BytesIO(" + bytes + ".replace(b'<f1', b'|u1', 1))).view(ml_dtypes.float8_e5m2)";
}

}  // namespace loupe
