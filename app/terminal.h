#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loupe::app {

/// What a program exits with after it has told an error.
constexpr int error_status = 2;

/// The reader of the standard output has gone, as `head` does. That is no failure.
struct OutputClosed {};

/// Writes to the standard output at once. Throws OutputClosed, or Io if it is full.
void write_output(std::string_view text);

/// Writes to the standard error, and ignores a failure.
void write_diagnostic(std::string_view text);

/// "tensorloupe: message" on a line of the standard error, made `printable`.
void tell(std::string_view message);

/// Whether a character would make a terminal do something, or reorder the text around it.
bool is_control(char32_t character);

/// With control characters and bytes that are not UTF-8 written as escapes.
std::string printable(std::string_view text);

/// The columns that printable text takes.
std::size_t columns_of(std::string_view text);

}  // namespace loupe::app
