#pragma once

#include <string>
#include <vector>

#include "core/tensor/source.h"

// Dense, read-only sources over the parts of sparse tensors. They are lazy, and read the parts in pieces of bounded
// size. Indices are integers of any dtype, in any order. Values are numbers, and those of duplicates add up.
// Parts whose shapes do not fit throw BadFile at once, and a bad index does when a read meets it.
// Errors start with `subject`, which is the file's name.
namespace loupe {

/// COO, with a vector of `count` indices for each of the leading axes. `values` has the shape (count, other axes...).
SourcePtr coo_source(std::string subject, const Shape& shape, std::vector<SourcePtr> indices, SourcePtr values);

enum class CooIndices : std::uint8_t {
    AxisByEntry,  ///< A matrix of (leading axes, count), as in PyTorch and SciPy.
    EntryByAxis,  ///< A matrix of (count, leading axes), as in ONNX.
    Positions,    ///< A vector of row-major positions, as in ONNX.
};

/// COO, with all indices in one tensor.
SourcePtr coo_source(std::string subject, const Shape& shape, SourcePtr indices, CooIndices form, SourcePtr values);

/// CSR, CSC, BSR or BSC. The dense shape is (batch..., rows, columns, other axes...), or for SciPy's vectors (columns).
struct CompressedParts {
    /// Whether `starts` has an item for each column, not for each row.
    bool is_by_column = false;
    bool has_blocks = false;
    /// (batch..., lines + 1): where the entries of each line start.
    SourcePtr starts;
    /// (batch..., count): where each entry lies in its line.
    SourcePtr indices;
    /// (batch..., count, [block rows, block columns,] other axes...)
    SourcePtr values;
};

/// A read costs what the lines that it crosses hold.
SourcePtr compressed_source(std::string subject, const Shape& shape, CompressedParts parts);

/// DIA, as in SciPy: `values[k, j]` lies in column j of the diagonal `offsets[k]`.
SourcePtr dia_source(std::string subject, const Shape& shape, SourcePtr offsets, SourcePtr values);

}  // namespace loupe
