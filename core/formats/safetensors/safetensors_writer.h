#pragma once

#include <string>
#include <vector>

#include "core/formats/safetensors/safetensors_header.h"
#include "core/io/file_writer.h"

namespace loupe::safetensors {

/// A tensor of a file that is being written.
struct Outgoing {
    /// It is whole. Without `values`, its extent is where `old_file` has the bytes.
    Item item;
    SourcePtr values;

    /// `stored` holds all the values, and fits the format.
    static Outgoing of(std::string name, SourcePtr values, DType stored);
};

/// A file's whole content.
struct Contents {
    std::vector<Outgoing> tensors;
    std::vector<MetadataPair> metadata;
    BytesPtr old_file;

    /// The header without its padding, for tensors whose bytes stay where their extents are.
    std::string header_in_place(std::int64_t data_offset_bytes) const;

    /// Streams it into an empty file, laid out as the format's own library does. Reads run on `device`.
    void write(const FileWriter& file, Device device, Progress& progress);
};

}  // namespace loupe::safetensors
