#pragma once

#include <QMessageBox>

#include "ui/models/tab_model.h"

/// Questions that wait for their answer.
namespace loupe::ui {

struct Choice {
    /// It also stands for the answer.
    QMessageBox::StandardButton button;
    /// Empty keeps the button's own.
    QString text;
};

/// The first choice is the default, and Cancel comes last.
QMessageBox::StandardButton ask_choice(QWidget& window, const QString& title, const QString& text,
                                       const std::vector<Choice>& choices);

/// The path of a file to write; empty if the user cancels. A filter's first pattern gives the default suffix.
QString ask_target(QWidget& window, const QString& title, const QString& suggestion, const QStringList& filters);

/// "HDF5 (*.h5 *.hdf5)"
QString filter_of(const QString& name, const QStringList& extensions);
/// For choosing a file of any format.
QString tensor_file_filters();

/// Beside the tab's file, and named after its tensor.
QString suggested_path(const TabModel& model, const QString& suffix);

}  // namespace loupe::ui
