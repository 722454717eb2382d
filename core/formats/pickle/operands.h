#pragma once

#include <string>

#include "core/io/byte_reader.h"

/// What the machine needs to read the operands of its opcodes.
namespace loupe::pickle {

/// The digits of a little-endian two's complement number, which has at least one byte.
std::string decimal_digits(std::string bytes);

/// Today's name for a module that older pickles spell otherwise.
std::string present_module(std::string module);

/// Up to the next newline, however far. The reader stays where it is.
std::int64_t line_bytes(ByteReader& reader);

}  // namespace loupe::pickle
