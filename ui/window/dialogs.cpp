#include "ui/window/dialogs.h"

#include <QAbstractButton>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>

#include "ui/common/text.h"
#include "ui/models/places.h"

namespace loupe::ui {
namespace {

/// Picks a Zarr folder that exists as the target, where the usual dialog would enter it.
class TargetDialog : public QFileDialog {
public:
    using QFileDialog::QFileDialog;

    void accept() override {
        const QFileInfo chosen(selectedFiles().value(0));
        const bool is_native = findChild<QLineEdit*>("fileNameEdit") == nullptr;
        if (!is_native && chosen.isDir() && chosen.suffix() == "zarr" &&
            chosen.absoluteFilePath() != directory().absolutePath()) {
            const QString question = chosen.fileName() + " exists. Replace it?";
            if (ask_choice(*this, windowTitle(), question, {{QMessageBox::Yes, "Replace"}}) == QMessageBox::Yes)
                done(Accepted);
            return;
        }
        QFileDialog::accept();
    }
};

}  // namespace

QMessageBox::StandardButton ask_choice(QWidget& window, const QString& title, const QString& text,
                                       const std::vector<Choice>& choices) {
    QMessageBox box(&window);
    box.setWindowTitle(title);
    box.setTextFormat(Qt::PlainText);
    box.setText(text);
    for (const Choice& choice : choices) {
        QPushButton* button = box.addButton(choice.button);
        if (!choice.text.isEmpty()) button->setText(choice.text);
    }
    box.addButton(QMessageBox::Cancel);
    box.setDefaultButton(choices.front().button);
    return static_cast<QMessageBox::StandardButton>(box.exec());
}

QString ask_target(QWidget& window, const QString& title, const QString& suggestion, const QStringList& filters) {
    const auto suffix_of = [](const QString& filter) {
        return QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1);
    };
    TargetDialog dialog(&window, title, path_text(local_folder_of(path_of(suggestion))));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters + QStringList{"All files (*)"});
    dialog.selectNameFilter(filters
                                .filter(QRegularExpression(
                                    R"(\*\.)" + QRegularExpression::escape(QFileInfo(suggestion).suffix()) + R"(\b)"))
                                .value(0, filters.value(0)));
    dialog.selectFile(QFileInfo(suggestion).fileName());
    dialog.setDefaultSuffix(suffix_of(dialog.selectedNameFilter()));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& chosen) {
        if (!suffix_of(chosen).isEmpty()) dialog.setDefaultSuffix(suffix_of(chosen));
    });
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

QString filter_of(const QString& name, const QStringList& extensions) {
    return name + " (*." + extensions.join(" *.") + ")";
}

QString tensor_file_filters() {
    QStringList extensions;
    for (const Format& format : formats()) extensions << text_of(format.extensions).split(' ', Qt::SkipEmptyParts);
    extensions.removeDuplicates();
    return filter_of("Tensor files", extensions) + ";;All files (*)";
}

QString suggested_path(const TabModel& model, const QString& suffix) {
    const std::filesystem::path file = model.document()->path();
    QString name = model.tensor().name.empty() ? path_text(file.stem()) + "-view" : model.title();
    name.replace(QRegularExpression(R"([^\w.-]+)", QRegularExpression::UseUnicodePropertiesOption), "_");
    return path_text(file.parent_path() / path_of(name + "." + suffix));
}

}  // namespace loupe::ui
