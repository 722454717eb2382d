#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/shape.h"

namespace loupe {

struct PrintedArray {
    Shape shape;
    /// In row-major order, as `Statement::write` takes them. Text keeps its quotes.
    std::vector<std::string> values;
};

/// Reads an array as NumPy or PyTorch print it, with `print` or `repr`, or a nested list of Python.
/// Nothing if the text does not start as one of those do. Throws InvalidArgument if it does but is cut off, uneven, or
/// shortened with "...".
std::optional<PrintedArray> parse_printed_array(std::string_view text);

}  // namespace loupe
