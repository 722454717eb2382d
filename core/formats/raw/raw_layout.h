#pragma once

#include <string_view>

#include "core/formats/input.h"

namespace loupe {

// These set a part of the layout from what the user typed, or throw InvalidArgument.
/// "float32", "bf16", "u2". One such as ">f4" is big-endian.
void read_raw_dtype(std::string_view text, RawLayout& layout);
/// "3,4", "(3, -1)", "480x640"; "()" is a scalar.
void read_raw_shape(std::string_view text, RawLayout& layout);
/// "128", "0x80"
void read_raw_offset(std::string_view text, RawLayout& layout);
/// "C" or "F"
void read_raw_order(std::string_view text, RawLayout& layout);

/// Throws InvalidArgument unless bare elements of this dtype have one certain form.
void check_raw_dtype(DType dtype);

/// The tensor's shape in a file of this size. Throws InvalidArgument, with the sizes, if the layout does not fit it.
/// A shape without -1 may leave bytes over.
Shape raw_shape(const RawLayout& layout, std::int64_t size_bytes);

}  // namespace loupe
