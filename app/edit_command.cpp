#include "app/edit_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/terminal.h"
#include "app/watch.h"
#include "core/edit/statement.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"

namespace loupe::app {
namespace {

/// Extensions that promise a format which cannot be saved at all.
constexpr std::string_view foreign_extensions =
    "npz pt pth ckpt pkl gguf onnx zarr json csv tsv txt zip gz png tif tiff";

bool is_among(std::string_view extensions, const std::string& extension) {
    return extension.size() > 1 &&
           fmt::format(" {} ", extensions).find(" " + extension.substr(1) + " ") != std::string::npos;
}

class EditCommand {
public:
    explicit EditCommand(const OpenedFile& file) : file_(file) {}

    void run() const {
        if (options().statements.empty() && !options().output) throw_invalid("nothing to do; give -e STATEMENT");
        check_output_format();
        if (!options().statements.empty() || file_.tensor_name()) {
            const OpenTensor tensor = file_.open_tensor();
            for (const std::string& text : options().statements) {
                file_.in_typed_text(text, [&] {
                    const Statement statement = Statement::parse(text);
                    if (!tensor.read_only_reason.empty())
                        throw Error(ErrorKind::NotImplemented, "the tensor is read-only: " + tensor.read_only_reason);
                    if (!statement.apply(*tensor.draft, tensor.map))
                        tell(document().name() + ": " + text + " selects no element");
                    run_watched("Checking", [&](Progress& progress) { tensor.draft->check(progress); });
                });
            }
        }
        if (!options().output && !document().is_modified()) return;
        run_watched("Saving", [&](Progress& progress) { document().save_as(output(), progress); });
    }

private:
    const Options& options() const { return file_.options(); }
    Document& document() const { return file_.document(); }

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
};

}  // namespace

void run_edit(const OpenedFile& file) {
    EditCommand(file).run();
}

}  // namespace loupe::app
