#include "ui/window/structure_commands.h"

#include <QFileDialog>

#include "core/tensor/literal.h"
#include "ui/common/text.h"
#include "ui/models/places.h"
#include "ui/panels/attributes_dialog.h"
#include "ui/window/dialogs.h"
#include "ui/window/new_tensor.h"

namespace loupe::ui {
namespace {

using Answers = std::vector<std::string>;

QString name_in(const std::string& group, const QString& name) {
    return group.empty() ? name : text_of(group) + "/" + name;
}

/// The fields that pick a part of a file. The answers to them go to `load_call`.
std::vector<FormDialog::Field> source_fields(const QStringList& names, const QString& likely) {
    std::vector<FormDialog::Field> fields{{"Its view", "x"}};
    if (names.size() > 1)
        fields.insert(fields.begin(), {"Its tensor", names.contains(likely) ? likely : names.front(), names});
    return fields;
}

std::string load_call(const QString& path, std::span<const std::string> answers) {
    std::string call =
        "load(" + quoted_utf8(path.toStdString()) + (answers.size() > 1 ? ", " + quoted_utf8(answers[0]) : "") + ")";
    for (const ViewStep& step : ViewExpression::parse(answers.back()).steps) call = step.to_string(call);
    return call;
}

}  // namespace

bool StructureCommands::allows(const DocumentPtr& document, Step::Kind kind, const std::string& name) {
    const std::string obstacle = document->obstacle(kind, name);
    if (!obstacle.empty()) emit refused(document, path_text(document->path().filename()) + ": " + text_of(obstacle));
    return obstacle.empty();
}

void StructureCommands::ask_rename(const DocumentPtr& document, const std::string& name) {
    if (!allows(document, Step::Kind::Rename, name)) return;
    FormDialog::ask(&window_, {"Rename",
                               "The full name. A slash puts it in a group.",
                               {{"Name", text_of(name)}},
                               [this, document, name](const Answers& answers, const FormDialog::Ended& ended) {
                                   if (answers[0] == name) return ended(nullptr);
                                   editing_.take(document, {Step::Kind::Rename, name, answers[0]}, ended);
                               }});
}

void StructureCommands::ask_duplicate(const DocumentPtr& document, const std::string& name) {
    if (!allows(document, Step::Kind::Duplicate, name)) return;
    FormDialog::ask(&window_, {"Duplicate",
                               "A copy with the edits so far. It takes no room until it is saved.",
                               {{"Name", text_of(name) + "_copy"}},
                               [this, document, name](const Answers& answers, const FormDialog::Ended& ended) {
                                   editing_.take(document, {Step::Kind::Duplicate, name, answers[0]}, ended);
                               }});
}

void StructureCommands::remove(const DocumentPtr& document, const std::string& name) {
    if (!allows(document, Step::Kind::Delete, name)) return;
    editing_.take(document, {Step::Kind::Delete, name}, [this, name](const Error* error) {
        error != nullptr ? emit failed(error->what())
                         : emit succeeded("Deleted " + text_of(name) + "; Ctrl+Z brings it back");
    });
}

void StructureCommands::ask_add(const DocumentPtr& document, const std::string& group) {
    if (!allows(document, Step::Kind::Add, name_in(group, "new").toStdString())) return;
    std::vector<FormDialog::Field> fields = NewTensor::fields();
    fields.insert(fields.begin(), {"Name", name_in(group, "new")});
    FormDialog::ask(&window_, {"Add a Tensor", "A new tensor, filled with one value.", fields,
                               [this, document](const Answers& answers, const FormDialog::Ended& ended) {
                                   const NewTensor tensor = NewTensor::from(std::span(answers).subspan(1));
                                   editing_.take(document, {Step::Kind::Add, answers[0], tensor.to_python()}, ended);
                               }});
}

void StructureCommands::ask_add_from_file(const DocumentPtr& document, const std::string& group) {
    if (!allows(document, Step::Kind::Add, name_in(group, "new").toStdString())) return;
    ask_source(*document, [this, document, group](const QString& path, const QStringList& names) {
        std::vector<FormDialog::Field> fields = source_fields(names, {});
        const bool is_named = names.size() == 1 && !names.front().isEmpty();
        fields.insert(fields.begin(),
                      {"Name", name_in(group, is_named ? names.front() : QFileInfo(path).completeBaseName())});
        FormDialog::ask(
            &window_,
            {"Add from a File", "Values from " + QFileInfo(path).fileName() + ", which is read again on saving.",
             fields, [this, document, path](const Answers& answers, const FormDialog::Ended& ended) {
                 editing_.take(document, {Step::Kind::Add, answers[0], load_call(path, std::span(answers).subspan(1))},
                               ended);
             }});
    });
}

void StructureCommands::show_attributes(const DocumentPtr& document, const std::string& name) {
    (new AttributesDialog(&window_, services_.background, editing_, document, name))->open();
}

void StructureCommands::ask_make_permanent(const TabModel& model) {
    if (!allows(model.document(), Step::Kind::Statement, model.tensor().name)) return;
    // The sliders only pick what is on screen, so all their slices stay.
    const bool has_sliders = model.plane().axis_of(PlaneAxis::Role::Index).has_value();
    const ViewExpression view = has_sliders ? all_slices_of(model.plane()) : model.plane().expression();
    FormDialog::ask(&window_, {"Make the View Permanent",
                               model.title() + " takes this shape, order and type, as in x.T.astype('float16').",
                               {{"x =", text_of(view.to_string())}},
                               [this, document = model.document(), name = model.tensor().name](
                                   const Answers& answers, const FormDialog::Ended& ended) {
                                   editing_.take(document, {Step::Kind::Statement, name, "x = " + answers[0]}, ended);
                               }});
}

void StructureCommands::ask_replace_from_file(const TabModel& model) {
    const bool is_whole = !model.has_cells() || model.selection().region().num_elements() == 1;
    const bool may_reshape = model.document()->obstacle(Step::Kind::Statement, model.tensor().name).empty();
    std::string target = is_whole ? "x" : model.selected_cells().view().to_string();
    if (target == "x") target = "x[...]";
    const QString note = "The values broadcast to this part, as in NumPy." +
                         QString(may_reshape ? " Just x takes their shape and type too." : "");
    ask_source(*model.document(), [this, document = model.document(), name = model.tensor().name, target, note](
                                      const QString& path, const QStringList& names) {
        std::vector<FormDialog::Field> fields = source_fields(names, text_of(name));
        fields.insert(fields.begin(), {"Replace", text_of(target)});
        FormDialog::ask(
            &window_, {"Replace from " + QFileInfo(path).fileName(), note, fields,
                       [this, document, name, path](const Answers& answers, const FormDialog::Ended& ended) {
                           const std::string text = answers[0] + " = " + load_call(path, std::span(answers).subspan(1));
                           editing_.take(document, {Step::Kind::Statement, name, text}, ended);
                       }});
    });
}

void StructureCommands::ask_source(const Document& document,
                                   const std::function<void(const QString&, const QStringList&)>& then) {
    const QString path = QFileDialog::getOpenFileName(
        &window_, "Take Values From", path_text(local_folder_of(document.path())), tensor_file_filters());
    if (path.isEmpty()) return;
    const auto names = std::make_shared<QStringList>();
    tasks_.start(
        "Listing " + QFileInfo(path).fileName(),
        [names, path, cache = services_.chunks](Progress& progress) {
            for (const Entry& entry : Document::open(path_of(path), cache)->tensors(progress.stop()))
                *names << text_of(entry.name);
        },
        [this, names, path, then](const Error* error) {
            error != nullptr ? emit failed(error->what()) : then(path, *names);
        });
}

}  // namespace loupe::ui
