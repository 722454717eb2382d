#pragma once

#include <string_view>

#include "core/tensor/tensor.h"

namespace loupe {

/// Cells from the clipboard as a matrix of `dtype`. Tabs separate them, as a spreadsheet gives them; in a text of
/// numbers without any tab, so do semicolons, commas or spaces. It takes quotes, decimal commas and groups as a text
/// table does. Every line is a row, and an empty cell is NaN, NaT or empty text. Nothing is rounded but floats, once.
/// Throws InvalidArgument, with the line and the cause, for ragged rows, an ambiguous number, or a value that the dtype
/// cannot hold.
Tensor parse_pasted_table(std::string_view text, DType dtype);

}  // namespace loupe
