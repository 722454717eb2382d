#pragma once

#include <optional>
#include <string>

namespace loupe {

class File;

/// What a file is, and what to do about it, if it is sure to be no table of text: a pointer, a web page, an unfinished
/// download, or a file with a known signature.
std::optional<std::string> name_foreign_file(const File& file);

/// The same for any file that no format recognises.
std::string describe_foreign_file(const File& file, const std::string& known_formats);

/// If the file has the name that a program gives it while it downloads, a message that says so.
std::optional<std::string> name_unfinished_download(const File& file);

}  // namespace loupe
