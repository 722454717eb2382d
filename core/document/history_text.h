#pragma once

#include <span>

#include "core/document/document.h"

/// A history as text that takes its steps again. None of this does I/O.
namespace loupe {

/// For a POSIX shell. The steps of a long history go to the command's standard input.
std::string edit_command(const std::filesystem::path& path, const OpenOptions& options, std::span<const Step> steps);

// These give the steps that are in effect, for the file as it was when the history started.
std::string history_as_command(const Document& document);
/// It leaves the tensors that the steps change in the dictionary `tensors`, and writes nothing.
/// Throws NotImplemented for a format that Python has no library for.
std::string history_as_numpy(const Document& document);

/// Splits OLD=NEW at the first "=" without a backslash before it. In the left part, "\=" is "=" and "\\" is "\".
std::optional<std::pair<std::string, std::string>> split_at_equals(std::string_view text);

}  // namespace loupe
