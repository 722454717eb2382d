#pragma once

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

#include <filesystem>

#include "core/formats/input.h"
#include "ui/common/segments.h"
#include "ui/common/services.h"

namespace loupe::ui {

/// Asks how to read a file without a header, and shows what each answer gives.
class RawDialog : public QDialog {
    Q_OBJECT

public:
    RawDialog(QWidget* parent, Services& services, std::filesystem::path path, const RawLayout& start);

    /// Once it is accepted.
    const RawLayout& chosen() const { return chosen_; }

private:
    struct Preview;

    void lay_out();
    /// Throws if a box does not hold what it should.
    RawLayout typed_layout() const;
    void start_preview();
    void show_preview(const Preview& preview);
    void show_problem(const QString& message);

    Services& services_;
    std::filesystem::path path_;
    RawLayout chosen_;
    QComboBox* dtype_ = new QComboBox;
    QLineEdit* shape_ = new QLineEdit;
    QLineEdit* offset_ = new QLineEdit;
    Segments* order_ =
        new Segments({{"C", "The last axis runs fastest"}, {"Fortran", "The first axis runs fastest"}}, true);
    Segments* endian_ = new Segments({{"Little", "The lowest byte first"}, {"Big", "The highest byte first"}}, true);
    QListWidget* suggestions_ = new QListWidget;
    QLabel* picture_;
    QLabel* values_;
    QLabel* summary_;
    QPushButton* open_ = new QPushButton("Open");
    bool has_guessed_ = false;
    Job previewing_;
};

}  // namespace loupe::ui
