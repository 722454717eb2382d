#include "app/edit_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "app/terminal.h"
#include "app/watch.h"
#include "core/document/disk_watch.h"
#include "core/document/history_text.h"
#include "core/edit/statement.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/program.h"
#include "core/tensor/literal.h"

namespace loupe::app {
namespace {

/// Extensions that promise a format, beside those of the formats that can be opened.
constexpr std::string_view foreign_extensions = "pt pth ckpt pkl json csv tsv txt gz png tif tiff";

bool is_among(std::string_view extensions, const std::string& extension) {
    return extension.size() > 1 &&
           fmt::format(" {} ", extensions).find(" " + extension.substr(1) + " ") != std::string::npos;
}

using EditFlags = std::vector<std::pair<std::string, std::string>>;

/// Each line is a flag, a space and its value: as it stands, or quoted as in Python.
void append_steps_from(const std::string& path, EditFlags& flags) {
    std::ifstream file;
    path == "-" ? platform::read_input_as_bytes() : file.open(path_from_text(path), std::ios::binary);
    std::istream& lines = path == "-" ? std::cin : file;
    for (std::string line; std::getline(lines, line);) {
        const std::string_view text = trimmed(line);
        if (text.empty() || text.starts_with('#')) continue;
        const std::size_t space = std::min(text.find(' '), text.size());
        const std::string_view value = trimmed(text.substr(space));
        flags.emplace_back(text.substr(0, space), is_quoted(value) ? unquoted_bytes(value) : std::string(value));
    }
    if (lines.bad() || !lines.eof()) throw Error(ErrorKind::Io, "cannot read the steps in " + path);
}

class EditCommand {
public:
    explicit EditCommand(const OpenedFile& file) : file_(file), subject_(file.tensor_name()) {}

    void run() {
        EditFlags flags;
        for (const auto& [flag, value] : options().edits)
            flag == "--steps" ? append_steps_from(value, flags) : void(flags.emplace_back(flag, value));
        const bool has_steps = std::ranges::any_of(flags, [](const auto& one) { return one.first != "-t"; });
        if (!has_steps && !options().output)
            throw_invalid("nothing to do; give -e STATEMENT, or see `tensorloupe edit --help`");
        check_output_format();
        if (!has_steps && subject_) file_.open_tensor(subject_);
        for (const auto& [flag, value] : flags) take(flag, value);
        if (!options().output && !document().is_modified()) return;
        if (is_in_hugging_face_cache(output())) {
            tell(path_text(output()) +
                 ": warning: this is in a Hugging Face cache, so every program that loads the model "
                 "will get the changes; -o writes a copy elsewhere");
        }
        run_watched("Saving", [&](Progress& progress) { document().save({output(), options().patches}, progress); });
    }

private:
    const Options& options() const { return file_.options(); }
    Document& document() const { return file_.document(); }

    void take(const std::string& flag, const std::string& value) {
        const auto halves = [&](const char* form) {
            auto both = split_at_equals(value);
            if (!both) throw_invalid(fmt::format("{} takes {}, not '{}'", flag, form, value));
            return *std::move(both);
        };
        if (flag == "-e") return take_statement(value);
        tensor_.reset();
        if (flag == "-t") {
            subject_ = value;
        } else if (flag == "--rename") {
            const auto [from, to] = halves("OLD=NEW");
            document().apply({Step::Kind::Rename, from, to});
            if (subject_ == from) subject_ = to;
        } else if (flag == "--delete") {
            document().apply({Step::Kind::Delete, value});
        } else if (flag == "--duplicate") {
            const auto [from, to] = halves("OLD=NEW");
            document().apply({Step::Kind::Duplicate, from, to});
        } else if (flag == "--add") {
            const auto [name, text] = halves("NAME=VALUES");
            const Step step{Step::Kind::Add, name, text};
            file_.in_typed_text(step.text, [&] { document().apply(step); });
        } else if (flag == "--attr") {
            const auto [key, text] = halves("KEY=VALUE");
            document().apply({Step::Kind::SetAttribute, subject_.value_or(""), key, text});
        } else if (flag == "--delete-attr") {
            document().apply({Step::Kind::RemoveAttribute, subject_.value_or(""), value});
        } else {
            throw_invalid("'" + flag + "' is no step; see `tensorloupe edit --help`");
        }
    }

    void take_statement(const std::string& text) {
        if (!tensor_) tensor_ = file_.open_tensor(subject_);
        const StepEffect effect =
            file_.in_typed_text(text, [&] { return document().apply(*tensor_, Statement::parse(text)); });
        if (!effect.has_changed) tell(document().name() + ": " + text + " selects no element");
        if (effect.changes_structure) tensor_.reset();
    }

    std::filesystem::path output() const {
        return options().output ? path_from_text(*options().output) : document().path();
    }

    /// `edit` keeps the format, so it must not write a file whose name promises another.
    void check_output_format() const {
        const std::string extension = lower_case(path_text(output().extension()));
        if (output().extension() == document().path().extension() ||
            is_among(document().format().extensions, extension))
            return;
        const auto claims_it = [&](const Format& format) { return is_among(format.extensions, extension); };
        if (!is_among(foreign_extensions, extension) && std::ranges::none_of(formats(), claims_it)) return;
        throw_invalid(fmt::format("`edit` keeps the format ({}), so it cannot write a {} file; `export` converts",
                                  document().format().name, extension));
    }

    const OpenedFile& file_;
    /// The first -t also counts for the steps before it.
    std::optional<std::string> subject_;
    std::optional<OpenTensor> tensor_;
};

}  // namespace

void run_edit(const OpenedFile& file) {
    EditCommand(file).run();
}

}  // namespace loupe::app
