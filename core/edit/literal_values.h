#pragma once

#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

/// Values as statements spell them.
namespace loupe {

/// As `Scalar::parse`, and a time may be in quotes.
Scalar parse_value(std::string_view text, DType dtype);

/// Text that `parse_value` reads back, and that nothing else in a statement can be taken for.
std::string spelled(const Scalar& value);

/// Whether `text` is a list of values of `dtype`, as against one value, which may be a list itself.
bool is_value_list(std::string_view text, DType dtype);

/// The nested list in `span` of `text`. It takes tens of nanoseconds for a number that is spelled plainly.
/// Errors have a span in `text`.
Tensor parse_value_list(std::string_view text, TextSpan span, DType dtype);

/// The offset of the first of `wanted` from `offset` on that is outside all quotes, and outside the brackets that open
/// from there; the size of the text if there is none.
std::size_t find_outside_brackets(std::string_view text, std::size_t offset, std::string_view wanted);

}  // namespace loupe
