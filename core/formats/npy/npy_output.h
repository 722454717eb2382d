#pragma once

#include <string>

#include "core/formats/exporter.h"
#include "core/io/file_writer.h"

namespace loupe {

/// The tensor's dtype if NumPy has it, or else one of NumPy's that holds all its values. For strings of variable length
/// it reads them all, to find the longest. Throws NotImplemented if there is none.
DType numpy_dtype_for(const Source& values, const std::stop_token& stop);
DType numpy_dtype_for(const Source& values);

/// Why a save cannot store the values of this edit under their own dtype; empty if it can.
std::string numpy_dtype_obstacle(const StructureEdit& edit);

/// An array that is about to be written as NumPy saves it.
class NpyOutput {
public:
    /// `stored` is what `numpy_dtype_for` gave.
    NpyOutput(SourcePtr values, DType stored, Device device = {});
    /// It makes a note of whatever NumPy will need to load it.
    NpyOutput(const ExportedTensor& tensor, const Export& job);

    std::int64_t size_bytes() const { return size_bytes_; }
    /// It advances `progress` by `size_bytes()`.
    void write(const FileWriter& file, std::int64_t offset_bytes, Progress& progress) const;

private:
    SourcePtr values_;
    DType stored_;
    Device device_;
    std::string header_;
    std::int64_t size_bytes_;
};

}  // namespace loupe
