#pragma once

#include <string>
#include <vector>

#include "core/tensor/dtype.h"

namespace loupe {

/// A part of a record that a table shows as a column.
struct FieldColumn {
    /// "pos.x", "size[1]"
    std::string label;
    /// The view steps that pick it: "['pos']['x']".
    std::string steps;
    DType dtype;
    std::int64_t offset_bytes = 0;
};

/// Nested records are spread out, and so are short vectors. Empty for any dtype but a record.
std::vector<FieldColumn> field_columns(DType dtype);

}  // namespace loupe
