#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/dtype.h"

namespace loupe {

struct RawShapeSuggestion {
    Shape shape;
    /// "from the name", "640×480 RGB", "square"
    std::string reason;
};

/// A dozen shapes at most that use every byte after the offset, likeliest first, and the flat one last.
/// None if those bytes are no whole number of elements.
std::vector<RawShapeSuggestion> suggest_raw_shapes(std::int64_t size_bytes, DType dtype, std::int64_t offset_bytes,
                                                   std::string_view file_name);

}  // namespace loupe
