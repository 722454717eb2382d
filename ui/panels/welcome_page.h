#pragma once

#include <QGridLayout>
#include <QLabel>

#include "ui/models/presentation.h"

namespace loupe::ui {

/// What the window shows with no file open: a drop target, the samples and the recent files.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    WelcomePage();

    void set_recent_files(const QStringList& paths);

signals:
    void open_requested();
    void sample_requested(loupe::ui::Mode mode);
    void recent_chosen(const QString& path);

private:
    QLabel* recent_heading_;
    QGridLayout* recent_;
};

}  // namespace loupe::ui
