#pragma once

#include <vector>

#include "core/formats/onnx/value_list.h"
#include "core/io/file_writer.h"
#include "core/jobs/progress.h"

namespace loupe::onnx {

/// New bytes in the place of whole fields of one message, or after the last field of the file.
struct Splice {
    Extent old;
    std::int64_t size_bytes = 0;
    /// It advances the progress by that size.
    std::function<void(const FileWriter& file, std::int64_t offset_bytes, Progress& progress)> write;

    static Splice of_bytes(Extent old, std::string bytes);
    std::int64_t growth_bytes() const { return size_bytes - old.size_bytes; }
};

/// Adds the splices that give a list these values, in the encoding that it has. `values` is read twice.
void splice_value_list(const Bytes& file, const ValueList& list, const SourcePtr& values, std::vector<Splice>& splices,
                       const std::stop_token& stop);

/// Sorts the splices, and adds those that mend the length of each message around them.
void add_length_splices(const Bytes& file, std::vector<Splice>& splices);

/// Where a byte outside all splices comes to lie.
std::int64_t spliced_offset(const std::vector<Splice>& splices, std::int64_t offset_bytes);

/// Writes the whole file with these splices, which are sorted.
void write_spliced(const Bytes& file, const std::vector<Splice>& splices, const FileWriter& output, Progress& progress);

}  // namespace loupe::onnx
