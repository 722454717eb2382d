#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/document/history.h"
#include "core/document/history_text.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

/// Linux takes 128 KiB in one argument.
constexpr std::size_t longest_command_bytes = 64 << 10;

using FlagValues = std::vector<std::pair<std::string_view, std::string>>;

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,:=+";
    if (!text.empty() && !text.starts_with('=') && text.find_first_not_of(plain) == std::string_view::npos)
        return std::string(text);
    if (text.find('\'') != std::string_view::npos && text.find_first_of("\"$`\\!") == std::string_view::npos)
        return '"' + std::string(text) + '"';
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
}

std::string joined_by_equals(const std::string& left, const std::string& right) {
    std::string text;
    for (const char c : left) text.append(c == '=' || c == '\\' ? "\\" : "").push_back(c);
    return text + "=" + right;
}

FlagValues flags_of(std::span<const Step> steps) {
    const auto has_subject = [](const Step& step) {
        return step.kind == Step::Kind::Statement || step.kind >= Step::Kind::SetAttribute;
    };
    // A file of one nameless tensor needs no -t.
    std::optional<std::string> subject;
    if (std::ranges::none_of(steps, [](const Step& step) { return !step.name.empty(); })) subject = "";
    FlagValues flags;
    for (const Step& step : steps) {
        if (has_subject(step) && subject != step.name) flags.emplace_back("-t", subject.emplace(step.name));
        switch (step.kind) {
            case Step::Kind::Statement: flags.emplace_back("-e", step.text); break;
            case Step::Kind::Rename:
                flags.emplace_back("--rename", joined_by_equals(step.name, step.text));
                subject.reset();
                break;
            case Step::Kind::Delete: flags.emplace_back("--delete", step.name); break;
            case Step::Kind::Duplicate:
                flags.emplace_back("--duplicate", joined_by_equals(step.name, step.text));
                break;
            case Step::Kind::Add: flags.emplace_back("--add", joined_by_equals(step.name, step.text)); break;
            case Step::Kind::SetAttribute: flags.emplace_back("--attr", joined_by_equals(step.text, step.value)); break;
            case Step::Kind::RemoveAttribute: flags.emplace_back("--delete-attr", step.text); break;
        }
    }
    return flags;
}

std::string opening_flags(const OpenOptions& options) {
    std::string text = options.follows_external ? " --follow-external" : "";
    if (const auto& raw = options.raw) {
        text += " --dtype " + shell_word((raw->is_big_endian ? ">" : "") + raw->dtype.name());
        if (raw->shape) text += " --shape " + shell_word(fmt::format("({})", fmt::join(*raw->shape, ",")));
        if (raw->offset_bytes != 0) text += fmt::format(" --offset {}", raw->offset_bytes);
        if (raw->is_fortran_order) text += " --order F";
    }
    return text;
}

}  // namespace

std::string edit_command(const std::filesystem::path& path, const OpenOptions& options, std::span<const Step> steps) {
    const FlagValues flags = flags_of(steps);
    const std::string start = "tensorloupe edit " + shell_word(path_text(path)) + opening_flags(options);
    std::string command = start;
    for (const auto& [flag, value] : flags) {
        if (command.size() > longest_command_bytes) break;
        command += fmt::format("{} {} {}", flags.size() > 2 ? " \\\n " : "", flag, shell_word(value));
    }
    if (command.size() <= longest_command_bytes && command.find('\0') == std::string::npos) return command + "\n";
    command = start + " --steps - <<'END'\n";
    for (const auto& [flag, value] : flags) command += fmt::format("{} {}\n", flag, quoted_bytes(value));
    return command + "END\n";
}

std::string history_as_command(const Document& document) {
    const HistoryCopy history = document.copy_history();
    std::vector<Step> steps;
    for (const auto& record : history.steps) steps.push_back(record->step);
    const bool was_saved = history.saved_count + history.undone_count > 0;
    return (was_saved ? "# These steps are for the file as it was before they were saved.\n" : "") +
           edit_command(history.first_path, history.input->options(), steps);
}

std::optional<std::pair<std::string, std::string>> split_at_equals(std::string_view text) {
    std::string left;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '=') return std::pair(left, std::string(text.substr(i + 1)));
        if (text.substr(i).starts_with("\\=") || text.substr(i).starts_with("\\\\")) ++i;
        left += text[i];
    }
    return std::nullopt;
}

}  // namespace loupe
