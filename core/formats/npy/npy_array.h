#pragma once

#include "core/formats/container.h"
#include "core/formats/npy/npy_header.h"
#include "core/io/file_writer.h"

// One array as NumPy saves it: a .npy file, one of several in such a file, or a member of a .npz archive.
namespace loupe {

/// `size_bytes` is what there is from the header's start on.
Entry npy_entry(std::string name, const NpyHeader& header, std::int64_t size_bytes);

/// `bytes` start with the header. Throws with the error of its entry.
StoredTensor open_npy_array(const BytesPtr& bytes, const NpyHeader& header);

std::vector<Attribute> npy_attributes(const NpyHeader& header);

/// For an array whose header lies at `offset_bytes`.
void patch_npy_array(const FileWriter& file, std::int64_t offset_bytes, const NpyHeader& header,
                     const StorageChange& change, Progress& progress);

/// A Python expression that loads an array of float8_e5m2, which NumPy cannot, from one for the array's bytes.
/// It needs `io`.
std::string python_for_float8_npy(const std::string& bytes);

}  // namespace loupe
