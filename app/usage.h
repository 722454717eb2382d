#pragma once

#include <string>
#include <vector>

namespace loupe::app {

/// A flag or an operand.
struct Parameter {
    /// "-t" and "--tensor", or "FILE".
    std::vector<std::string> names;
    /// "NAME"; empty for a flag that takes no value.
    std::string value_name;
    /// Its only values, if it has few.
    std::vector<std::string> choices;
    std::string help;
    /// Its heading in `--help`.
    std::string group;
    bool is_required = false;
};

/// One form of the command.
struct Usage {
    /// The subcommand; empty for the form that opens the window.
    std::string name;
    std::string summary;
    /// What `--help` ends with.
    std::string footer;
    std::vector<Parameter> operands;
    std::vector<Parameter> flags;
};

/// The window's form, then the subcommands. It is read off the parser, so whatever is made from it stays true.
std::vector<Usage> describe_usages();

}  // namespace loupe::app
