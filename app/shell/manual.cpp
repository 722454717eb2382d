#include "app/shell/manual.h"

#include <algorithm>
#include <span>
#include <sstream>

#include "app/usage.h"

namespace loupe::app {
namespace {

constexpr const char* manual_title = ".TH TENSORLOUPE 1 \"\" \"Tensorloupe " LOUPE_VERSION
                                     "\""
                                     R"roff(
.nh
.ad l
.SH NAME
tensorloupe, tensorloupe\-window, tensorloupe\-hdf5 \- view and edit tensors of any size
)roff";

constexpr const char* manual_description = R"roff(.SH DESCRIPTION
Tensorloupe reads only the part of a tensor that is asked for, so a file of any size opens at once.
Values keep their bits, and a save leaves the old file or the new one.
.PP
Without a subcommand,
.B tensorloupe
starts the window,
.BR tensorloupe\-window .
The subcommands need no display.
Both read HDF5 files through
.BR tensorloupe\-hdf5 ,
which is not meant to be run by hand.
.PP
.I FILE
is a NumPy, safetensors, PyTorch, HDF5, netCDF-4, GGUF, Zarr, ONNX, Vertex AI or text file.
Its content decides, not its name.
.IB FILE :: NAME
is short for
.I FILE
.B \-t
.IR NAME .
.PP
.I VIEW
is a NumPy expression on x, such as
.BR "x.reshape(12, 64, \-1)[3].T" .
A
.I STATEMENT
assigns to a view, as in
.BR "x[:, 2] *= 0.5" .
)roff";

constexpr const char* manual_ending = R"roff(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
.B find
found nothing, or
.B diff
found a difference.
.TP
.B 2
An error.
A line on the standard error names the file and the cause.
.SH ENVIRONMENT
.TP
.BR AWS_ACCESS_KEY_ID ", " AWS_SECRET_ACCESS_KEY ", " AWS_PROFILE ", " AWS_REGION ", " AWS_ENDPOINT_URL
The credentials and the server for s3://, as in other programs.
.TP
.B CUDA_VISIBLE_DEVICES
Hides and numbers GPUs, as in other programs.
.TP
.BR HF_TOKEN ", " HF_ENDPOINT
The token and the server for hf://.
.TP
.B TENSORLOUPE_HDF5
The path of the helper for HDF5, if it is neither beside the program nor on the
.BR PATH .
.TP
.B TENSORLOUPE_HTTP_TIMEOUT
How many seconds a server may stay silent. The default is 20.
.TP
.B TENSORLOUPE_VECTORS
ssse3 or baseline keeps the program from the CPU's wider vector instructions.
.SH FILES
.TP
.I \(ti/.config/tensorloupe/window.ini
The window's settings.
.TP
.I \(ti/.local/share/tensorloupe/recovery
Unsaved edits, which the window offers to bring back after a crash.
.SH SEE ALSO
The manual, in
.I share/doc/tensorloupe/manual
under the folder that Tensorloupe is installed in.
)roff";

/// So that what a reader copies from the page is what a shell expects.
std::string roff_text(std::string_view text) {
    std::string escaped = text.starts_with('.') ? "\\&" : "";
    for (const char character : text) {
        switch (character) {
            case '\\': escaped += "\\e"; break;
            case '-': escaped += "\\-"; break;
            case '\'': escaped += "\\(aq"; break;
            case '`': escaped += "\\(ga"; break;
            case '~': escaped += "\\(ti"; break;
            case '^': escaped += "\\(ha"; break;
            default: escaped += character;
        }
    }
    return escaped;
}

std::string roff_bold(std::string_view text) {
    return "\\fB" + roff_text(text) + "\\fR";
}

std::string roff_value(const std::string& name) {
    return name.empty() ? "" : " \\fI" + roff_text(name) + "\\fR";
}

std::string roff_synopsis(const Usage& usage) {
    std::string line = roff_bold(usage.name.empty() ? "tensorloupe" : "tensorloupe " + usage.name);
    for (const Parameter& operand : usage.operands)
        line += operand.is_required ? roff_value(operand.names.front()) : " [\\fI" + operand.names.front() + "\\fR...]";
    for (const Parameter& flag : usage.flags) {
        if (flag.is_required) line += " " + roff_bold(flag.names.front()) + roff_value(flag.value_name);
    }
    return line + " [\\fIOPTIONS\\fR]\n";
}

std::string roff_item(const Parameter& flag) {
    std::string names;
    for (const std::string& name : flag.names) names += (names.empty() ? "" : ", ") + roff_bold(name);
    return ".TP\n" + names + roff_value(flag.value_name) + "\n" + roff_text(flag.help) + "\n";
}

/// The indented lines after "Examples:".
std::string roff_examples(const std::string& footer) {
    std::istringstream lines(footer.substr(std::min(footer.find("Examples:\n"), footer.size())));
    std::string line;
    std::getline(lines, line);
    std::string text;
    while (std::getline(lines, line) && line.starts_with("  ")) {
        // A remark after a wide gap would make the line too long.
        const std::size_t gap = std::min(line.find("  ", 2), line.size());
        text += ".IP $ 2\n" + roff_text(line.substr(2, gap - 2)) + "\n";
    }
    return text.empty() ? "" : ".PP\nExamples:\n.RS 2\n.PD 0\n" + text + ".PD\n.RE\n";
}

/// Whether every form that takes a file has it, so that it is described only once.
bool is_common_flag(const Parameter& flag, std::span<const Usage> usages) {
    const auto is_same = [&](const Parameter& other) { return other.names == flag.names && other.help == flag.help; };
    return std::ranges::all_of(usages, [&](const Usage& usage) {
        return usage.operands.empty() || std::ranges::any_of(usage.flags, is_same);
    });
}

/// Those that are common, or those that are not, under the headings that `--help` gives them.
std::string roff_flags(const Usage& usage, std::span<const Usage> usages, bool are_common) {
    std::vector<std::string> groups;
    for (const Parameter& flag : usage.flags) {
        if (std::ranges::find(groups, flag.group) == groups.end()) groups.push_back(flag.group);
    }
    std::string text;
    for (const std::string& group : groups) {
        std::string items;
        for (const Parameter& flag : usage.flags) {
            if (flag.group == group && is_common_flag(flag, usages) == are_common) items += roff_item(flag);
        }
        if (!items.empty() && group != groups.front()) text += ".PP\n" + roff_text(group) + ":\n";
        text += items;
    }
    return text;
}

std::string roff_usage(const Usage& usage, std::span<const Usage> usages) {
    return roff_text(usage.summary) + ".\n" + roff_flags(usage, usages, false) + roff_examples(usage.footer);
}

}  // namespace

std::string manual_page() {
    const std::vector<Usage> usages = describe_usages();
    std::string page = std::string(manual_title) + ".SH SYNOPSIS\n";
    for (const Usage& usage : usages) page += roff_synopsis(usage) + (&usage == &usages.back() ? "" : ".br\n");
    page += manual_description;
    page += ".SH THE WINDOW\n" + roff_usage(usages.front(), usages) + ".SH SUBCOMMANDS\n";
    for (const Usage& usage : std::span(usages).subspan(1))
        page += ".SS " + usage.name + "\n" + roff_usage(usage, usages);
    page += ".SH COMMON OPTIONS\n" + roff_flags(usages.front(), usages, true);
    return page + manual_ending;
}

}  // namespace loupe::app
