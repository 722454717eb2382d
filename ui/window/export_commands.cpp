#include "ui/window/export_commands.h"

#include <QDir>

#include "core/edit/operands.h"
#include "ui/common/text.h"
#include "ui/panels/form_dialog.h"
#include "ui/window/dialogs.h"
#include "ui/window/new_tensor.h"

namespace loupe::ui {
namespace {

QStringList export_filters(bool needs_several) {
    QStringList filters;
    for (const ExportFormat& format : export_formats()) {
        QStringList extensions;
        for (const std::string& extension : format.extensions) extensions << text_of(extension);
        if (format.holds_several || !needs_several) filters << filter_of(text_of(format.name), extensions);
    }
    return filters;
}

/// A view in place of its own file would leave nothing of the rest.
void require_not_open(const std::filesystem::path& target, const std::vector<std::shared_ptr<Document>>& open) {
    for (const auto& document : open) {
        std::vector<std::filesystem::path> paths{document->path()};
        for (const auto& file : document->input()->files()) paths.push_back(file->path());
        for (const std::filesystem::path& path : paths) {
            if (std::error_code ignored; std::filesystem::equivalent(path, target, ignored))
                throw_invalid(document->name() + ": it is open here; export under another name, or close it first");
        }
    }
}

QString obstacles_text(const ExportPreview& preview) {
    constexpr qsizetype most_named = 8;
    QStringList lines;
    for (const ExportObstacle& obstacle : preview.obstacles) {
        if (lines.size() < most_named) lines << text_of(obstacle.tensor_name + ": " + obstacle.reason).left(200);
    }
    if (std::ssize(preview.obstacles) > most_named) lines << "…";
    return counted(std::ssize(preview.obstacles), "tensor") + " cannot be exported:\n\n" + lines.join('\n');
}

}  // namespace

void ExportCommands::ask_export(const TabModel& model, const ViewExpression& view) {
    ExportRequest request{.name = model.tensor().name, .view = view};
    const QString target = ask_target(window_, "Export " + shape_text(view.apply(model.tensor().map).shape()),
                                      suggested_path(model, last_suffix_), export_filters(false));
    if (target.isEmpty()) return;
    last_suffix_ = QFileInfo(target).suffix();
    request.target = path_of(target);
    start(model.document(), request);
}

void ExportCommands::ask_export_all(const std::shared_ptr<Document>& document,
                                    const std::optional<std::string>& group) {
    std::filesystem::path suggestion = document->path();
    suggestion.replace_extension(suggestion.extension() == ".safetensors" ? ".npz" : ".safetensors");
    const QString target = ask_target(window_, group ? "Export " + text_of(*group) : "Export the File",
                                      path_text(suggestion), export_filters(true));
    if (!target.isEmpty()) start(document, {.target = path_of(target), .name = group});
}

void ExportCommands::start(const std::shared_ptr<Document>& document, const ExportRequest& request) {
    const auto outcome = std::make_shared<ExportPreview>();
    const QString name = path_text(request.target.filename());
    tasks_.start(
        "Exporting " + name,
        [document, request, outcome, open = workspace_.documents()](Progress& progress) {
            require_not_open(request.target, open);
            if (!request.skips_unsupported) *outcome = preview_export(*document, request, progress.stop());
            if (outcome->obstacles.empty()) outcome->notes = export_document(*document, request, progress);
        },
        [this, document, request, outcome, name](const Error* error) {
            if (error != nullptr) return report(*error);
            if (outcome->obstacles.empty()) {
                QStringList notes;
                for (const std::string& note : outcome->notes) notes << text_of(note);
                if (!notes.isEmpty()) emit noted("Exported " + name + ": " + notes.join(";\n"));
                return emit succeeded("Exported " + name);
            }
            if (outcome->tensor_count == 0) return emit failed(obstacles_text(*outcome).replace("\n\n", " "));
            const Choice go_on{QMessageBox::Yes, "Export the Other " + count_text(outcome->tensor_count)};
            if (ask_choice(window_, "Export", obstacles_text(*outcome), {go_on}) != QMessageBox::Yes) return;
            ExportRequest rest = request;
            rest.skips_unsupported = true;
            start(document, rest);
        });
}

void ExportCommands::ask_new_file() {
    const auto create = [this](const NewTensor& tensor) {
        const QString target = ask_target(window_, "New File", QDir::home().filePath("new.npy"), export_filters(false));
        if (target.isEmpty()) return;
        tasks_.start(
            "Writing " + QFileInfo(target).fileName(),
            [tensor, path = path_of(target), open = workspace_.documents()](Progress& progress) {
                require_not_open(path, open);
                export_tensor(*make_constant(tensor.shape, tensor.value), path, progress);
            },
            [this, target](const Error* error) {
                error != nullptr ? report(*error) : workspace_.open({{.path = path_of(target)}});
            });
    };
    FormDialog::ask(&window_, {"New File", "A file of one tensor, filled with one value.", NewTensor::fields(),
                               [create](const std::vector<std::string>& answers, const FormDialog::Ended& ended) {
                                   const NewTensor tensor = NewTensor::from(answers);
                                   QTimer::singleShot(0, [create, tensor] { create(tensor); });
                                   ended(nullptr);
                               }});
}

void ExportCommands::report(const Error& error) {
    error.kind() == ErrorKind::Cancelled ? emit succeeded("The export was cancelled") : emit failed(error.what());
}

}  // namespace loupe::ui
