#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/formats/input.h"
#include "core/tensor/dtype.h"
#include "core/tensor/region.h"

namespace loupe {

/// A part of a tensor that Python is to load.
struct PythonRequest {
    /// These two are plain text, to be written only through `quoted_utf8`.
    std::string path;
    std::string name;
    DType dtype;
    Shape shape;
    /// Its steps are positive.
    Region region;
    /// For each axis, whether an integer indexes it, so that the result lacks it.
    std::vector<bool> dropped;
    /// How the file is read, if it has no header.
    std::optional<RawLayout> raw;

    bool is_whole() const;
    Shape result_shape() const;
    /// "[3, :, 10:20:2]"; empty for the whole.
    std::string index() const;
    /// The same in two, for a library that takes no steps: "[3, :, 10:19][:, ::2]".
    std::string index_then_steps() const;
};

/// Statements that leave the part in `x`, as a NumPy array or scalar of the tensor's dtype in any byte order.
struct PythonLoader {
    /// Whole statements. `np`, and ml_dtypes where the dtype needs it, are there already.
    std::set<std::string> imports;
    /// Each ends in a newline.
    std::string lines;
};

/// Whether only ml_dtypes gives NumPy this dtype.
bool needs_ml_dtypes(DType dtype);

}  // namespace loupe
