#pragma once

#include <string>
#include <string_view>

namespace loupe::app {

/// What may stand at the end of a command line that is being typed, for the scripts in packaging/completions:
///
///     files           or `words`, if the shell is not to add the names of files
///     '               the quote that is still open, or nothing
///     fc.w            the last word so far, without its quoting
///     fc.weight<TAB>float32 (2, 3)
///
/// Each line from the fourth on is a whole word that starts so, unquoted, and a description.
/// It changes no file, and ends the process if a file takes too long to list.
std::string completions_of(std::string_view line);

}  // namespace loupe::app
