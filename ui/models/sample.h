#pragma once

#include <filesystem>
#include <span>

#include "core/jobs/progress.h"
#include "ui/models/presentation.h"

namespace loupe::ui {

/// A built-in tensor that shows off one mode.
struct BuiltInSample {
    Mode mode;
    const char* mode_title;
    const char* tensor_name;
    const char* summary;
    /// What to try with it.
    const char* hint;
    Shape shape;
    /// Float32 or UInt8.
    DType dtype;
    /// The element at an index, which has no more axes than the shape.
    double (*value)(const std::array<double, 4>& index);
};

/// In the order of Mode.
std::span<const BuiltInSample> built_in_samples();

/// Writes all of them into one safetensors file, unless `path` exists. That leaves the user's saved edits alone.
void write_samples(const std::filesystem::path& path, Progress& progress);

}  // namespace loupe::ui
